"""Takes review tasks from the queue, and runs a piece of whichever one's turn it is."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from redis.asyncio import Redis

from fairplay.intake.submission import MAX_GAMES, Submission, fetch_event
from fairplay.settings import ReviewSettings
from games.errors import UserError
from games.lichess.client import Lichess, LichessError, LichessSettings
from store import reviews
from store.connection import CONNECTION_ERRORS
from store.leases import keep_renewing
from store.limiter import RedisLimiter
from store.reviews import ReviewTask
from worker.context import WorkerContext
from worker.reviews.process import Crashed, ReviewProcess

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
IDLE_POLLS = 40  # then the process ends, to give back its memory


@dataclass
class _Held:
    task: ReviewTask
    lease: asyncio.Task[None]  # it ends when the task is no longer this worker's
    inputs: asyncio.Task[list[bytes] | None] | None  # until the process has them; Lichess may take minutes

    @property
    def is_ready(self) -> bool:
        return self.inputs is None or self.inputs.done()


class Reviewer:
    """Holds at most one task of each job."""

    def __init__(self, redis: Redis, process: ReviewProcess) -> None:
        self._redis, self._process, self._lease = redis, process, ReviewSettings().review_lease_seconds
        self.held: dict[str, _Held] = {}

    async def take_turn(self) -> bool:
        """Run one piece of work, and return whether there was any."""
        for job in [job for job, held in self.held.items() if held.lease.done()]:
            self._drop(job)
        ready = [job for job, held in self.held.items() if held.is_ready]
        if not (turn := await reviews.next_turn(self._redis, self._lease, ready)):
            return False
        held = self.held[turn] if isinstance(turn, str) else await self._hold(turn)
        try:
            if held.is_ready and not await self._work_on(held):
                self._drop(held.task.job)
        except Crashed:
            log.warning("The review process ended during job %s, whose task will be tried again", held.task.job)
            self._drop(held.task.job)
            await reviews.renew(self._redis, held.task, 0)
            await self.release_all()
        return True

    async def release_all(self) -> None:
        tasks = [self._drop(job) for job in list(self.held)]
        for task in tasks:
            await reviews.release(self._redis, task)

    async def _hold(self, task: ReviewTask) -> _Held:
        if task.job in self.held:  # its lease ran out while its games were being fetched
            self._drop(task.job)
        lease = asyncio.create_task(keep_renewing(lambda: reviews.renew(self._redis, task, self._lease), self._lease))
        held = self.held[task.job] = _Held(task, lease, inputs := asyncio.create_task(self._inputs(task)))
        await asyncio.wait([inputs], timeout=POLL_SECONDS if task.stage == "read" else None)
        return held

    def _drop(self, job: str) -> ReviewTask:
        held = self.held.pop(job)
        for running in filter(None, (held.lease, held.inputs)):
            running.cancel()
        return held.task

    async def _inputs(self, task: ReviewTask) -> list[bytes] | None:
        if task.attempt > reviews.MAX_ATTEMPTS:
            raise UserError("The review stopped its worker several times; the worker's log says why.")
        inputs = await reviews.inputs_of(self._redis, task)
        if inputs and task.stage == "read" and (submission := Submission.model_validate_json(inputs[1])).fetch:
            async with Lichess(LichessSettings(), RedisLimiter(self._redis), background=True) as lichess:
                fetched = await fetch_event(lichess, submission.source, MAX_GAMES)
            inputs.insert(2, fetched.model_dump_json().encode())
        return inputs

    async def _work_on(self, held: _Held) -> bool:
        """Run the task's next piece, and return whether it has more."""
        task, inputs = held.task, None
        try:
            if held.inputs and not (inputs := held.inputs.result()):
                return False
        except (UserError, LichessError) as error:
            await reviews.fail(self._redis, task, str(error))
            return False
        held.inputs = None
        piece = await self._process.ask(task, inputs, [each.task.token for each in self.held.values()])
        await reviews.charge(self._redis, task, piece.seconds, piece.progress)
        if isinstance(piece.outcome, UserError):
            await reviews.fail(self._redis, task, str(piece.outcome))
        elif piece.outcome is not None:
            await reviews.finish(self._redis, task, piece.outcome)
        return piece.outcome is None


async def serve(context: WorkerContext) -> None:
    process, idle = ReviewProcess(), 0
    reviewer = Reviewer(context.redis, process)
    try:
        while True:
            if await reviewer.take_turn():
                idle = 0
                continue
            if (idle := idle + 1) == IDLE_POLLS:
                await process.stop()
            await asyncio.sleep(POLL_SECONDS)
    finally:
        await process.stop()
        with suppress(*CONNECTION_ERRORS, TimeoutError):
            await asyncio.wait_for(reviewer.release_all(), 2)
