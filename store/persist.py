"""Keeping a long-running job alive through faults."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from redis.exceptions import ResponseError

from store.connection import AWAY

log = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5
QUIET_SECONDS = 30  # between two reports of the same outage


async def keep_running(name: str, job: Callable[[], Awaitable[None]]) -> None:
    """Run the job, and start it again whenever it fails."""
    clock = asyncio.get_running_loop().time
    reported_at = -float("inf")
    while True:
        try:
            return await job()
        except Exception as error:
            if clock() - reported_at > QUIET_SECONDS:
                reported_at = clock()
                expected = isinstance(error, (*AWAY, ResponseError))
                log.warning("%s stopped and will start again: %s", name, error, exc_info=not expected)
        await asyncio.sleep(PAUSE_SECONDS)
