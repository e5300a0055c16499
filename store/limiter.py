"""The one limiter that all processes share."""

from contextlib import suppress
from functools import partial

from redis.asyncio import Redis

from games.lichess.limiter import LEASE_SECONDS, LocalLimiter, Pool
from store.connection import CONNECTION_ERRORS, run_script, unless_full
from store.keys import key
from store.leases import NOW, keep_renewing

PAUSE = key("lichess", "pause")

_TAKE = (
    NOW
    + """
local holders, line, asked, pause, holder, size, background, lease = unpack(ARGV)
redis.call('ZREMRANGEBYSCORE', holders, '-inf', now_us)
if redis.call('ZSCORE', holders, holder) then return 1 end
for _, gone in ipairs(redis.call('ZRANGEBYSCORE', asked, '-inf', now_us - 5000000)) do
    redis.call('ZREM', line, gone)
    redis.call('ZREM', asked, gone)
end
redis.call('ZADD', line, 'NX', now_us + background * 1e12, holder)
redis.call('ZADD', asked, now_us, holder)
if redis.call('EXISTS', pause) == 1 or redis.call('ZRANK', line, holder) >= size - redis.call('ZCARD', holders) then
    return 0
end
redis.call('ZREM', line, holder)
redis.call('ZREM', asked, holder)
redis.call('ZADD', holders, now_us + lease * 1000000, holder)
return 1
"""
)
_RENEW = NOW + "redis.call('ZADD', ARGV[1], 'XX', now_us + ARGV[3] * 1000000, ARGV[2])"
_PAUSE = "if redis.call('PTTL', ARGV[1]) < tonumber(ARGV[2]) then redis.call('SET', ARGV[1], 1, 'PX', ARGV[2]) end"


class RedisLimiter(LocalLimiter):
    """While Redis is away, asking for a slot raises, and slots that are held stay held.

    While it is full, each process keeps to the limits by itself.
    """

    def __init__(self, redis: Redis, lease_seconds: float = LEASE_SECONDS) -> None:
        super().__init__()
        self._redis, self._lease = redis, lease_seconds

    async def pause(self, seconds: float) -> None:
        with unless_full():
            await run_script(self._redis, _PAUSE, PAUSE, max(round(seconds * 1000), 1))
            return
        await super().pause(seconds)

    async def paused_for(self) -> float:
        return max(int(await self._redis.pttl(PAUSE)) / 1000, await super().paused_for())

    async def _take(self, pool: Pool, holder: str, background: bool) -> bool:
        arguments = (PAUSE, holder, pool.size, int(background), self._lease)
        with unless_full():
            return not await super().paused_for() and bool(
                await run_script(self._redis, _TAKE, *_keys(pool), *arguments)
            )
        return await super()._take(pool, holder, background)

    async def _keep(self, pool: Pool, holder: str) -> None:
        await keep_renewing(partial(run_script, self._redis, _RENEW, _keys(pool)[0], holder, self._lease), self._lease)

    async def _release(self, pool: Pool, holder: str) -> None:
        await super()._release(pool, holder)
        pipe = self._redis.pipeline(transaction=False)  # out of memory, Redis refuses any transaction
        for name in _keys(pool):
            pipe.zrem(name, holder)
        with suppress(*CONNECTION_ERRORS), unless_full():  # the lease runs out
            await pipe.execute()


def _keys(pool: Pool) -> list[str]:
    return [key("lichess", pool.name, part) for part in ("holders", "line", "asked")]
