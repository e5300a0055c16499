"""What the bot knows of one opponent from their finished games."""

import asyncio
import logging
from contextlib import suppress

from redis.exceptions import RedisError

from bot.services import BotServices
from bot.waiting import within
from games.errors import UserError
from games.lichess.client import LichessError
from insight import calls
from insight.calls import SimilarRequest
from insight.play.turn import Preference
from insight.profiles import lichess_profile
from insight.schema.profile import Profile
from store.calls.client import NoAnswer, Refused
from store.people import enrolment, profiles

LEARN_SECONDS = 150
STORE_SECONDS = 5
TROUBLE = (NoAnswer, Refused, UserError, RedisError, LichessError, TimeoutError)

log = logging.getLogger(__name__)


class OpponentProfile:
    """The opponent's profile and preference vector, once `learn` has read them. A guest or a bot has no name here."""

    def __init__(self, services: BotServices, name: str | None) -> None:
        self._services, self._redis, self._name = services, services.redis, name
        self.profile: Profile | None = None
        self.preference: Preference | None = None
        self.prior: list[float] = []  # where this game's match starts from
        self.settled = asyncio.Event()  # set once `learn` has ended, with or without a profile
        self.forgotten = False

    async def learn(self) -> None:
        """Read their profile. If it cannot be had, the bot does without."""
        try:
            if not (self._name and (games := self._services.settings.history_games)):
                return
            async with asyncio.timeout(LEARN_SECONDS):
                stored = await lichess_profile(self._redis, self._services.lichess, self._name, games)
            if not self.forgotten:
                self.profile = Profile.model_validate(stored.profile)
                self.preference, self.prior = Preference.of(stored), stored.match_prior
        except TROUBLE as error:
            log.info("The earlier games of %s could not be read. %s", self._name, error)
        finally:
            self.settled.set()

    async def enrol(self) -> bool:
        """Enrol them, and return whether they have a profile to enrol. After an erasure, this makes one again."""
        if not self._name:
            return False
        if await within(STORE_SECONDS, profiles.is_erased(self._redis, self._name)):
            await within(STORE_SECONDS, profiles.allow(self._redis, self._name))
            self.forgotten = False
            await self.learn()
        return bool(self.profile and await within(STORE_SECONDS, enrolment.enrol(self._redis, self._name)))

    async def forget(self) -> None:
        """Erase their data. Raises one of TROUBLE if Redis does not answer."""
        self.forgotten, self.profile, self.preference, self.prior = True, None, None, []
        if self._name:
            await within(STORE_SECONDS, profiles.erase(self._redis, self._name))

    async def similar_players(self) -> list[str]:
        """Return the names of the nearest enrolled players, if the opponent has enrolled too."""
        if not (self._name and self.profile):
            return []
        with suppress(*TROUBLE):
            if await within(STORE_SECONDS, enrolment.is_enrolled(self._redis, self._name)):
                answer = await calls.SIMILAR(self._redis, SimilarRequest(player=self._name, most=3), 10)
                return [player.name for player in answer.players]
        return []
