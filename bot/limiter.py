"""The shared Lichess limiter, made safe to lose: the bot must go on while Redis is away."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.waiting import within
from games.lichess.limiter import LocalLimiter, Pool
from store.limiter import RedisLimiter

REDIS_SECONDS = 0.25  # a 429 on a move waits for this
SLOT_SECONDS = 20


class BotLimiter(LocalLimiter):
    """Keeps to the limits by itself, and shares them with the other processes whenever it can."""

    def __init__(self, redis: Redis) -> None:
        super().__init__()
        self._shared = RedisLimiter(redis)

    @asynccontextmanager
    async def slot(self, pool: Pool, *, background: bool = False) -> AsyncIterator[None]:
        async with super().slot(pool, background=background), AsyncExitStack() as stack:
            with suppress(RedisError, TimeoutError):
                async with asyncio.timeout(SLOT_SECONDS + await self.paused_for()):
                    await stack.enter_async_context(self._shared.slot(pool, background=background))
            yield

    async def pause(self, seconds: float) -> None:
        await super().pause(seconds)
        with suppress(RedisError, TimeoutError):
            await within(REDIS_SECONDS, self._shared.pause(seconds))

    async def paused_for(self) -> float:
        with suppress(RedisError, TimeoutError):
            await super().pause(await within(REDIS_SECONDS, self._shared.paused_for()))
        return await super().paused_for()
