"""One process for each account: two would keep closing each other's streams."""

import asyncio
import logging
import secrets
from contextlib import suppress

from redis.asyncio import Redis
from redis.exceptions import LockError, RedisError

from bot.waiting import within
from store.keys import key
from store.leases import keep_renewing

log = logging.getLogger(__name__)


class Ownership:
    """A lock in Redis. While Redis is away, whoever had it is taken to keep it."""

    def __init__(self, redis: Redis, account: str, seconds: float) -> None:
        self._lock = redis.lock(key("bot", "owner", account), seconds, blocking=False, thread_local=False)
        # One token throughout, so that a claim which reached Redis but timed out here is still ours.
        self._token = self._lock.local.token = secrets.token_hex(8).encode()
        self._seconds, self._mine = seconds, True

    async def acquire(self) -> None:
        if not await self._claim():
            log.info("Another plyprint bot holds this account. Standing by to take over when it stops.")
            while not await self._claim():  # noqa: ASYNC110 (it is in another process)
                await asyncio.sleep(self._seconds / 10)

    async def keep(self) -> None:
        """Renew the lock, and return only if another process has taken over."""
        await keep_renewing(self._claim, self._seconds)

    async def release(self) -> None:
        with suppress(RedisError, TimeoutError):
            await within(1, self._lock.release())

    async def _claim(self) -> bool:
        with suppress(RedisError, TimeoutError):
            try:
                async with asyncio.timeout(self._seconds / 2):
                    self._mine = await self._lock.acquire(token=self._token) or await self._lock.reacquire()
            except LockError:
                self._mine = False
        return self._mine
