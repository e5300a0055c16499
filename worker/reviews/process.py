"""The process in which a worker's reviews run: at the lowest priority, and with an interpreter lock of its own."""

import asyncio
import logging
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from fairplay.settings import ReviewSettings
from store.reviews import ReviewTask
from worker.reviews.pieces import Piece, Pieces


class Crashed(Exception):
    """The process ended in the middle of a task. If a bug ended it, its traceback is in the log."""


class ReviewProcess:
    """The worker's end. It starts the process when it is first needed."""

    def __init__(self) -> None:
        self._running: tuple[asyncio.subprocess.Process, Connection] | None = None

    async def ask(self, task: ReviewTask, inputs: list[bytes] | None, held: Collection[str]) -> Piece:
        """Run a piece of the task: its first if there are `inputs`. Raises Crashed.

        Paused tasks whose tokens are not in `held` are forgotten.
        """
        _, pipe = self._running = self._running or await _start()

        def exchange() -> Piece:
            pipe.send((task, inputs, held))
            return pipe.recv()  # type: ignore[no-any-return]

        try:
            return await asyncio.to_thread(exchange)
        except (EOFError, OSError):
            await self.stop()
            raise Crashed from None
        except asyncio.CancelledError:
            await self.stop()
            raise

    async def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            with suppress(ProcessLookupError):
                running[0].terminate()  # its engines end when their input closes
            await running[0].wait()


async def _start() -> tuple[asyncio.subprocess.Process, Connection]:
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, str(theirs.fileno())),
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for the worker, which first hands back its task
        )
    return process, ours


def _main(pipe: Connection) -> None:
    settings = ReviewSettings()
    os.nice(settings.review_niceness)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    requests: queue.SimpleQueue[tuple[ReviewTask, list[bytes] | None, Collection[str]]] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                requests.put(pipe.recv())
        os._exit(0)  # as soon as the worker is gone, even in the middle of a task

    threading.Thread(target=listen, daemon=True).start()

    from worker.reviews.stages import ReviewStages

    pieces = Pieces()
    with ReviewStages(settings, pieces.pause) as stages:
        while True:
            task, inputs, held = requests.get()
            pieces.keep_only(held)
            if inputs:
                pieces.begin(task.token, partial(stages.run, task, inputs))
            pipe.send(pieces.run(task.token))


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
