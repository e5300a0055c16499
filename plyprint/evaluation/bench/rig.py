"""A throw-away installation: a Redis, and workers and API servers as separate processes."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import aiohttp
from redis.asyncio import Redis

from plyprint.up.private_redis import PrivateRedis, free_port
from store.live import workers
from store.live.queue import SHARDS

NO_LICHESS = "http://127.0.0.1:9"


class Rig:
    def __init__(self, folder: Path, lichess_url: str = NO_LICHESS) -> None:
        self.redis = PrivateRedis(folder / "redis")
        self.log = folder / "log"
        self.processes: list[subprocess.Popen[bytes]] = []
        tuning = ("PLYPRINT_WORKER_", "PLYPRINT_WEIGHTS", "PLYPRINT_DEVICE", "PLYPRINT_STOCKFISH")
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith("PLYPRINT_") or k.startswith(tuning)},
            "PLYPRINT_DATA_DIR": str(folder),
            "PLYPRINT_REDIS_URL": self.redis.url,
            "PLYPRINT_LICHESS_URL": lichess_url,
        }

    def __enter__(self) -> Self:
        self.redis.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.communicate()
        self.redis.__exit__()

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "plyprint", *arguments],
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def kill(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()
        process.communicate()
        self.processes.remove(process)

    def start_worker(self) -> subprocess.Popen[bytes]:
        return self.start("worker", "--follow-stdin")

    async def start_api(self) -> tuple[subprocess.Popen[bytes], str]:
        """Start an API server, and return its process and address once it answers."""
        port = free_port()
        process, url = self.start("api", "--port", str(port)), f"http://127.0.0.1:{port}"

        async def answers() -> bool:
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", f"{url}/api/v1/health") as response:
                    return response.ok
            return False

        await self.until(answers)
        return process, url

    async def until_sharing(self, redis: Redis, count: int) -> None:
        """Wait until that many workers have divided the shards between them."""

        async def sharing() -> bool:
            held = (await workers.shares(redis)).values()
            return len(held) == count and sum(held) == SHARDS and max(held) - min(held) <= 1

        await self.until(sharing)

    async def until(self, condition: Callable[[], Awaitable[object]], every: float = 0.05) -> None:
        """Poll until the condition holds. Raises ChildProcessError if one of the processes ends first."""
        while not await condition():
            if any(process.poll() is not None for process in self.processes):
                raise ChildProcessError(f"A process ended early:\n{self.log.read_text()[-2000:]}")
            await asyncio.sleep(every)
