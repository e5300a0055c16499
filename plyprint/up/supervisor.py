"""Starts every part on one machine, keeps them running, and stops them in order."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import RedisError

from extension_api import app
from extension_api.settings import ApiSettings
from games.errors import UserError
from games.lichess.client import LichessSettings
from plyprint.up.private_redis import PrivateRedis
from plyprint.up.watching import run_replay, run_watcher
from store import scrub
from store.connection import CONNECTION_ERRORS, connect
from store.live import overlays, workers
from store.persist import keep_running

log = logging.getLogger(__name__)

STOP_SECONDS = 10


@dataclass(frozen=True)
class UpOptions:
    api: ApiSettings
    watch: Sequence[str]
    replay: bool
    replay_file: Path | None
    speed: float


async def run_all(options: UpOptions, redis_url: str, private: PrivateRedis | None) -> None:
    """Run every part until cancelled. The worker has a process of its own, so that the model holds up no page."""
    async with connect(redis_url) as redis, AsyncExitStack() as stack:
        try:
            await redis.ping()
        except RedisError as error:
            raise UserError(f"Cannot use the Redis of PLYPRINT_REDIS_URL: {error}") from None
        if private:
            await overlays.forget_running(redis)
            stack.push_async_callback(_scrub_at_exit, redis)
        listening = asyncio.Event()

        def announce(url: str) -> None:
            print(f"plyprint is up at {url} (Ctrl-C stops it)", flush=True)
            listening.set()

        async with asyncio.TaskGroup() as parts:
            parts.create_task(app.serve(redis, options.api, on_ready=announce))
            await listening.wait()
            parts.create_task(_keep_worker(redis_url))
            parts.create_task(
                keep_running("The watcher", lambda: run_watcher(redis, options.watch, tv=not options.replay))
            )
            if options.replay:
                parts.create_task(_replay(redis, options))
            if private:
                parts.create_task(_keep_redis(private))
            if LichessSettings().token:
                await _run_bot(redis)  # in this task, so that on a stop it finishes its games while the rest still runs


async def _scrub_at_exit(redis: Redis) -> None:
    """Rewrite Redis's files, so that what was just erased does not stay on the disk until the next start."""
    with suppress(*CONNECTION_ERRORS, TimeoutError):
        await asyncio.wait_for(scrub.rewrite(redis), STOP_SECONDS)


async def _replay(redis: Redis, options: UpOptions) -> None:
    await keep_running("Waiting for a worker", lambda: _worker_ready(redis))  # or the openings would be missed
    try:
        await run_replay(redis, options.replay_file, options.speed)
    except (UserError, OSError) as error:  # the games before the damage are still worth showing
        log.warning("The replay stopped early: %s", error)


async def _worker_ready(redis: Redis) -> None:
    while not await workers.alive(redis):  # noqa: ASYNC110 (it is in another process)
        await asyncio.sleep(0.1)


async def _run_bot(redis: Redis) -> None:
    from bot.service import serve

    try:
        await serve(redis)
    except UserError as error:  # such as a token that is good for watching but is not a bot's
        log.warning("The bot is off: %s", error)
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError  # the bot has used up the first


async def _keep_worker(redis_url: str) -> None:
    command = (sys.executable, "-P", "-m", "plyprint", "worker", "--follow-stdin")
    environment = {**os.environ, "PLYPRINT_REDIS_URL": redis_url}
    clock = asyncio.get_running_loop().time
    pause = 1.0
    while True:
        started_at = clock()
        worker = await asyncio.create_subprocess_exec(
            *command, env=environment, stdin=subprocess.PIPE, start_new_session=True
        )
        try:
            status = await worker.wait()
        finally:
            await _stop(worker)
        pause = 1 if clock() - started_at > 60 else min(pause * 2, 30)
        log.warning("The worker ended with status %d; starting another in %.0f s", status, pause)
        await asyncio.sleep(pause)


async def _stop(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()


async def _keep_redis(server: PrivateRedis) -> None:
    while True:
        await asyncio.sleep(1)
        if server.process.poll() is not None:
            log.warning("Redis ended with status %d; starting it again", server.process.returncode)
            await asyncio.to_thread(server.start)
