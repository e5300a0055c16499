"""The one way for a service to get a player's profile."""

import asyncio
import time

from redis.asyncio import Redis

from games.accounts import PlayerAccount, latest_games, parse_account
from games.errors import UserError
from games.game import Game
from games.lichess.client import Lichess, LichessError, NotFound, Unreachable
from insight import calls
from insight.calls import ProfileRequest
from insight.schema.profile import Profile
from insight.style.gallery import Gallery
from store import scrub
from store.calls.client import NoAnswer
from store.calls.lane import REPLY_SECONDS
from store.people import profiles
from store.people.profiles import StoredProfile

FRESH_SECONDS = 3600
FETCH_SECONDS = 90
WORKER_SECONDS = 90


class ProfileErased(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has erased their data here. No card is made until they ask for one themselves.")


async def lichess_profile(redis: Redis, lichess: Lichess, name: str, games: int) -> StoredProfile:
    """Return an account's stored profile, made or renewed from at least that many of its latest games.

    An old profile serves while Lichess fails. Raises ProfileErased, a UserError if the account has no games,
    a LichessError (NotFound if there is no such account), or NoAnswer.
    """
    await _refuse_if_erased(redis, name)
    if (account := parse_account(name)) is None:
        raise NotFound(f"{name} is not the name of an account.")
    stored, asked = await profiles.load(redis, name), ProfileRequest(player=account.name, id=account.id)
    request = asked if stored and stored.weights != Gallery.load().weights_id else None
    if stored is None or stored.games_asked < games or time.time() - stored.fetched_at > FRESH_SECONDS:
        games = max(games, stored.games_asked if stored else 0)  # so that one service never shrinks another's
        try:
            request = asked.model_copy(update={"games": await _fetch(lichess, account, games), "games_asked": games})
        except LichessError as error:
            if stored is None or isinstance(error, NotFound):
                raise
    if request:
        await _refuse_if_erased(redis, name)
        await compute_profile(redis, request)
        stored = await profiles.load(redis, name)
    await _refuse_if_erased(redis, name)
    if stored is None:
        raise NoAnswer(f"The profile of {name} was lost as it was made. Try again.")
    return stored


async def compute_profile(redis: Redis, request: ProfileRequest) -> Profile:
    """Have a worker make a profile. The request and its answer pass through Redis, and are scrubbed from its disk."""
    async with scrub.afterwards(redis, WORKER_SECONDS + REPLY_SECONDS):
        return await calls.PROFILE(redis, request, WORKER_SECONDS)


async def _fetch(lichess: Lichess, account: PlayerAccount, count: int) -> list[Game]:
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            exported = await latest_games(lichess, account, count)
    except TimeoutError:
        raise Unreachable(f"{account.site_name} is slow to send the games. Try again in a minute.") from None
    if games := [game for game in exported if isinstance(game, Game)]:
        return games
    raise UserError(f"{account.name} has no finished games of standard chess to go by.")


async def _refuse_if_erased(redis: Redis, name: str) -> None:
    if await profiles.is_erased(redis, name):
        raise ProfileErased(name)
