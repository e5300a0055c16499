"""Keeps one client's requests from holding up another's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from extension_api.http.problems import Problem
from games.scheduling import SHARE, KeyedSemaphore, Scheduler

# Of one client's requests to one route, in each process.
AT_ONCE = 4
MAX_WAITING = 60
MAX_WORK_SECONDS = 30

# `await compute(function, *args)` is for anything over a millisecond. Under the GIL, a second slot would gain nothing.
compute = Scheduler(1, MAX_WORK_SECONDS).run

_turns = KeyedSemaphore(AT_ONCE)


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
        yield
