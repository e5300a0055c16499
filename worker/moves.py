"""The worker's main loop: tickets in, overlays out."""

import asyncio
import itertools
import logging
import time
from concurrent.futures import Executor

from redis.asyncio import Redis

from store import overlays, queue, tickets, workers
from worker import metrics
from worker.analyst import Analyst, Job
from worker.priority import RightOfWay
from worker.settings import WorkerSettings

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.25  # how soon an idle worker notices that its shards have changed
PRUNE_SECONDS = 30
STUCK_SECONDS = 120


class MoveLoop:
    def __init__(
        self,
        redis: Redis,
        name: str,
        analyst: Analyst,
        thread: Executor,
        right_of_way: RightOfWay,
        settings: WorkerSettings,
        batch: int,
    ) -> None:
        self._redis = redis
        self._name = name
        self._analyst = analyst
        self._thread = thread
        self._right_of_way = right_of_way
        self._settings = settings
        self._batch = batch
        self._shards: set[int] = set()
        self._revisions = (f"{name}:{number}".encode() for number in itertools.count())
        self._step_began: float | None = None

    async def keep_lease(self) -> None:
        while True:
            if self._step_began and time.monotonic() - self._step_began > STUCK_SECONDS:
                raise TimeoutError("the model step does not return, so other workers may have its shards")
            shards = await workers.renew(self._redis, self._name, self._settings.lease_seconds)
            if shards != self._shards:
                log.debug("Holding %d of %d shards", len(shards), queue.SHARDS, extra={"shards": sorted(shards)})
                self._shards = shards
                metrics.SHARDS.set(len(shards))
            metrics.BACKLOG.set(await queue.backlog(self._redis))
            await asyncio.sleep(self._settings.lease_seconds / 5)

    async def prune(self) -> None:
        while True:
            if 0 in self._shards:  # one worker is enough
                await overlays.prune_lists(self._redis)
            await asyncio.sleep(PRUNE_SECONDS)

    async def run(self) -> None:
        shards: set[int] = set()
        rewound_at = 0.0
        while True:
            # Rewinding now and then also finds a ticket that a former holder took just before it died.
            if shards != self._shards or time.monotonic() - rewound_at > self._settings.lease_seconds:
                if shards != self._shards:
                    shards = self._shards
                    self._analyst.keep_only(shards)
                self._analyst.evict()
                await tickets.rewind(self._redis, self._name, shards)
                rewound_at = time.monotonic()
            if not shards:
                await asyncio.sleep(0.05)
                continue
            taken = await tickets.take(self._redis, self._name, shards, self._batch, WAIT_SECONDS)
            for batch in self._analyst.batches(taken, self._batch):
                await self._right_of_way.give_way()
                await self._process(batch)

    async def _process(self, batch: list[Job]) -> None:
        revision = next(self._revisions)
        self._step_began = time.monotonic()
        try:
            loop = asyncio.get_running_loop()
            results = await loop.run_in_executor(self._thread, self._analyst.analyse, batch, revision)
            metrics.STEP.observe(time.monotonic() - self._step_began)
        finally:
            self._step_began = None
        await tickets.settle(self._redis, results, revision, self._settings.keep_finished_seconds)
        outcomes = [outcome for _, outcome in results if outcome]
        positions = sum(len(outcome.records) for outcome in outcomes)
        metrics.POSITIONS.inc(positions)
        metrics.BATCH.observe(positions)
        now = time.time()
        for outcome in outcomes:
            metrics.LAG.observe(max(now - outcome.update.sent_at, 0))
