"""Stored profiles, and their erasure.

A profile keeps its games, so that new weights can embed it again. It is a cache that expires, unless its player
has enrolled.
"""

import hashlib
import time
from typing import Any, Literal

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from games.game import Game
from store import scrub
from store.connection import run_script
from store.keys import ENROLLED, key, profile_key

CACHE_SECONDS = 24 * 3600
ERASED = key("erased")  # a set of hashes of names


class StyleEntry(BaseModel):
    """The part of a profile that the search for similar players needs."""

    version: Literal[1] = 1
    player: str
    weights: str
    vector: list[float]


class StoredProfile(StyleEntry):
    """One Lichess account. Its vectors never leave the server."""

    games: list[Game]
    taste: list[float]  # the preference vector
    profile: dict[str, Any]  # an insight.schema.Profile
    fetched_at: float = Field(default_factory=time.time)
    games_asked: int = 0  # how many games Lichess was asked for

    def entry_json(self) -> str:
        return self.model_dump_json(include=set(StyleEntry.model_fields))


_SAVE = """
local profile, enrolled, erased, name, digest, whole, entry, seconds = unpack(ARGV)
if redis.call('SISMEMBER', erased, digest) == 1 then return end
if redis.call('HEXISTS', enrolled, name) == 1 then
    redis.call('SET', profile, whole)
    redis.call('HSET', enrolled, name, entry)
else
    redis.call('SET', profile, whole, 'EX', seconds)
end
"""


async def load(redis: Redis, name: str) -> StoredProfile | None:
    stored = await redis.get(profile_key(name))
    return StoredProfile.model_validate_json(stored) if stored else None


async def save(redis: Redis, stored: StoredProfile) -> None:
    """Store the profile, unless its player has erased their data, even while it was being made."""
    name = stored.player
    arguments = name.casefold(), _digest(name), stored.model_dump_json(), stored.entry_json(), CACHE_SECONDS
    await run_script(redis, _SAVE, profile_key(name), ENROLLED, ERASED, *arguments)


async def erase(redis: Redis, name: str) -> None:
    """Remove the profile, its games and the enrolment, from the disk too, and store none again until `allow`."""
    pipe = redis.pipeline()
    pipe.sadd(ERASED, _digest(name))
    pipe.hdel(ENROLLED, name.casefold())
    pipe.delete(profile_key(name))
    await pipe.execute()
    await scrub.request(redis)


async def allow(redis: Redis, name: str) -> None:
    """Let this player's profile be stored again. Call it only at their own request."""
    await redis.srem(ERASED, _digest(name))


async def is_erased(redis: Redis, name: str) -> bool:
    return bool(await redis.sismember(ERASED, _digest(name)))


def _digest(name: str) -> str:
    return hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()
