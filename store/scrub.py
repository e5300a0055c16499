"""Gets deleted data off the disk.

Redis's append-only file keeps whatever was ever written, until it is rewritten. Whoever deletes something private
leaves a mark, and one rewrite serves all the marks that are due.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from store.connection import write_despite_memory
from store.keys import key

MARKS = key("scrub", "marks")  # scored by when they are due
RECENT = key("scrub", "recent")  # exists while the next rewrite has to wait
GAP_SECONDS = 20
ROUTINE_SECONDS = 3600  # for data that simply expires
POLL_SECONDS = 1
_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")

log = logging.getLogger(__name__)


async def request(redis: Redis, after_seconds: float = 0) -> str:
    """Ask that whatever has been deleted by then leave the disk. Return the mark."""
    mark = secrets.token_hex(8)
    await write_despite_memory(redis, ("ZADD", MARKS, time.time() + after_seconds, mark))
    return mark


@asynccontextmanager
async def afterwards(redis: Redis, expiry_seconds: float) -> AsyncIterator[None]:
    """Scrub what the block passes through Redis: when it ends, and if it fails again once that has expired."""
    late = await request(redis, expiry_seconds + POLL_SECONDS)
    try:
        yield
        await redis.zrem(MARKS, late)
    finally:
        await request(redis, POLL_SECONDS)


async def keep_scrubbing(redis: Redis) -> None:
    """Serve the marks until cancelled. However many processes do so, there is one rewrite in GAP_SECONDS at most."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        await write_despite_memory(redis, ("ZADD", MARKS, "NX", time.time() + ROUTINE_SECONDS, "routine"))
        due: Any = await redis.zrangebyscore(MARKS, "-inf", time.time())
        take_turn = ("SET", RECENT, 1, "NX", "PX", round(GAP_SECONDS * 1000))
        if due and await write_despite_memory(redis, take_turn) and await rewrite(redis):
            await redis.zrem(MARKS, *due)


async def rewrite(redis: Redis) -> bool:
    """Have Redis write its files afresh from what it holds now. Return False if that is worth trying again."""
    try:
        state = await _when_idle(redis)  # a rewrite that is under way may have begun before the deletion
        written = True
        if state["aof_enabled"]:
            await redis.bgrewriteaof()
            written = (await _when_idle(redis))["aof_last_bgrewrite_status"] == "ok"
        if (await redis.config_get("save")).get("save"):
            await redis.bgsave()
            written &= (await _when_idle(redis))["rdb_last_bgsave_status"] == "ok"
    except ResponseError as error:
        if "in progress" in str(error):
            return False
        log.warning("Redis refuses to rewrite its files, so erased data may stay on its disk: %s", error)
        return True
    if not written:
        log.warning("Redis failed to rewrite its files, so erased data is still on its disk. Its log says why.")
    return written


async def _when_idle(redis: Redis) -> dict[str, Any]:
    while True:
        state: dict[str, Any] = await redis.info("persistence")
        if not any(map(state.get, _BUSY)):
            return state
        await asyncio.sleep(0.05)
