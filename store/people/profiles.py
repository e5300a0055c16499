"""Stored profiles, and their erasure.

A profile keeps its games, so that new weights can embed it again. It is a cache that expires, unless its player
has enrolled. A profile's id is its account's id or, for one from a file, a secret.
"""

import hashlib
import re
import secrets
import time
from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from games.game import Game
from store import reserve, scrub
from store.connection import run_script, write_despite_memory
from store.keys import ENROLLED, key, profile_key

CACHE_SECONDS = 24 * 3600
FILE_SECONDS = 3600
FILE_ID = "file-[0-9a-f]{32}"  # longer than any account's name
ERASED = key("erased")  # a set of hashes of names


class StyleEntry(BaseModel):
    """The part of a profile that the search for similar players needs."""

    version: Literal[1] = 1
    player: str
    weights: str
    vector: list[float]


class StoredProfile(StyleEntry):
    """One account, or one player of some files. Its vectors never leave the server."""

    games: list[Game]
    taste: list[float]  # the preference vector
    profile: dict[str, Any]  # an insight.schema.Profile
    fetched_at: float = Field(default_factory=time.time)
    games_asked: int = 0  # how many games Lichess was asked for
    match_prior: list[float] = []  # where the match of a live game starts from
    stored_as: str = ""  # its id, where that is not the player's name

    @property
    def id(self) -> str:
        return self.stored_as or self.player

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

_UPDATE = """
local profile, fetched_at, whole = unpack(ARGV)
local stored = redis.call('GET', profile)
if stored and cjson.decode(stored).fetched_at == tonumber(fetched_at) then
    redis.call('SET', profile, whole, 'KEEPTTL')
end
"""

_SAVE_TABLE = """
local profile, tables, digest, table, seconds = unpack(ARGV)
if redis.call('EXISTS', profile) == 0 then return end
redis.call('HSET', tables, digest, table)
local left = redis.call('TTL', profile)
redis.call('EXPIRE', tables, left > 0 and left or seconds)
"""


def new_file_id() -> str:
    return f"file-{secrets.token_hex(16)}"


def is_file_id(name: str) -> bool:
    return re.fullmatch(FILE_ID, name) is not None


async def load(redis: Redis, name: str) -> StoredProfile | None:
    stored = await redis.get(profile_key(name))
    return StoredProfile.model_validate_json(stored) if stored else None


async def save(redis: Redis, stored: StoredProfile) -> None:
    """Store the profile, unless its player has erased their data, even while it was being made."""
    name, seconds = stored.id, FILE_SECONDS if is_file_id(stored.id) else CACHE_SECONDS
    arguments = name.casefold(), _digest(name), stored.model_dump_json(), stored.entry_json(), seconds
    await run_script(redis, _SAVE, profile_key(name), ENROLLED, ERASED, *arguments)
    if is_file_id(stored.id):
        await scrub.request(redis, FILE_SECONDS + 1)


async def update(redis: Redis, stored: StoredProfile) -> None:
    """Store more of the same profile, unless it has been erased or made from newer games meanwhile."""
    await run_script(redis, _UPDATE, profile_key(stored.id), repr(stored.fetched_at), stored.model_dump_json())


async def load_tables(redis: Redis, name: str, digests: Collection[str]) -> dict[str, bytes]:
    """Return the engine's work on those of these games that it has seen, and drop its work on any others."""
    stored: Any = await redis.hgetall(_tables_key(name))
    if others := [digest for digest in stored if digest.decode() not in digests]:
        await redis.hdel(_tables_key(name), *others)
    return {digest.decode(): table for digest, table in stored.items() if digest not in others}


async def save_table(redis: Redis, name: str, digest: str, table: bytes) -> None:
    """Keep the engine's work on one game for as long as the profile, so that a renewal checks only new games."""
    await run_script(redis, _SAVE_TABLE, profile_key(name), _tables_key(name), digest, table, CACHE_SECONDS)


async def erase(redis: Redis, name: str) -> None:
    """Remove the profile, its games and the enrolment, from the disk too, and store none again until `allow`."""
    await reserve.make_room(redis)
    marks = ("SADD", ERASED, _digest(name)), ("HDEL", ENROLLED, name.casefold())
    await write_despite_memory(redis, *marks, ("DEL", profile_key(name), _tables_key(name)))
    await scrub.request(redis)


async def allow(redis: Redis, name: str) -> None:
    """Let this player's profile be stored again. Call it only at their own request."""
    await redis.srem(ERASED, _digest(name))


async def is_erased(redis: Redis, name: str) -> bool:
    return bool(await redis.sismember(ERASED, _digest(name)))


def _tables_key(name: str) -> str:
    return key("tables", name.casefold())


def _digest(name: str) -> str:
    return hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()
