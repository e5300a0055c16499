"""The move queue: the side that workers take games from.

A ticket is deleted in the same atomic step that stores its result, so whatever is still in a stream is still to do.
A result is stored only over the revision that it was computed from. Leases therefore only save work: two workers
that both believe they hold a shard still leave every game right.
"""

import asyncio
from collections.abc import Collection, Iterable

from msgspec import Struct
from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from store.connection import run_script
from store.keys import FINISHED_GAMES, RUNNING_GAMES, game_key, key, notice_channel, records_key
from store.live.messages import BareUpdate, GameUpdate
from store.live.queue import ENQUEUE, IDLE_SECONDS, MINUTE, Lane, stream_key

GROUP = "workers"
WEIGHTS = key("live-weights")  # the id of the weights that made the newest records
_UNSETTLED_SECONDS = 0.01  # between looks at streams that hold only tickets which were taken already


class Ticket(Struct, gc=False):
    stream: bytes
    entry: bytes
    game_id: str
    state: bytes  # a GameUpdate as JSON; empty if none waits
    revision: bytes  # of what is stored; empty if nothing is
    opened: bool


class TicketResult(Struct, gc=False):
    """Keep the first `first` stored records, and append these."""

    update: GameUpdate | BareUpdate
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
local streams, tickets = {unpack(ARGV, 3)}, {}
for i = 3, #ARGV do table.insert(streams, '>') end
local read = redis.call('XREADGROUP', 'GROUP', group, ARGV[1], 'COUNT', ARGV[2], 'NOACK', 'STREAMS', unpack(streams))
for _, stream in ipairs(read or {}) do
    for _, entry in ipairs(stream[2]) do
        local id = entry[2][1] == 'game' and entry[2][2] or ''
        local held = redis.call('HMGET', games .. id, 'next', 'revision', 'opened')
        table.insert(tickets, {stream[1], entry[1], id, unpack(held)})
    end
end
return tickets
"""
)

_SETTLE = (
    _NAMES
    + ENQUEUE
    + MINUTE
    + """
local new_revision, weights, keep_running, keep_finished = unpack(ARGV, 1, 4)
redis.call('SET', newest_weights, weights)

local function append(list, first, from, to)
    local length = redis.call('LLEN', list)
    if length < first then return false end
    if first == 0 then
        redis.call('DEL', list)
    elseif length > first then
        redis.call('LTRIM', list, 0, first - 1)
    end
    if from <= to then redis.call('RPUSH', list, unpack(ARGV, from, to)) end
    return true
end

local function extend(id, kind)
    local keep = kind == 'running' and keep_running or keep_finished
    redis.call('HSET', games .. id, 'extended', kind == 'running' and minute or '')
    redis.call('EXPIRE', games .. id, keep)
    redis.call('EXPIRE', records .. id, keep)
    if kind == 'running' then
        if redis.call('ZADD', running, 'NX', now, id) == 1 then redis.call('ZREM', finished, id) end
    elseif kind == 'finished' then
        redis.call('ZREM', running, id)
        redis.call('ZADD', finished, 'NX', now, id)
    end
end

local i, settled = 5, {}
while i <= #ARGV do
    local kind, detail, first, count, stream, entry, revision, id =
        ARGV[i]:match('(%a+) (%a*) (%d+) (%d+) (%S+) (%S+) (%S*) (.*)')
    local game, state, from = games .. id, ARGV[i + 1], i + 2
    local held = redis.call('HMGET', game, 'next', 'revision', 'opened', 'extended')
    local waiting, stored, opened, extended = unpack(held)
    i = from + count
    if waiting and (stored or '') == revision then
        if kind == 'bad' then
            if not redis.call('ZSCORE', finished, id) and waiting == state then redis.call('HDEL', game, 'finished') end
        elseif append(records .. id, tonumber(first), from, i - 1) then
            redis.call('HSET', game, 'update', state, 'revision', new_revision, 'records', detail .. ' ' .. weights)
            if kind ~= 'running' or first == '0' or extended ~= minute then extend(id, kind) end
            if opened then
                local one_ply = detail == 'full' and count == '1' and {first, revision, new_revision, state, ARGV[from]}
                redis.call('PUBLISH', channels .. id, one_ply and table.concat(one_ply, '\\n') or first)
            end
            if opened and detail == 'brief' then state = false end  -- it was opened meanwhile
        else
            redis.call('HDEL', game, 'revision')  -- records were lost: have it analysed afresh
            state = false
        end
        if waiting == state then
            redis.call('HDEL', game, 'next')
            waiting = false
        end
    end
    if not waiting then
        settled[stream] = settled[stream] or {}
        table.insert(settled[stream], entry)
    elseif redis.call('XDEL', stream, entry) == 1 then
        enqueue(id, stream:match('%d+$'))
    end
end
for stream, entries in pairs(settled) do redis.call('XDEL', stream, unpack(entries)) end
"""
)


async def rewind(redis: Redis, worker: str, shards: Iterable[int], lane: Lane) -> None:
    """Have every unsettled ticket of these shards delivered again, those of a dead worker included."""
    await run_script(redis, _REWIND, worker, *(stream_key(shard, lane) for shard in shards))


async def take(
    redis: Redis, worker: str, shards: Collection[int], lane: Lane, most: int, wait_seconds: float | None
) -> list[Ticket]:
    """Take up to about `most` of these shards' oldest tickets, waiting a while if there are none.

    Given a pipeline, it sends the commands that wait there first, in the same round trip.
    """
    streams = [stream_key(shard, lane) for shard in shards]
    pipe = redis if isinstance(redis, Pipeline) else redis.pipeline(transaction=False)
    if wait_seconds:  # Redis runs the script as soon as the wait ends, which saves a watched game a round trip
        pipe.xread(dict.fromkeys(streams, "0"), count=1, block=round(wait_seconds * 1000))
    pipe.eval(_TAKE, 0, worker, -(-most // len(streams)), *streams)
    *earlier, found = await pipe.execute()
    if wait_seconds and earlier[-1] and not found:
        await asyncio.sleep(_UNSETTLED_SECONDS)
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
    args: list[bytes] = []
    for ticket, outcome in results:
        place = ticket.stream, ticket.entry, ticket.revision, ticket.game_id.encode()
        if outcome is None:
            args += b"bad  0 0 %b %b %b %b" % place, ticket.state
        else:
            update, detail = outcome.update, b"brief" if outcome.brief else b"full"
            kind = b"unlisted" if update.source == "upload" else b"finished" if update.game.finished else b"running"
            args += (
                b"%b %b %d %d %b %b %b %b" % (kind, detail, outcome.first, len(outcome.records), *place),
                ticket.state,
            )
            args += outcome.records
    await redis.eval(_SETTLE, 0, revision, weights_id, IDLE_SECONDS, keep_finished_seconds, *args)
