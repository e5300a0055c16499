"""Keeps requests within Lichess's limits, which count for a whole IP address."""

import asyncio
import time
import uuid
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from games.scheduling import SHARE, KeyedSemaphore

ASK_EVERY = 0.05
LEASE_SECONDS = 20  # how long a dead process keeps its slots


class Pool(NamedTuple):
    """A kind of request, and how many of them may be open at once."""

    name: str
    size: int


CALLS = Pool("calls", 1)
EXPORTS = Pool("exports", 2)
BROADCAST_DOWNLOADS = Pool("broadcast-downloads", 1)


def broadcast_streams(*, with_token: bool) -> Pool:
    return Pool("broadcasts-with-token", 8) if with_token else Pool("broadcasts", 2)


class Limiter(ABC):
    """Hands out slots in the order asked, background requests last, and none during a pause.

    A client of the API gets one slot of a pool at a time, so that others do not queue behind all of their requests.
    """

    def __init__(self) -> None:
        self._clients = KeyedSemaphore(1)

    @asynccontextmanager
    async def slot(self, pool: Pool, *, background: bool = False) -> AsyncIterator[None]:
        holder = uuid.uuid4().hex
        renewing = None
        async with self._clients((pool, SHARE.get().client or holder)):
            try:
                while not await self._take(pool, holder, background):  # noqa: ASYNC110 - other processes free slots
                    await asyncio.sleep(min(max(await self.paused_for(), ASK_EVERY), 1))
                renewing = asyncio.create_task(self._keep(pool, holder))
                yield
            finally:
                if renewing:
                    renewing.cancel()
                await asyncio.shield(self._release(pool, holder))

    @abstractmethod
    async def pause(self, seconds: float) -> None:
        """Let nobody start a request for that long. A pause is never shortened."""

    @abstractmethod
    async def paused_for(self) -> float:
        """Return the seconds left of the pause, or 0."""

    @abstractmethod
    async def _take(self, pool: Pool, holder: str, background: bool) -> bool:
        """Join the queue or stay in it, and return whether the holder now has a slot."""

    @abstractmethod
    async def _keep(self, pool: Pool, holder: str) -> None:
        """Renew the slot until cancelled."""

    @abstractmethod
    async def _release(self, pool: Pool, holder: str) -> None:
        """Give up the slot, or the place in the line."""


class LocalLimiter(Limiter):
    """A limiter for a process that shares its limits with no other."""

    def __init__(self) -> None:
        super().__init__()
        self._paused_until = 0.0
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        self._lines: defaultdict[str, dict[str, bool]] = defaultdict(dict)

    async def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def paused_for(self) -> float:
        return max(self._paused_until - time.monotonic(), 0)

    async def _take(self, pool: Pool, holder: str, background: bool) -> bool:
        line, holders = self._lines[pool.name], self._holders[pool.name]
        line[holder] = background
        if await self.paused_for() or sorted(line, key=line.__getitem__).index(holder) >= pool.size - len(holders):
            return False
        del line[holder]
        holders.add(holder)
        return True

    async def _keep(self, pool: Pool, holder: str) -> None:
        """These slots end with the process, so they need no renewing."""

    async def _release(self, pool: Pool, holder: str) -> None:
        self._lines[pool.name].pop(holder, None)
        self._holders[pool.name].discard(holder)
