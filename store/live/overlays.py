"""Reading what the workers have stored of each game."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError
from redis.asyncio import Redis

from store.connection import run_script
from store.keys import FINISHED_GAMES, RUNNING_GAMES, game_key, playing_key, records_key
from store.live.messages import GameUpdate

_READ = """
return {redis.call('HGET', ARGV[1], 'update'), redis.call('LRANGE', ARGV[2], ARGV[3], -1)}
"""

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


async def read(redis: Redis, game_id: str, first: int = 0) -> StoredGame | None:
    """Return a game and its records from ply `first` on, as of one moment."""
    update, records = await run_script(redis, _READ, game_key(game_id), records_key(game_id), first)
    return StoredGame(GameUpdate.model_validate_json(update), records) if update else None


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
