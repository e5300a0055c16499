"""The move queue: the side that games go in at.

A game's newest state waits in its hash, and the stream of its shard holds one ticket for it. A state that arrives
while another still waits replaces it and keeps its place in the line. So an overloaded worker skips to each game's
newest state, and the backlog never exceeds one state a game.

Each shard has two lanes, and a game that has a follower takes the quick one, so that no viewer waits for the rest.

A game is `opened` once somebody has followed or read it. Until then its records are brief, which costs far less.
"""

import time
import zlib
from collections.abc import Iterable
from enum import StrEnum
from itertools import product

from redis.asyncio import Redis

from games.game import UNKNOWN, Game
from store.connection import run_script
from store.keys import game_key, key, notice_channel, playing_key
from store.leases import NOW
from store.live.messages import GameUpdate, Source

SHARDS = 16
DELAY_PLIES = 3
IDLE_SECONDS = 3600  # a running game that is silent for this long is dropped


class Lane(StrEnum):
    OTHERS = "moves"
    WATCHED = "watched-moves"


# Lua: put a game's ticket in its lane of a shard.
ENQUEUE = f"""
local function enqueue(id, shard)
    local watched = redis.call('PUBSUB', 'NUMSUB', '{notice_channel("")}' .. id)[2] > 0
    if watched then redis.call('HSET', '{game_key("")}' .. id, 'opened', '1') end
    redis.call('XADD', (watched and '{key(Lane.WATCHED, "")}' or '{key(Lane.OTHERS, "")}') .. shard, '*', 'game', id)
end
"""

# Lua. A running game's life is extended, and its place on the lists checked, only once in a minute. Its hash says when.
MINUTE = NOW + "local minute = string.format('%d', now / 60)"

_SUBMIT = (
    ENQUEUE
    + MINUTE
    + f"""
local idle, i = ARGV[1], 2
while i <= #ARGV do
    local state, shard, players, id = ARGV[i]:match('(%a+) (%d+) (%d) (.*)')
    local game, update, first_player = '{game_key("")}' .. id, ARGV[i + 1], i + 2
    local held = redis.call('HMGET', game, 'finished', 'extended')
    i = first_player + players
    -- A slow source may still report as running what a quicker one has seen end.
    if state ~= 'running' or not held[1] then
        if redis.call('HSET', game, 'next', update) == 1 then enqueue(id, shard) end
        if held[2] ~= minute then redis.call('EXPIRE', game, idle) end
        if state == 'finished' then redis.call('HSET', game, 'finished', '1') end
        for player = first_player, i - 1 do
            if state == 'running' then
                redis.call('SADD', ARGV[player], id)
                redis.call('EXPIRE', ARGV[player], idle)
            else
                redis.call('SREM', ARGV[player], id)
            end
        end
    end
end
"""
)


def shard_of(game_id: str) -> int:
    return zlib.crc32(game_id.encode()) % SHARDS


def stream_key(shard: int, lane: Lane) -> str:
    return key(lane, shard)


def held_back(game: Game, source: Source, *, behind: int) -> GameUpdate:
    """Return what may be shown of a game, from a source that itself withholds `behind` plies.

    A broadcast has its organiser's delay, and gets none from us.
    """
    if not game.finished and source not in ("replay", "broadcast"):
        game = game.cut(max(len(game.moves) - max(DELAY_PLIES - behind, 0), 0))
    return GameUpdate(game=game, source=source, sent_at=time.time())


async def submit(redis: Redis, game: Game, source: Source, *, behind: int) -> None:
    """Say what a game now is. Of a running game, the last three plies never enter the queue."""
    await submit_many(redis, [game], source, behind=behind)


async def submit_many(redis: Redis, games: Iterable[Game], source: Source, *, behind: int) -> None:
    """Submit several games in one round trip."""
    args = [arg for game in games for arg in _script_arguments(held_back(game, source, behind=behind))]
    await run_script(redis, _SUBMIT, IDLE_SECONDS, *args)


async def waiting(redis: Redis, game_id: str) -> GameUpdate | None:
    """Return the state of this game that no worker has stored yet."""
    state = await redis.hget(game_key(game_id), "next")
    return GameUpdate.model_validate_json(state) if state else None


async def backlog(redis: Redis, shards: Iterable[int] = range(SHARDS), lanes: Iterable[Lane] = Lane) -> int:
    """Return how many games wait for a worker, or are with one."""
    pipe = redis.pipeline(transaction=False)
    for shard, lane in product(shards, lanes):
        pipe.xlen(stream_key(shard, lane))
    return sum(await pipe.execute())


def _script_arguments(update: GameUpdate) -> tuple[str, ...]:
    """Return a state's arguments to the script. The small ones go as one, which is quicker for both sides."""
    game = update.game
    if not game.id:
        raise ValueError("A game needs an id to enter the queue.")
    state = "replay" if update.source == "replay" else "finished" if game.finished else "running"
    # Whoever writes a file chooses its names, so a file says nothing of who is playing now.
    live = update.source not in ("replay", "upload")
    playing = [playing_key(player.name) for player in game.players if player.name != UNKNOWN] if live else []
    small = f"{state} {shard_of(game.id)} {len(playing)} {game.id}"
    return small, update.model_dump_json(exclude_unset=True, exclude_none=True), *playing
