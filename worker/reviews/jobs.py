"""Taking review tasks from the queue, one at a time."""

import asyncio
import logging
from contextlib import suppress

from redis.asyncio import Redis

from fairplay.intake.submission import FETCHED, Submission
from fairplay.settings import ReviewSettings
from games.errors import UserError
from games.formats.limits import UPLOAD_LIMITS
from games.lichess.client import Lichess, LichessError, LichessSettings
from store import reviews
from store.connection import CONNECTION_ERRORS
from store.leases import keep_renewing
from store.limiter import RedisLimiter
from worker.context import WorkerContext
from worker.reviews.process import Crashed, ReviewProcess

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
IDLE_POLLS = 40  # then the process ends, to give back its memory and to start next time with any new calibration
MAX_GAMES = UPLOAD_LIMITS.max_games or 5000


async def serve(context: WorkerContext) -> None:
    redis, lease, process = context.redis, ReviewSettings().review_lease_seconds, ReviewProcess()
    idle = 0
    try:
        while True:
            if task := await reviews.claim(redis, lease):
                idle = 0
                await _hold(redis, task, lease, process)
                continue
            if (idle := idle + 1) == IDLE_POLLS:
                await process.stop()
            await asyncio.sleep(POLL_SECONDS)
    finally:
        await process.stop()


async def _hold(redis: Redis, task: reviews.ReviewTask, lease: float, process: ReviewProcess) -> None:
    """Work on the task for as long as it is this worker's."""
    work = asyncio.create_task(_settle(redis, task, process))
    renewing = asyncio.create_task(keep_renewing(lambda: reviews.renew(redis, task, lease), lease))
    try:
        for ended in (await asyncio.wait([work, renewing], return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    except Crashed:
        log.warning("The review process ended during job %s, whose task will be tried again", task.job)
        renewing.cancel()
        await reviews.renew(redis, task, 0)
    except (asyncio.CancelledError, *CONNECTION_ERRORS):
        with suppress(*CONNECTION_ERRORS, TimeoutError):
            await asyncio.wait_for(reviews.release(redis, task), 2)
        raise
    finally:
        work.cancel()
        renewing.cancel()
        await asyncio.wait([work, renewing])


async def _settle(redis: Redis, task: reviews.ReviewTask, process: ReviewProcess) -> None:
    if task.attempt > reviews.MAX_ATTEMPTS:
        return await reviews.fail(
            redis, task, "The review stopped its worker several times; the worker's log says why."
        )
    if not (inputs := await reviews.inputs_of(redis, task)):
        return None
    try:
        if task.part != reviews.READ_EVENT:
            outputs = await process.ask("examine", inputs)
        else:
            if (submission := Submission.model_validate_json(inputs[0])).fetch:
                inputs.insert(1, await _fetch(redis, submission.source))
            outputs = await process.ask("read", inputs)
    except (UserError, LichessError) as error:
        await process.stop()  # the cause may be mended, by a new calibration for one, before the next job
        await reviews.fail(redis, task, str(error))
    else:
        await reviews.finish(redis, task, outputs)


async def _fetch(redis: Redis, address: str) -> bytes:
    async with Lichess(LichessSettings(), RedisLimiter(redis), background=True) as lichess:
        games = await lichess.event_games(address, most=MAX_GAMES + 1)
    if len(games) > MAX_GAMES:
        raise UserError(f"The event has over {MAX_GAMES:,} games, the server's limit. `plyprint review` has none.")
    return FETCHED.dump_json(games)
