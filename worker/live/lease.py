"""A worker's hold on its shards."""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from redis.asyncio import Redis

from store.leases import keep_renewing
from store.live import overlays, queue, workers
from worker import metrics

log = logging.getLogger(__name__)

PRUNE_SECONDS = 30
STUCK_SECONDS = 120


class ShardLease:
    def __init__(self, redis: Redis, name: str, seconds: float) -> None:
        self._redis, self.name, self._seconds = redis, name, seconds
        self.shards: set[int] = set()
        self._steps_began: dict[int, float] = {}  # by thread

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """Mark a model step. If it hangs, the lease is left to run out."""
        self._steps_began[threading.get_ident()] = time.monotonic()
        try:
            yield
        finally:
            del self._steps_began[threading.get_ident()]

    async def keep(self) -> None:
        await keep_renewing(self._renew, self._seconds)

    async def _renew(self) -> None:
        if any(time.monotonic() - began > STUCK_SECONDS for began in self._steps_began.copy().values()):
            raise TimeoutError("the model step does not return, so other workers may have its shards")
        shards = await workers.renew(self._redis, self.name, self._seconds)
        if shards != self.shards:
            log.debug("Holding %d of %d shards", len(shards), queue.SHARDS, extra={"shards": sorted(shards)})
            self.shards = shards
            metrics.SHARDS.set(len(shards))
        metrics.BACKLOG.set(await queue.backlog(self._redis))

    async def prune(self) -> None:
        while True:
            if 0 in self.shards:  # one worker is enough
                await overlays.prune_lists(self._redis)
            await asyncio.sleep(PRUNE_SECONDS)
