"""Keeps one client's requests from holding up another's."""

import asyncio
import time
import types
from collections.abc import AsyncIterator, Coroutine, Generator
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

from extension_api.http.problems import Problem
from games.scheduling import IS_WANTED, SHARE, KeyedSemaphore, Result, Share, compute

__all__ = ["compute", "in_turn", "paced"]

# Of one client's requests to one route, in each process.
AT_ONCE = 4
MAX_WAITING = 60
REST = 2  # times as long as a share has held the event loop
CREDIT_SECONDS = 0.01  # of rest that an idle share has taken in advance, so that a light request never waits

_turns = KeyedSemaphore(AT_ONCE)
_resting_until: dict[Share, float] = {}


@asynccontextmanager
async def in_turn(request: web.Request, *, refuse: bool) -> AsyncIterator[None]:
    """Wait for the client's earlier requests to this route. With `refuse`, raise a 429 if too many wait already."""
    earlier = _turns.users[SHARE.get()]
    if refuse and earlier >= AT_ONCE + MAX_WAITING:
        message = f"Too many requests at once: the limit is {AT_ONCE + MAX_WAITING} to one route."
        raise Problem(429, message, headers={"Retry-After": "1"})
    async with _turns(SHARE.get()):
        if earlier >= AT_ONCE and request.method != "DELETE" and request.transport is None:
            raise Problem(400, "The client has gone.")
        IS_WANTED.set(lambda: request.transport is not None)
        yield


@types.coroutine
def paced(handler: Coroutine[Any, Any, Result]) -> Generator[Any, None, Result]:
    """Await the handler. While other requests are open, its share gets a third of the event loop at most.

    A thread is no help with work that keeps the GIL, such as parsing or writing a large model.
    """
    share = SHARE.get()
    error: BaseException | None = None
    awaited: list[Any] = []
    while True:
        try:
            yield from awaited
            while (left := _resting_until.get(share, 0) - time.monotonic()) > 0 and _turns.users.total() > 1:
                yield from asyncio.sleep(min(left, 0.05)).__await__()
        except BaseException as thrown:
            error = thrown
        began, used = time.monotonic(), time.thread_time()
        try:
            awaited, error = [handler.throw(error) if error else handler.send(None)], None
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        finally:
            _charge(share, began, time.thread_time() - used)


def _charge(share: Share, began: float, seconds: float) -> None:
    """Add to a share's rest. What it did not need to take, as it was alone, is not owed."""
    rested = began - CREDIT_SECONDS
    if share not in _resting_until:
        for idle in [it for it, until in _resting_until.items() if until < rested]:
            del _resting_until[idle]
    _resting_until[share] = min(max(_resting_until.get(share, rested), rested), began) + (1 + REST) * seconds
