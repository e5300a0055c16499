"""Enrolment for "players like you". An enrolled player's profile does not expire, and searches can find it."""

from redis.asyncio import Redis

from store import reserve
from store.connection import run_script, write_despite_memory
from store.keys import ENROLLED, profile_key
from store.people import profiles
from store.people.profiles import StyleEntry

_ENROL = """
local profile, enrolled, name, entry = unpack(ARGV)
if redis.call('EXISTS', profile) == 0 then return 0 end
redis.call('PERSIST', profile)
redis.call('HSET', enrolled, name, entry)
return 1
"""


async def enrol(redis: Redis, name: str) -> bool:
    """Enrol this player. Return False if they have no stored profile."""
    stored = await profiles.load(redis, name)
    if stored is None:
        return False
    return bool(await run_script(redis, _ENROL, profile_key(name), ENROLLED, name.casefold(), stored.entry_json()))


async def withdraw(redis: Redis, name: str) -> None:
    """Leave the search. The profile becomes a cache again."""
    await reserve.make_room(redis)
    expire = ("EXPIRE", profile_key(name), profiles.CACHE_SECONDS)
    await write_despite_memory(redis, ("HDEL", ENROLLED, name.casefold()), expire)


async def is_enrolled(redis: Redis, name: str) -> bool:
    return bool(await redis.hexists(ENROLLED, name.casefold()))


async def entries(redis: Redis) -> list[StyleEntry]:
    found = {name: entry async for name, entry in redis.hscan_iter(ENROLLED, count=500)}
    return [StyleEntry.model_validate_json(entry) for entry in found.values()]
