"""What pages and the watcher tell each other: which games are being looked at, and why some cannot be shown."""

import math
import time
from typing import cast

from redis.asyncio import Redis

from games.status import LichessStatus
from games.targets import GAME_ID
from store.keys import game_key, key
from store.messages import GameUpdate

__all__ = ["LichessStatus", "lichess_status", "set_lichess_status", "set_skipped", "skip_reason", "want", "wanted"]

WANTED = key("wanted")  # game ids, scored by when the wish runs out
STATUS = key("lichess", "status")
WANT_SECONDS = 30
MOST_WANTED = 500
STATUS_SECONDS = 15


async def want(redis: Redis, game_id: str) -> None:
    """Somebody is looking at this game; repeat it within WANT_SECONDS. Ids that are not Lichess's are ignored."""
    if GAME_ID.fullmatch(game_id):
        pipe = redis.pipeline()
        pipe.zadd(WANTED, {game_id: time.time() + WANT_SECONDS})
        pipe.zremrangebyrank(WANTED, 0, -MOST_WANTED - 1)
        pipe.expire(WANTED, WANT_SECONDS)
        await pipe.execute()


async def wanted(redis: Redis) -> list[str]:
    """The games being looked at, but not those that are stored whole or that come from elsewhere."""
    members = cast(list[bytes], await redis.zrangebyscore(WANTED, time.time(), "+inf"))
    ids = [member.decode() for member in members]
    pipe = redis.pipeline(transaction=False)
    for game_id in ids:
        pipe.hmget(game_key(game_id), ["next", "update"])
    stored = [waiting or analysed for waiting, analysed in await pipe.execute()]
    return [game_id for game_id, state in zip(ids, stored, strict=True) if _is_for_watcher(state)]


def _is_for_watcher(state: bytes | None) -> bool:
    try:
        update = GameUpdate.model_validate_json(state or "")
    except ValueError:
        return True
    return update.source in ("lichess", "tv") and not update.game.finished


async def set_skipped(redis: Redis, game_id: str, reason: str, seconds: float) -> None:
    await redis.set(key("skipped", game_id), reason, px=math.ceil(seconds * 1000))


async def skip_reason(redis: Redis, game_id: str) -> str | None:
    """A sentence on why the watcher does not follow this game."""
    reason = await redis.get(key("skipped", game_id))
    return reason.decode() if isinstance(reason, bytes) else None


async def set_lichess_status(redis: Redis, status: LichessStatus) -> None:
    await redis.set(STATUS, status.model_dump_json(), ex=STATUS_SECONDS)


async def lichess_status(redis: Redis) -> LichessStatus:
    status = await redis.get(STATUS)
    return LichessStatus.model_validate_json(status) if status else LichessStatus()
