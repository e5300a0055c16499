"""The worker's main loop: tickets in, overlays out."""

import asyncio
import itertools
import logging
import time
from collections import deque
from concurrent.futures import Executor
from typing import NamedTuple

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


class Step(NamedTuple):
    revision: bytes
    results: list[tuple[tickets.Ticket, tickets.Outcome | None]]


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
        self._shards: set[int] = set()  # as the lease has them
        self._serving: set[int] = set()  # as the loop has them
        self._rewound_at = 0.0
        self._busy = False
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
        self._rewound_at, self._step_began = -float("inf"), None
        while True:
            if self._must_rewind():
                await self._rewind()
            if self._serving:
                await self._work_off(await self._take(WAIT_SECONDS))
            else:
                await asyncio.sleep(0.05)

    def _must_rewind(self) -> bool:
        """Doing so now and then also finds a ticket that a former holder took just before it died."""
        return self._serving != self._shards or time.monotonic() - self._rewound_at > self._settings.lease_seconds

    async def _rewind(self) -> None:
        if self._serving != self._shards:
            self._serving = self._shards
            self._analyst.keep_only(self._serving)
        self._analyst.evict()
        await tickets.rewind(self._redis, self._name, self._serving)
        self._rewound_at = time.monotonic()

    async def _take(self, wait_seconds: float | None) -> deque[list[Job]]:
        taken = await tickets.take(self._redis, self._name, self._serving, self._batch, wait_seconds)
        self._busy = len(taken) > self._batch // 2
        return deque(self._analyst.batches(taken, self._batch))

    async def _work_off(self, batches: deque[list[Job]]) -> None:
        """While the model takes a step, store the step before and, if there is a backlog, fetch the step after.

        Without a backlog, fetching ahead would only split the moves into smaller batches and delay some.
        """
        done: Step | None = None
        while batches:
            await self._right_of_way.give_way()
            self._step_began = time.monotonic()
            step = asyncio.get_running_loop().run_in_executor(self._thread, self._analyse, batches.popleft())
            try:
                await self._settle(done)
                if not batches and self._busy and not self._must_rewind():
                    batches = await self._take(None)
            finally:
                done = await step  # even if Redis fails: the analyst is not to be used from two threads
                self._step_began = None
        await self._settle(done)

    def _analyse(self, batch: list[Job]) -> Step:
        revision = next(self._revisions)
        with metrics.STEP.time():
            return Step(revision, self._analyst.analyse(batch, revision))

    async def _settle(self, step: Step | None) -> None:
        if step is None:
            return
        await tickets.settle(self._redis, step.results, step.revision, self._settings.keep_finished_seconds)
        outcomes = [outcome for _, outcome in step.results if outcome]
        positions = sum(len(outcome.records) for outcome in outcomes)
        metrics.POSITIONS.inc(positions)
        metrics.BATCH.observe(positions)
        now = time.time()
        for outcome in outcomes:
            metrics.LAG.observe(max(now - outcome.update.sent_at, 0))
