"""The move queue: the side that workers take games from.

A ticket is deleted in the same atomic step that stores its result, so whatever is still in a stream is still to do.
A result is stored only over the revision that it was computed from. Leases therefore only save work: two workers
that both believe they hold a shard still leave every game right.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from redis.asyncio import Redis

from store.connection import run_script
from store.keys import FINISHED_GAMES, RUNNING_GAMES, game_key, notice_channel, records_key
from store.messages import GameUpdate
from store.queue import IDLE_SECONDS, stream_key

GROUP = "workers"


class Ticket(NamedTuple):
    stream: bytes
    entry: bytes
    game_id: str
    state: bytes  # a GameUpdate as JSON; empty if none waits
    revision: bytes  # of what is stored; empty if nothing is


class Outcome(NamedTuple):
    """Keep the first `first` stored records, and append these."""

    update: GameUpdate
    first: int
    records: list[bytes]


_NAMES = f"""
local group, running, finished = '{GROUP}', '{RUNNING_GAMES}', '{FINISHED_GAMES}'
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

_FETCH = (
    _NAMES
    + """
local found = {}
for i, id in ipairs(ARGV) do found[i] = redis.call('HMGET', games .. id, 'next', 'revision') end
return found
"""
)

_SETTLE = (
    _NAMES
    + """
local new_revision, keep_running, keep_finished = ARGV[1], ARGV[2], ARGV[3]
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6

local function store(id, state, kind, first, from, to)
    local game, list = games .. id, records .. id
    if first == 0 then
        redis.call('DEL', list)
    elseif redis.call('LLEN', list) > first then
        redis.call('LTRIM', list, 0, first - 1)
    end
    if from <= to then redis.call('RPUSH', list, unpack(ARGV, from, to)) end
    redis.call('HSET', game, 'update', state, 'revision', new_revision)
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
end

local i = 4
while i <= #ARGV do
    local stream, entry, id, state, revision, kind, first, count = unpack(ARGV, i, i + 7)
    local game, from = games .. id, i + 8
    first, i = tonumber(first), from + count
    local held = redis.call('HMGET', game, 'next', 'revision')
    local waiting = held[1]
    if waiting and (held[2] or '') == revision then
        if kind == 'bad' then
            if not redis.call('ZSCORE', finished, id) and waiting == state then redis.call('HDEL', game, 'finished') end
        elseif first > 0 and redis.call('LLEN', records .. id) < first then
            redis.call('HDEL', game, 'revision')  -- records were lost: have it analysed afresh
            state = false
        else
            store(id, state, kind, first, from, i - 1)
        end
        if waiting == state then
            redis.call('HDEL', game, 'next')
            waiting = false
        end
    end
    redis.call('XACK', stream, group, entry)
    if redis.call('XDEL', stream, entry) == 1 and waiting then redis.call('XADD', stream, '*', 'game', id) end
end
"""
)


async def rewind(redis: Redis, worker: str, shards: Iterable[int]) -> None:
    """Have every unsettled ticket of these shards delivered again, those of a dead worker included."""
    await run_script(redis, _REWIND, worker, *map(stream_key, shards))


async def take(
    redis: Redis, worker: str, shards: Collection[int], most: int, wait_seconds: float | None
) -> list[Ticket]:
    """The oldest tickets of these shards, about `most` of them at most, waiting a while if there are none."""
    streams: Any = await redis.xreadgroup(
        GROUP,
        worker,
        {stream_key(shard): ">" for shard in shards},
        count=-(-most // len(shards)),
        block=round(wait_seconds * 1000) if wait_seconds else None,
    )
    entries = [
        (stream, entry, fields.get(b"game", b"").decode(errors="replace"))
        for stream, stream_entries in streams or ()
        for entry, fields in stream_entries
    ]
    if not entries:
        return []
    held = await run_script(redis, _FETCH, *(game_id for *_, game_id in entries))
    return [
        Ticket(*entry, state or b"", revision or b"") for entry, (state, revision) in zip(entries, held, strict=True)
    ]


async def settle(
    redis: Redis, results: Iterable[tuple[Ticket, Outcome | None]], revision: bytes, keep_finished_seconds: int
) -> None:
    """Store each outcome and tell its followers. With no outcome, the ticket's state is dropped as unusable."""
    args: list[bytes | str | int] = []
    for ticket, outcome in results:
        args += ticket
        if outcome is None:
            args += "bad", 0, 0
        else:
            args += _kind(outcome.update), outcome.first, len(outcome.records), *outcome.records
    await run_script(redis, _SETTLE, revision, IDLE_SECONDS, keep_finished_seconds, *args)


def _kind(update: GameUpdate) -> str:
    return "unlisted" if update.source == "upload" else "finished" if update.game.finished else "running"
