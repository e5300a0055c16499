"""Disk space that is set aside for erasing. On a full disk, Redis refuses every write, even a deletion."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from store.connection import DISK_FULL, probe_room

FILE = "plyprint-reserve"
PART_BYTES, PARTS = 2 << 20, 8  # other writers get at a part too, so each erasure may need its own
WAIT_SECONDS = 3  # Redis tries its log again once a second


def set_aside(folder: Path) -> None:
    """Fill the reserve in Redis's folder, as far as there is room to spare."""
    room = os.statvfs(folder)
    with suppress(OSError), (folder / FILE).open("ab") as reserve:
        wanted = PARTS * PART_BYTES - reserve.tell()
        reserve.write(os.urandom(max(min(wanted, room.f_bavail * room.f_frsize // 2), 0)))  # zeros may be compressed


async def make_room(redis: Redis) -> None:
    """If Redis's disk is full and it has a reserve, give up a part of that, and wait until Redis writes again."""
    if await probe_room(redis) != DISK_FULL:
        return
    try:
        _shrink(Path(str((await redis.config_get("dir"))["dir"]), FILE))
    except (ResponseError, OSError):  # this Redis is not ours, or the reserve is used up
        return
    give_up_at = time.monotonic() + WAIT_SECONDS
    while await probe_room(redis) == DISK_FULL and time.monotonic() < give_up_at:  # noqa: ASYNC110
        await asyncio.sleep(0.02)


def _shrink(reserve: Path) -> None:
    os.truncate(reserve, reserve.stat().st_size - PART_BYTES)
