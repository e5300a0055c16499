"""The worker's main loop: tickets in, overlays out."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from redis.asyncio import Redis

from store.live import queue, tickets
from store.live.queue import Lane
from worker import metrics
from worker.calls.priority import PriorityGate
from worker.live.batcher import GameBatcher, GameJob, Results
from worker.live.lease import ShardLease
from worker.settings import WorkerSettings

WAIT_SECONDS = 0.25  # how soon an idle worker notices that its shards have changed
GATHER_SECONDS = 0.05  # games that nobody watches can wait for a larger step, which is cheaper by the move
MOVES_IN_LOOP = 4  # a watched step of no more takes about 2 ms, to which handing it to a thread would add half


class LanePart(NamedTuple):
    """Every `parts`-th shard of a lane, from shard `part` on."""

    lane: Lane
    part: int
    parts: int


# Most of a step runs without the GIL, so a second loop fills the cores, and the first one's waits for Redis.
LANE_PARTS = LanePart(Lane.WATCHED, 0, 1), LanePart(Lane.OTHERS, 0, 2), LanePart(Lane.OTHERS, 1, 2)


class MoveLoop:
    """Works off one part of a lane, of the shards that the lease holds."""

    def __init__(
        self,
        redis: Redis,
        lease: ShardLease,
        part: LanePart,
        batchers: Mapping[LanePart, GameBatcher],
        thread: Executor,
        priority: PriorityGate,
        settings: WorkerSettings,
    ) -> None:
        self._redis = redis
        self._outbox = redis.pipeline(transaction=False)  # a step's results, which may leave with the next take
        self._lease = lease
        self._part, self._lane = part, part.lane
        self._batcher = batchers[part]
        self._other_batchers = [batcher for other, batcher in batchers.items() if other.lane != part.lane]
        self._thread = thread
        self._priority = priority
        self._settings = settings
        self._serving: set[int] = set()  # the shards as the loop has them, which may lag behind the lease
        self._rewound_at = 0.0

    async def run(self) -> None:
        self._rewound_at = -float("inf")
        while True:
            if self._must_rewind():
                await self._rewind()
            if self._serving:
                await self._work_off()
            else:
                await asyncio.sleep(0.05)

    def _must_rewind(self) -> bool:
        """Rewinding now and then also finds a ticket that a former holder took just before it died."""
        is_due = time.monotonic() - self._rewound_at > self._settings.lease_seconds
        return is_due or self._serving != self._held()

    def _held(self) -> set[int]:
        return {shard for shard in self._lease.shards if shard % self._part.parts == self._part.part}

    async def _rewind(self) -> None:
        await self._outbox.execute()
        if self._serving != self._held():
            self._serving = self._held()
            self._batcher.keep_only(self._serving)
        self._batcher.evict()
        await tickets.rewind(self._redis, self._lease.name, self._serving, self._lane)
        self._rewound_at = time.monotonic()

    async def _work_off(self) -> None:
        """Take the tickets that wait, and compute and store them a batch at a time."""
        batcher, loop, is_watched = self._batcher, asyncio.get_running_loop(), self._lane == Lane.WATCHED
        wait = None if batcher.catching_up else WAIT_SECONDS
        taken = await tickets.take(
            self._outbox, self._lease.name, self._serving, self._lane, batcher.most_tickets, wait
        )
        gathered_at, few = loop.time() + GATHER_SECONDS, batcher.most_tickets * 0.6
        has_time = not is_watched and len(taken) < few and not batcher.catching_up
        for other in self._other_batchers:
            other.give_up(ticket.game_id for ticket in taken)
        for batch in list(batcher.batches(taken)):
            await self._outbox.execute()
            await self._priority.give_way()
            revision = secrets.token_hex(8).encode()
            step = partial(self._analyse, batch, revision)
            is_small = 0 < len(batch) <= MOVES_IN_LOOP and all(job.is_next_move for job in batch)
            if results := step() if is_watched and is_small else await loop.run_in_executor(self._thread, step):
                await self._settle(results, revision)
        if has_time and taken:
            await self._outbox.execute()
            if await queue.backlog(self._redis, self._serving, [self._lane]) < few / 2:
                await asyncio.sleep(gathered_at - loop.time())

    def _analyse(self, batch: list[GameJob], revision: bytes) -> Results:
        is_awaited = any(not job.brief for job in batch)  # an upload is not yet watched when its step begins
        priority = self._priority.ahead_of_calls() if is_awaited else nullcontext()
        with priority, self._lease.stepping(), metrics.STEP.time():
            return self._batcher.analyse(batch, revision)

    async def _settle(self, results: Results, revision: bytes) -> None:
        keep_seconds = self._settings.keep_finished_seconds
        await tickets.settle(self._outbox, results, revision, self._batcher.weights_id, keep_seconds)
        outcomes = [outcome for _, outcome in results if outcome]
        positions = sum(len(outcome.records) for outcome in outcomes)
        metrics.POSITIONS.inc(positions)
        metrics.BATCH.observe(positions)
        now = time.time()
        for outcome in outcomes:
            metrics.LAG.observe(max(now - outcome.update.sent_at, 0))
