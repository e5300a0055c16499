"""What the bot knows of one opponent from their finished games."""

import asyncio
import logging
import time
from contextlib import suppress

from redis.exceptions import RedisError

from bot.services import BotServices
from bot.waiting import within
from games.game import Game
from games.lichess.client import LichessError
from games.players import sides_of
from insight.play.turn import Preference
from insight.schema import Profile
from insight.style.gallery import Gallery
from models.inference.openings import openings
from store import profiles
from store.calls.client import NoAnswer, Refused, call
from store.profiles import ProfileRequest, Similar, SimilarRequest, StoredProfile

FRESH_SECONDS = 3600
LEARN_SECONDS = 150
WORKER_SECONDS = 60
TROUBLE = (NoAnswer, Refused, RedisError, LichessError, TimeoutError)

log = logging.getLogger(__name__)


class OpponentProfile:
    def __init__(self, services: BotServices, name: str | None) -> None:
        self._services, self._redis, self._name = services, services.redis, name
        self.profile: Profile | None = None
        self.taste: Preference | None = None
        self.settled = asyncio.Event()  # there is no more to wait for
        self.forgotten = False

    async def learn(self) -> None:
        try:
            async with asyncio.timeout(LEARN_SECONDS):
                stored = await self._stored(self._name) if self._name else None
            if stored and not self.forgotten:
                self.profile = Profile.model_validate(stored.profile)
                earlier = openings(sides_of(stored.games, stored.player))
                self.taste = Preference(weights=stored.weights, values=stored.taste, openings=earlier)
        except TROUBLE as error:
            log.info("The earlier games of %s could not be read. %s", self._name, error)
        finally:
            self.settled.set()

    async def enrol(self) -> bool:
        return bool(self._name and self.profile and await profiles.enrol(self._redis, self._name))

    async def forget(self) -> None:
        self.forgotten, self.profile, self.taste = True, None, None
        if self._name:
            await profiles.erase(self._redis, self._name)

    async def alike(self) -> list[str]:
        """The nearest enrolled players, for somebody who has enrolled too."""
        if not (self._name and self.profile):
            return []
        with suppress(*TROUBLE):
            if await within(5, profiles.is_enrolled(self._redis, self._name)):
                answer = await call(self._redis, "similar", SimilarRequest(player=self._name, most=3), 10)
                return [player.name for player in Similar.model_validate_json(answer).players]
        return []

    async def _stored(self, name: str) -> StoredProfile | None:
        if not (most := self._services.settings.history_games):
            return None
        stored, games = await profiles.load(self._redis, name), []
        if stored is None or time.time() - stored.fetched_at > FRESH_SECONDS:
            await profiles.expect(self._redis, name)
            with suppress(LichessError):  # an old profile is better than none
                games = [it for it in await self._services.lichess.user_games(name, most) if isinstance(it, Game)]
        if self.forgotten or not (games or (stored and stored.weights != Gallery.load().weights_id)):
            return stored
        await call(self._redis, "profile", ProfileRequest(player=name, games=games, keep=True), WORKER_SECONDS)
        return await profiles.load(self._redis, name)
