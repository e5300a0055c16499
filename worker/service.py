"""The worker: moves, calls and reviews, on one predictor."""

import asyncio
import os
import secrets
import socket
import sys
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing, suppress
from functools import partial

from redis.asyncio import Redis

from games.engine.engines import Engines
from games.scheduling import Scheduler
from insight import calls
from models.inference.predictor import Predictor
from store import scrub
from store.calls.client import OTHER_CALLS, URGENT_CALLS
from store.calls.lane import CallLane
from store.connection import CONNECTION_ERRORS, unless_full
from store.live import workers
from store.live.queue import Lane
from store.persist import keep_running
from worker import metrics
from worker.calls import play, profiles, review
from worker.calls.priority import PriorityGate
from worker.calls.server import CallServer
from worker.context import Handler, WorkerContext, handler
from worker.live.batcher import GameBatcher
from worker.live.lease import ShardLease
from worker.live.moves import LANE_PARTS, MoveLoop
from worker.reviews import jobs as reviews
from worker.settings import WorkerSettings

BOT_MOVES_AT_ONCE = 4
ENGINE_TIMEOUT_SECONDS = 30
UNWATCHED_NICENESS = 5

HANDLERS: Mapping[str, Handler] = {
    **handler(calls.POLICY, play.policy),
    **handler(calls.MOVE, play.move),
    **handler(calls.SUMMARY, play.summary),
    **handler(calls.OVERLAY, play.overlay),
    **handler(calls.GAME_REVIEW, review.review),
    **handler(calls.MASTER_ODDS, profiles.master_odds),
    **handler(calls.PROFILE, profiles.profile),
    **handler(calls.CHECK, profiles.check),
    **handler(calls.SIMILAR, profiles.similar),
}


async def serve(
    redis: Redis,
    predictor: Predictor,
    settings: WorkerSettings | None = None,
    handlers: Mapping[str, Handler] = HANDLERS,
) -> None:
    """Work until cancelled."""
    settings = settings or WorkerSettings()
    name = f"{socket.gethostname()}-{secrets.token_hex(4)}"
    scheduler = Scheduler(settings.threads)
    priority = PriorityGate(scheduler)
    async with AsyncExitStack() as stack:

        def thread_for(lane: Lane) -> ThreadPoolExecutor:
            """Each loop of moves has its own, so that no call holds up a move."""
            pool = ThreadPoolExecutor(1, lane, _lower_thread_priority if lane == Lane.OTHERS else None)
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            return pool

        engines = stack.enter_context(closing(Engines(ENGINE_TIMEOUT_SECONDS)))
        stack.push_async_callback(_resign, redis, name)
        lease = ShardLease(redis, name, settings.lease_seconds)
        batchers = {part: GameBatcher(predictor, settings, part.parts) for part in LANE_PARTS}
        metrics.CACHED_GAMES.set_function(lambda: sum(map(len, batchers.values())))
        background = WorkerContext(redis, predictor, scheduler, engines)
        jobs: dict[str, Callable[[], Awaitable[None]]] = {
            "The lease": lease.keep,
            "Pruning": lease.prune,
            "Scrubbing": partial(scrub.keep_scrubbing, redis),
            "The review queue": partial(reviews.serve, background),
            "Embedding enrolled profiles": partial(profiles.embed_enrolled, background),
        }
        for part in LANE_PARTS:
            moves = MoveLoop(redis, lease, part, batchers, thread_for(part.lane), priority, settings)
            jobs[f"The lane of {part.lane}, part {part.part + 1}"] = moves.run
        for purpose, stream in (("urgent", URGENT_CALLS), ("other", OTHER_CALLS)):
            server = CallServer(
                CallLane(redis, stream, name),
                WorkerContext(
                    redis, predictor, Scheduler(BOT_MOVES_AT_ONCE) if stream == URGENT_CALLS else scheduler, engines
                ),
                handlers,
                priority,
                urgent=stream == URGENT_CALLS,
                lease_seconds=settings.lease_seconds,
            )
            stack.push_async_callback(server.abandon)
            jobs[f"The lane of {purpose} calls"] = server.run
        async with asyncio.TaskGroup() as tasks:
            for title, job in jobs.items():
                tasks.create_task(keep_running(title, job))


def _lower_thread_priority() -> None:
    """Let the API and the watched games go first. Any lower, and others would wait long for a GIL that it holds."""
    if sys.platform == "linux":  # elsewhere, it would apply to the whole process
        os.nice(UNWATCHED_NICENESS)


async def _resign(redis: Redis, name: str) -> None:
    with suppress(*CONNECTION_ERRORS, TimeoutError), unless_full():
        await asyncio.wait_for(workers.resign(redis, name), 2)
