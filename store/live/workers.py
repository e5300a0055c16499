"""Which workers are alive, and which shards each one holds."""

from redis.asyncio import Redis

from store.connection import run_script
from store.keys import key
from store.leases import NOW
from store.live.queue import SHARDS

WORKERS = key("workers")  # names, scored by when their leases end, in milliseconds of Redis's clock
HOLDERS = key("shards")  # shard -> the name of its worker

_SHARES = NOW + "return {redis.call('ZRANGEBYSCORE', ARGV[1], now_ms, '+inf'), redis.call('HVALS', ARGV[2])}"

_RENEW = (
    NOW
    + """
local workers, holders, me, lease, shards = ARGV[1], ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
redis.call('ZREMRANGEBYSCORE', workers, '-inf', now_ms)
redis.call('ZADD', workers, now_ms + lease, me)
local names, alive, rank = redis.call('ZRANGE', workers, 0, -1), {}, 0
for _, name in ipairs(names) do
    alive[name] = true
    if name < me then rank = rank + 1 end
end
local share = math.floor(shards / #names) + (rank < shards % #names and 1 or 0)
local mine, free = {}, {}
for shard = 0, shards - 1 do
    local holder = redis.call('HGET', holders, shard)
    if holder == me then table.insert(mine, shard) elseif not alive[holder] then table.insert(free, shard) end
end
while #mine > share do redis.call('HDEL', holders, table.remove(mine)) end
while #mine < share and #free > 0 do
    table.insert(mine, table.remove(free))
    redis.call('HSET', holders, mine[#mine], me)
end
return mine
"""
)


async def alive(redis: Redis) -> int:
    """Return how many workers are running."""
    return len(await shares(redis))


async def shares(redis: Redis) -> dict[str, int]:
    """Return how many shards each running worker holds."""
    names, holders = await run_script(redis, _SHARES, WORKERS, HOLDERS)
    return {name.decode(): holders.count(name) for name in names}


async def renew(redis: Redis, name: str, seconds: float) -> set[int]:
    """Extend a worker's lease, and return its shards: an even share, of those it had where it can keep them."""
    return set(await run_script(redis, _RENEW, WORKERS, HOLDERS, name, round(seconds * 1000), SHARDS))


async def resign(redis: Redis, name: str) -> None:
    """End a lease now, so that others need not wait for it to run out."""
    await redis.zrem(WORKERS, name)
