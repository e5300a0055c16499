"""Keeps one client's requests from holding up another's."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from extension_api.http.problems import Problem
from games.scheduling import SHARE, Scheduler, Share

# Of one client's requests to one route, in each process.
AT_ONCE = 4
MAX_WAITING = 60
MAX_WORK_SECONDS = 30

# `await compute(function, *args)` is for anything over a millisecond. Under the GIL, a second slot would gain nothing.
compute = Scheduler(1, MAX_WORK_SECONDS).run

_turns: dict[Share, asyncio.Semaphore] = {}
_open: Counter[Share] = Counter()


@asynccontextmanager
async def in_turn(*, refuse: bool) -> AsyncIterator[None]:
    """Wait for the client's earlier requests to this route. With `refuse`, raise a 429 if too many wait already."""
    share = SHARE.get()
    if refuse and _open[share] >= AT_ONCE + MAX_WAITING:
        message = f"Too many requests at once: the limit is {AT_ONCE + MAX_WAITING} to one route."
        raise Problem(429, message, headers={"Retry-After": "1"})
    _open[share] += 1
    try:
        async with _turns.setdefault(share, asyncio.Semaphore(AT_ONCE)):
            yield
    finally:
        _open[share] -= 1
        if not _open[share]:
            del _open[share], _turns[share]
