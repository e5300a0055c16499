"""The worker's main loop: tickets in, overlays out."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from typing import NamedTuple

from redis.asyncio import Redis

from store.live import tickets
from store.live.queue import Lane
from worker import metrics
from worker.calls.priority import PriorityGate
from worker.live.batcher import GameBatcher, Job
from worker.live.lease import ShardLease
from worker.settings import WorkerSettings

WAIT_SECONDS = 0.25  # how soon an idle worker notices that its shards have changed
GATHER_SECONDS = 0.03  # games that nobody watches can wait for a larger step, which is cheaper by the move


class Step(NamedTuple):
    revision: bytes
    results: list[tuple[tickets.Ticket, tickets.TicketResult | None]]


class MoveLoop:
    """Works off one lane of the shards that the lease holds."""

    def __init__(
        self,
        redis: Redis,
        lease: ShardLease,
        lane: Lane,
        batchers: Mapping[Lane, GameBatcher],
        thread: Executor,
        priority: PriorityGate,
        settings: WorkerSettings,
    ) -> None:
        self._redis = redis
        self._lease = lease
        self._lane = lane
        self._batcher = batchers[lane]
        self._other_batchers = [batcher for other, batcher in batchers.items() if other != lane]
        self._thread = thread
        self._priority = priority
        self._settings = settings
        self._serving: set[int] = set()  # the shards as the loop has them, which may lag behind the lease
        self._rewound_at = 0.0
        self._busy = False
        self._revisions = (f"{lease.name}:{lane}:{number}".encode() for number in itertools.count())

    async def run(self) -> None:
        self._rewound_at = -float("inf")
        while True:
            if self._must_rewind():
                await self._rewind()
            if self._serving:
                await self._work_off(await self._take(None if self._batcher.catching_up else WAIT_SECONDS))
                if self._lane == Lane.OTHERS and not self._busy and not self._batcher.catching_up:
                    await asyncio.sleep(GATHER_SECONDS)
            else:
                await asyncio.sleep(0.05)

    def _must_rewind(self) -> bool:
        """Rewinding now and then also finds a ticket that a former holder took just before it died."""
        is_due = time.monotonic() - self._rewound_at > self._settings.lease_seconds
        return is_due or self._serving != self._lease.shards

    async def _rewind(self) -> None:
        if self._serving != self._lease.shards:
            self._serving = self._lease.shards
            self._batcher.keep_only(self._serving)
        self._batcher.evict()
        await tickets.rewind(self._redis, self._lease.name, self._serving, self._lane)
        self._rewound_at = time.monotonic()

    async def _take(self, wait_seconds: float | None) -> deque[list[Job]]:
        size = self._batcher.most_tickets
        taken = await tickets.take(self._redis, self._lease.name, self._serving, self._lane, size, wait_seconds)
        for batcher in self._other_batchers:
            batcher.give_up(ticket.game_id for ticket in taken)
        self._busy = len(taken) > size // 2
        return deque(self._batcher.batches(taken))

    async def _work_off(self, batches: deque[list[Job]]) -> None:
        """While the model takes a step, store the step before and, if there is a backlog, fetch the step after.

        Without a backlog, fetching ahead would only split the moves into smaller batches and delay some.
        """
        done: Step | None = None
        while batches:
            await self._priority.give_way()
            step = asyncio.get_running_loop().run_in_executor(self._thread, self._analyse, batches.popleft())
            try:
                await self._settle(done)
                if not batches and self._busy and not self._must_rewind():
                    batches = await self._take(None)
            finally:
                done = await step  # even if Redis fails: the batcher is not to be used from two threads
        await self._settle(done)

    def _analyse(self, batch: list[Job]) -> Step:
        revision = next(self._revisions)
        ahead = self._priority.ahead_of_calls() if batch and self._lane == Lane.WATCHED else nullcontext()
        with ahead, self._lease.stepping(), metrics.STEP.time():
            return Step(revision, self._batcher.analyse(batch, revision))

    async def _settle(self, step: Step | None) -> None:
        if step is None or not step.results:
            return
        keep_seconds = self._settings.keep_finished_seconds
        await tickets.settle(self._redis, step.results, step.revision, self._batcher.weights_id, keep_seconds)
        outcomes = [outcome for _, outcome in step.results if outcome]
        positions = sum(len(outcome.records) for outcome in outcomes)
        metrics.POSITIONS.inc(positions)
        metrics.BATCH.observe(positions)
        now = time.time()
        for outcome in outcomes:
            metrics.LAG.observe(max(now - outcome.update.sent_at, 0))
