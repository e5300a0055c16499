"""One process for each account: two would keep closing each other's streams."""

import asyncio
import logging
import secrets
from contextlib import suppress

from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.waiting import within
from store.connection import run_script
from store.keys import key

log = logging.getLogger(__name__)

_CLAIM = """
local holder = redis.call('GET', ARGV[1])
if holder and holder ~= ARGV[2] then return 0 end
redis.call('SET', ARGV[1], ARGV[2], 'PX', ARGV[3])
return 1
"""
_RELEASE = "if redis.call('GET', ARGV[1]) == ARGV[2] then redis.call('DEL', ARGV[1]) end"


class Ownership:
    """A lease in Redis. While Redis is away, whoever had it is taken to keep it."""

    def __init__(self, redis: Redis, account: str, seconds: float) -> None:
        self._redis, self._key, self._seconds = redis, key("bot", "owner", account), seconds
        self._me = secrets.token_hex(8)
        self._mine = True

    async def acquire(self) -> None:
        if not await self._claim():
            log.info("Another plyprint bot holds this account. Standing by to take over when it stops.")
            while not await self._claim():  # noqa: ASYNC110 (it is in another process)
                await asyncio.sleep(self._seconds / 10)

    async def keep(self) -> None:
        """Renew the lease, and return only if another process has taken it over."""
        while await self._claim():  # noqa: ASYNC110
            await asyncio.sleep(self._seconds / 5)

    async def release(self) -> None:
        with suppress(RedisError, TimeoutError):
            await within(1, run_script(self._redis, _RELEASE, self._key, self._me))

    async def _claim(self) -> bool:
        with suppress(RedisError, TimeoutError):
            claim = run_script(self._redis, _CLAIM, self._key, self._me, round(self._seconds * 1000))
            self._mine = bool(await within(self._seconds / 2, claim))
        return self._mine
