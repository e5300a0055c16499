"""What pages and the watcher tell each other: which games are being looked at, and why some cannot be shown."""

import math
import time

from redis.asyncio import Redis

from games.lichess.addresses import GAME_ID
from games.lichess.status import LichessStatus
from store.connection import run_script, unless_full
from store.keys import game_key, key
from store.live.messages import GameUpdate

__all__ = ["LichessStatus", "lichess_status", "set_lichess_status", "set_skipped", "skip_reason", "want", "wanted"]

WANTED = key("wanted")  # game ids, scored by when the wish runs out
STATUS = key("lichess", "status")
WANT_SECONDS = 30
MAX_WANTED = 500
STATUS_SECONDS = 15

_UNFINISHED = """
local found = {}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', ARGV[1], ARGV[2], '+inf')) do
    local game = redis.call('HMGET', ARGV[3] .. id, 'finished', 'next', 'update')
    if not game[1] then found[#found + 1] = {id, game[2] or game[3] or ''} end
end
return found
"""


async def want(redis: Redis, game_id: str) -> None:
    """Note that somebody is looking at a Lichess game. The note lasts for WANT_SECONDS; other ids are ignored."""
    if GAME_ID.fullmatch(game_id):
        pipe = redis.pipeline()
        pipe.zadd(WANTED, {game_id: time.time() + WANT_SECONDS})
        pipe.zremrangebyrank(WANTED, 0, -MAX_WANTED - 1)
        pipe.expire(WANTED, WANT_SECONDS)
        with unless_full():
            await pipe.execute()


async def wanted(redis: Redis) -> list[str]:
    """Return the games being looked at, but not those that are stored whole or that come from elsewhere."""
    found = await run_script(redis, _UNFINISHED, WANTED, time.time(), game_key(""))
    return [game_id.decode() for game_id, state in found if _is_for_watcher(state)]


def _is_for_watcher(state: bytes) -> bool:
    try:
        update = GameUpdate.model_validate_json(state)
    except ValueError:
        return True
    return update.source in ("lichess", "tv") and not update.game.finished


async def set_skipped(redis: Redis, game_id: str, reason: str, seconds: float) -> None:
    await redis.set(key("skipped", game_id), reason, px=math.ceil(seconds * 1000))


async def skip_reason(redis: Redis, game_id: str) -> str | None:
    """Return a sentence on why the watcher does not follow this game."""
    reason = await redis.get(key("skipped", game_id))
    return reason.decode() if isinstance(reason, bytes) else None


async def set_lichess_status(redis: Redis, status: LichessStatus) -> None:
    await redis.set(STATUS, status.model_dump_json(), ex=STATUS_SECONDS)


async def lichess_status(redis: Redis) -> LichessStatus:
    status = await redis.get(STATUS)
    return LichessStatus.model_validate_json(status) if status else LichessStatus()
