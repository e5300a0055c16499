"""The move queue: the side that workers take games from.

A ticket is deleted in the same atomic step that stores its result, so whatever is still in a stream is still to do.
A result is stored only over the revision that it was computed from. Leases therefore only save work: two workers
that both believe they hold a shard still leave every game right.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from redis.asyncio import Redis

from store.connection import run_script
from store.keys import FINISHED_GAMES, RUNNING_GAMES, game_key, key, notice_channel, records_key
from store.leases import NOW
from store.live.messages import GameUpdate
from store.live.queue import ENQUEUE, IDLE_SECONDS, Lane, stream_key

GROUP = "workers"
WEIGHTS = key("live-weights")  # the id of the weights that made the newest records


class Ticket(NamedTuple):
    stream: bytes
    entry: bytes
    game_id: str
    state: bytes  # a GameUpdate as JSON; empty if none waits
    revision: bytes  # of what is stored; empty if nothing is
    opened: bool


class TicketResult(NamedTuple):
    """Keep the first `first` stored records, and append these."""

    update: GameUpdate
    first: int
    records: list[bytes]
    brief: bool = False


_NAMES = f"""
local group, running, finished, newest_weights = '{GROUP}', '{RUNNING_GAMES}', '{FINISHED_GAMES}', '{WEIGHTS}'
local games, records, channels = '{game_key("")}', '{records_key("")}', '{notice_channel("")}'
"""

_REWIND = (
    _NAMES
    + """
for i = 2, #ARGV do
    redis.pcall('XGROUP', 'CREATE', ARGV[i], group, 0, 'MKSTREAM')
    redis.call('XGROUP', 'SETID', ARGV[i], group, 0)
    for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', ARGV[i], group)) do
        if consumer[2] ~= ARGV[1] then redis.call('XGROUP', 'DELCONSUMER', ARGV[i], group, consumer[2]) end
    end
end
"""
)

# NOACK, as the stream itself is the list of what is pending.
_TAKE = (
    _NAMES
    + """
local streams, tickets, newest = {unpack(ARGV, 3)}, {}, {}
for i = 3, #ARGV do table.insert(streams, '>') end
local read = redis.call('XREADGROUP', 'GROUP', group, ARGV[1], 'COUNT', ARGV[2], 'NOACK', 'STREAMS', unpack(streams))
for _, stream in ipairs(read or {}) do
    for _, entry in ipairs(stream[2]) do
        local id = entry[2][1] == 'game' and entry[2][2] or ''
        local held = redis.call('HMGET', games .. id, 'next', 'revision', 'opened')
        table.insert(tickets, {stream[1], entry[1], id, unpack(held)})
    end
end
for i = 3, read and 0 or #ARGV do
    local last = redis.call('XREVRANGE', ARGV[i], '+', '-', 'COUNT', 1)[1]
    table.insert(newest, last and last[1] or '0')
end
return {tickets, newest}
"""
)

_SETTLE = (
    _NAMES
    + ENQUEUE
    + NOW
    + """
local new_revision, weights, keep_running, keep_finished = unpack(ARGV, 1, 4)
redis.call('SET', newest_weights, weights)

local function store(id, state, kind, detail, first, from, to)
    local game, list = games .. id, records .. id
    local length = redis.call('LLEN', list)
    if length < first then return false end
    if first == 0 then
        redis.call('DEL', list)
    elseif length > first then
        redis.call('LTRIM', list, 0, first - 1)
    end
    if from <= to then redis.call('RPUSH', list, unpack(ARGV, from, to)) end
    redis.call('HSET', game, 'update', state, 'revision', new_revision, 'records', detail .. ' ' .. weights)
    local keep = kind == 'running' and keep_running or keep_finished
    redis.call('EXPIRE', game, keep)
    redis.call('EXPIRE', list, keep)
    if kind == 'running' then
        if redis.call('ZADD', running, 'NX', now, id) == 1 then redis.call('ZREM', finished, id) end
    elseif kind == 'finished' then
        redis.call('ZREM', running, id)
        redis.call('ZADD', finished, 'NX', now, id)
    end
    redis.call('PUBLISH', channels .. id, first)
    return true
end

local i = 5
while i <= #ARGV do
    local stream, entry, id, state, revision, kind, detail, first, count = unpack(ARGV, i, i + 8)
    local game, from = games .. id, i + 9
    first, i = tonumber(first), from + count
    local held = redis.call('HMGET', game, 'next', 'revision', 'opened')
    local waiting = held[1]
    if waiting and (held[2] or '') == revision then
        if kind == 'bad' then
            if not redis.call('ZSCORE', finished, id) and waiting == state then redis.call('HDEL', game, 'finished') end
        elseif not store(id, state, kind, detail, first, from, i - 1) then
            redis.call('HDEL', game, 'revision')  -- records were lost: have it analysed afresh
            state = false
        elseif held[3] and detail == 'brief' then
            state = false  -- it was opened meanwhile
        end
        if waiting == state then
            redis.call('HDEL', game, 'next')
            waiting = false
        end
    end
    if redis.call('XDEL', stream, entry) == 1 and waiting then enqueue(id, stream:match('%d+$')) end
end
"""
)


async def rewind(redis: Redis, worker: str, shards: Iterable[int], lane: Lane) -> None:
    """Have every unsettled ticket of these shards delivered again, those of a dead worker included."""
    await run_script(redis, _REWIND, worker, *(stream_key(shard, lane) for shard in shards))


async def take(
    redis: Redis, worker: str, shards: Collection[int], lane: Lane, most: int, wait_seconds: float | None
) -> list[Ticket]:
    """Take up to about `most` of these shards' oldest tickets, waiting a while if there are none."""
    streams = [stream_key(shard, lane) for shard in shards]
    found, newest = await run_script(redis, _TAKE, worker, -(-most // len(streams)), *streams)
    if not found and wait_seconds:
        came = await redis.xread(dict(zip(streams, newest, strict=True)), count=1, block=round(wait_seconds * 1000))
        return await take(redis, worker, shards, lane, most, None) if came else []
    return [
        Ticket(stream, entry, game_id.decode(errors="replace"), state or b"", revision or b"", bool(opened))
        for stream, entry, game_id, state, revision, opened in found
    ]


async def settle(
    redis: Redis,
    results: Iterable[tuple[Ticket, TicketResult | None]],
    revision: bytes,
    weights_id: str,
    keep_finished_seconds: int,
) -> None:
    """Store each outcome and tell its followers. With no outcome, the ticket's state is dropped as unusable."""
    args: list[bytes | str | int] = []
    for ticket, outcome in results:
        args += ticket[:5]
        if outcome is None:
            args += "bad", "", 0, 0
        else:
            args += _kind(outcome.update), "brief" if outcome.brief else "full", outcome.first, len(outcome.records)
            args += outcome.records
    await run_script(redis, _SETTLE, revision, weights_id, IDLE_SECONDS, keep_finished_seconds, *args)


def _kind(update: GameUpdate) -> str:
    return "unlisted" if update.source == "upload" else "finished" if update.game.finished else "running"
