"""Reading what the workers have stored of each game."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError
from redis.asyncio import Redis

from store.connection import run_script
from store.keys import FINISHED_GAMES, RUNNING_GAMES, game_key, playing_key, records_key
from store.live import workers
from store.live.messages import GameUpdate
from store.live.queue import ENQUEUE, shard_of
from store.live.tickets import WEIGHTS

OPENING_SECONDS = 10  # the longest wait for a game's full records

# Records that other weights made, or a release that did not say which, count as missing.
_STORED = f"""
local id, game, list, first, shard = unpack(ARGV)
local update, detail, opened, revision = unpack(redis.call('HMGET', game, 'update', 'records', 'opened', 'revision'))
local weights = redis.call('GET', '{WEIGHTS}') or ''
local full, brief = detail == 'full ' .. weights, detail == 'brief ' .. weights
"""

_PEEK = _STORED + "return {update, (full or brief) and redis.call('LRANGE', list, first, -1) or {}}"

_READ = (
    ENQUEUE
    + _STORED
    + """
if full then return {update, redis.call('LRANGE', list, first, -1), revision} end
if not opened and redis.call('EXISTS', game) == 1 then redis.call('HSET', game, 'opened', 1) end
if update and redis.call('HSETNX', game, 'next', update) == 1 then enqueue(id, shard) end
return {update, false, false}
"""
)

_PRUNE = """
local page = redis.call('ZSCAN', ARGV[1], ARGV[2], 'COUNT', 500)
for i = 1, #page[2], 2 do
    if redis.call('EXISTS', ARGV[3] .. page[2][i]) == 0 then redis.call('ZREM', ARGV[1], page[2][i]) end
end
return page[1]
"""


class StoredGame(NamedTuple):
    update: GameUpdate
    records: list[bytes]  # of the positions after `first`, `first + 1`, ... plies
    revision: bytes | None = None


async def read(redis: Redis, game_id: str, first: int = 0) -> StoredGame | None:
    """Open a game, and return it with its full records from ply `first` on, as of one moment.

    The first reader waits while a worker computes them. If none does in time, the result is None and the game waits.
    """
    give_up_at, pause = time.monotonic() + OPENING_SECONDS, 0.005
    while True:
        update, records, revision = await _run(redis, _READ, game_id, first)
        if update and records is not None:
            return StoredGame(GameUpdate.model_validate_json(update), records, revision)
        if not update or time.monotonic() > give_up_at or not await workers.alive(redis):
            return None
        await asyncio.sleep(pause := min(1.3 * pause, 0.2))


async def peek(redis: Redis, game_id: str, first: int = 0) -> StoredGame | None:
    """Return a game without opening it. Its records may be brief, or missing."""
    update, records = await _run(redis, _PEEK, game_id, first)
    return StoredGame(GameUpdate.model_validate_json(update), records) if update else None


async def _run(redis: Redis, script: str, game_id: str, first: int) -> Any:
    return await run_script(redis, script, game_id, game_key(game_id), records_key(game_id), first, shard_of(game_id))


async def listed(redis: Redis, most: int) -> list[GameUpdate]:
    """Return running games, newest first, and then those that ended last. Uploads are never listed."""
    found: list[GameUpdate] = []
    for index in (RUNNING_GAMES, FINISHED_GAMES):
        if len(found) < most:
            ids: Any = await redis.zrevrange(index, 0, most - len(found) - 1)
            found += await _states(redis, ids, "update")
    return list({update.game.id: update for update in found}.values())


async def running(redis: Redis, most: int) -> list[GameUpdate]:
    """Return the newest states of the games that are listed as running."""
    ids: Any = await redis.zrevrange(RUNNING_GAMES, 0, most - 1)
    return await _states(redis, ids, "next", "update")


async def latest(redis: Redis, ids: Iterable[str]) -> list[GameUpdate]:
    """Return the newest states of those of these games that are stored, analysed or not."""
    return await _states(redis, map(str.encode, ids), "next", "update")


async def running_games_of(redis: Redis, name: str) -> list[GameUpdate]:
    """Return the games that this player is known to be in, whether or not a worker has reached them yet."""
    ids: Any = await redis.smembers(playing_key(name))
    return [update for update in await _states(redis, ids, "next", "update") if not update.over]


async def prune_lists(redis: Redis) -> None:
    """Take expired games off the lists."""
    for index in (RUNNING_GAMES, FINISHED_GAMES):
        cursor = None
        while cursor != 0:
            cursor = int(await run_script(redis, _PRUNE, index, cursor or 0, game_key("")))


async def forget_running(redis: Redis) -> None:
    """Drop the games that were running when their only source stopped, rather than list them as live."""
    async for game_id, _ in redis.zscan_iter(RUNNING_GAMES):
        await redis.delete(game_key(game_id.decode()), records_key(game_id.decode()))
    await redis.delete(RUNNING_GAMES)


async def _states(redis: Redis, ids: Iterable[bytes], *fields: str) -> list[GameUpdate]:
    """Return, for each game that is still there, the first of these fields that holds a state."""
    pipe = redis.pipeline(transaction=False)
    for game_id in ids:
        pipe.hmget(game_key(game_id.decode()), fields)
    found = []
    for states in await pipe.execute():
        for state in filter(None, states):
            with suppress(ValidationError):
                found.append(GameUpdate.model_validate_json(state))
                break
    return found
