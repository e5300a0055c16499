"""The process in which a worker's reviews run: at the lowest priority, and with an interpreter lock of its own."""

import asyncio
import logging
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Literal

from fairplay.settings import ReviewSettings
from games.errors import UserError

Step = Literal["read", "examine"]


class Crashed(Exception):
    """The process ended in the middle of a task. If a bug ended it, its traceback is in the log."""


class ReviewProcess:
    """The worker's end. It starts the process when it is first needed."""

    def __init__(self) -> None:
        self._running: tuple[asyncio.subprocess.Process, Connection] | None = None

    async def ask(self, step: Step, inputs: Sequence[bytes]) -> list[bytes]:
        """Return the step's outputs. Raise UserError with a message for the organiser, or Crashed."""
        _, pipe = self._running = self._running or await _start()

        def exchange() -> list[bytes] | UserError:
            pipe.send((step, inputs))
            return pipe.recv()  # type: ignore[no-any-return]

        try:
            answer = await asyncio.to_thread(exchange)
        except (EOFError, OSError):
            await self.stop()
            raise Crashed from None
        except asyncio.CancelledError:
            await self.stop()
            raise
        if isinstance(answer, UserError):
            raise answer
        return answer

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
    requests: queue.SimpleQueue[tuple[Step, list[bytes]]] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                requests.put(pipe.recv())
        os._exit(0)  # as soon as the worker is gone, even in the middle of a task

    threading.Thread(target=listen, daemon=True).start()

    from fairplay.intake.event import Case
    from fairplay.intake.submission import Submission, open_submission
    from fairplay.report.examine import examine
    from fairplay.stats.judge import open_judge

    predictor = judge = None
    with ExitStack() as stack:
        while True:
            step, (first, *files) = requests.get()
            try:
                if step == "read":
                    summary, cases = open_submission(Submission.model_validate_json(first), files)
                    texts = [summary.model_dump_json(), summary.title, *(case.model_dump_json() for case in cases)]
                else:
                    from models.inference.predictor import Predictor  # a file that is refused need not wait for torch

                    predictor = predictor or Predictor.load()
                    judge = judge or stack.enter_context(open_judge(predictor, settings, settings.review_engines))
                    texts = [examine(Case.model_validate_json(first), judge, predictor).model_dump_json()]
                pipe.send([text.encode() for text in texts])
            except UserError as error:
                pipe.send(UserError(str(error)))


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
