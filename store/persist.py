"""Keeping a long-running job alive through faults."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from redis.exceptions import ResponseError

from store.connection import CONNECTION_ERRORS

log = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5
QUIET_SECONDS = 30  # between two reports of the same trouble

_quiet_until: dict[str, float] = {}


async def keep_running(name: str, job: Callable[[], Awaitable[None]]) -> None:
    """Run the job, and start it again whenever it fails."""
    while True:
        try:
            return await job()
        except CONNECTION_ERRORS as error:
            _report("Redis cannot be reached; waiting for it", error, trace=False)
        except Exception as error:
            _report(f"{name} stopped and will start again", error, trace=not isinstance(error, ResponseError))
        await asyncio.sleep(PAUSE_SECONDS)


def _report(trouble: str, error: Exception, *, trace: bool) -> None:
    if time.monotonic() >= _quiet_until.get(trouble, 0):
        _quiet_until[trouble] = time.monotonic() + QUIET_SECONDS
        log.warning("%s: %s", trouble, error, exc_info=trace)
