"""Stored profiles, and enrolment for "players like you".

A profile keeps its games, so that new weights can embed it again. It is a cache that expires, unless its player
has enrolled.
"""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from games.game import Game
from store.connection import run_script
from store.keys import key

CACHE_SECONDS = 24 * 3600
EXPECT_SECONDS = 900
MAX_GAMES = 500
ENROLLED = key("enrolled")  # name -> Enrolled


class Enrolled(BaseModel):
    """What the search needs of an enrolled player."""

    version: Literal[1] = 1
    player: str
    weights: str
    vector: list[float]


class StoredProfile(Enrolled):
    """One Lichess account. Its vectors never leave the server."""

    games: list[Game]
    taste: list[float]
    profile: dict[str, Any]  # an insight.schema.Profile
    fetched_at: float = Field(default_factory=time.time)


class ProfileRequest(BaseModel):
    """The call "profile", which answers with a Profile. Without games it uses the stored ones."""

    player: str
    games: list[Game] = Field([], max_length=MAX_GAMES)
    keep: bool = False  # only for games that Lichess gave as this account's: a file's names prove nothing


class SimilarRequest(BaseModel):
    """The call "similar", which answers with a Similar. It starts from the asker's own stored profile."""

    player: str
    most: int = 5


class Neighbour(BaseModel):
    name: str
    similarity: float = Field(description="Cosine between the two styles.")


class Similar(BaseModel):
    players: list[Neighbour] = Field(description="Other people who enrolled themselves, nearest first.")
    searched: int = Field(description="How many of them there are.")


class MasterOddsRequest(BaseModel):
    """The call "master_odds", which answers with a MasterOdds for the position after the game's moves."""

    game: Game
    master: str


class MasterOdds(BaseModel):
    master: str
    odds: dict[str, float]


_SAVE = """
local profile, enrolled, expected, name, whole, entry, seconds = unpack(ARGV)
if redis.call('EXISTS', profile, expected) == 0 then return end
if redis.call('HEXISTS', enrolled, name) == 1 then
    redis.call('SET', profile, whole)
    redis.call('HSET', enrolled, name, entry)
else
    redis.call('SET', profile, whole, 'EX', seconds)
end
"""

_ENROL = """
if redis.call('EXISTS', ARGV[1]) == 0 then return 0 end
redis.call('PERSIST', ARGV[1])
redis.call('HSET', ARGV[2], ARGV[3], ARGV[4])
return 1
"""


async def load(redis: Redis, name: str) -> StoredProfile | None:
    stored = await redis.get(_profile_key(name))
    return StoredProfile.model_validate_json(stored) if stored else None


async def expect(redis: Redis, name: str) -> None:
    """Say that this player's games are about to be fetched, for a profile that is to be kept."""
    await redis.set(_expected_key(name), 1, ex=EXPECT_SECONDS)


async def save(redis: Redis, stored: StoredProfile) -> None:
    """Only a profile that exists or is expected, so that one which was erased while it was being made stays erased."""
    name = stored.player
    arguments = name.casefold(), stored.model_dump_json(), _entry(stored), CACHE_SECONDS
    await run_script(redis, _SAVE, _profile_key(name), ENROLLED, _expected_key(name), *arguments)


async def enrol(redis: Redis, name: str) -> bool:
    """Keep this player's profile and let others' searches find it. False if they have no stored profile."""
    stored = await load(redis, name)
    if stored is None:
        return False
    return bool(await run_script(redis, _ENROL, _profile_key(name), ENROLLED, name.casefold(), _entry(stored)))


async def withdraw(redis: Redis, name: str) -> None:
    """Leave the search. The profile becomes a cache again."""
    pipe = redis.pipeline()
    pipe.hdel(ENROLLED, name.casefold())
    pipe.expire(_profile_key(name), CACHE_SECONDS)
    await pipe.execute()


async def erase(redis: Redis, name: str) -> None:
    """Remove the profile, its games and the enrolment."""
    pipe = redis.pipeline()
    pipe.hdel(ENROLLED, name.casefold())
    pipe.delete(_profile_key(name), _expected_key(name))
    await pipe.execute()


async def is_enrolled(redis: Redis, name: str) -> bool:
    return bool(await redis.hexists(ENROLLED, name.casefold()))


async def enrolled(redis: Redis) -> list[Enrolled]:
    entries = {name: entry async for name, entry in redis.hscan_iter(ENROLLED, count=500)}
    return [Enrolled.model_validate_json(entry) for entry in entries.values()]


def _entry(stored: StoredProfile) -> str:
    return stored.model_dump_json(include=set(Enrolled.model_fields))


def _profile_key(name: str) -> str:
    return key("profile", name.casefold())


def _expected_key(name: str) -> str:
    return key("expected-profile", name.casefold())
