"""The process in which a worker's reviews run: at the lowest priority, and with an interpreter lock of its own.

Requests and answers are lists of byte strings, on standard input and output.
"""

import asyncio
import logging
import os
import queue
import signal
import struct
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO

from fairplay.settings import ReviewSettings

READ, EXAMINE, OK, REFUSED = b"read", b"examine", b"ok", b"refused"
_SIZE = struct.Struct("!Q")


class Crashed(Exception):
    """The process ended in the middle of a task."""


class ReviewProcess:
    """The worker's end. It starts the process when it is first needed."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def ask(self, kind: bytes, parts: Sequence[bytes]) -> list[bytes]:
        """Raises ValueError with a message for the organiser."""
        if not self._process:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C is for the worker, which first hands back its task
            )
        writer, reader = self._process.stdin, self._process.stdout
        assert writer and reader

        async def size() -> int:
            return int(_SIZE.unpack(await reader.readexactly(_SIZE.size))[0])

        try:
            writer.write(_packed([kind, *parts]))
            await writer.drain()
            verdict, *answer = [await reader.readexactly(await size()) for _ in range(await size())]
        except (asyncio.IncompleteReadError, ConnectionError):
            await self.stop()
            raise Crashed from None
        except asyncio.CancelledError:
            await self.stop()
            raise
        if verdict == REFUSED:
            raise ValueError(answer[0].decode())
        return answer

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.send_signal(signal.SIGTERM)  # its engines end when their input closes
            await process.communicate()


def _packed(parts: Sequence[bytes]) -> bytes:
    return b"".join([_SIZE.pack(len(parts)), *(piece for part in parts for piece in (_SIZE.pack(len(part)), part))])


def _listen(source: BinaryIO, requests: "queue.SimpleQueue[list[bytes]]") -> None:
    """Ends the process as soon as the worker is gone, even in the middle of a task."""

    def size() -> int:
        return int(_SIZE.unpack(source.read(_SIZE.size))[0])

    with suppress(struct.error):
        while True:
            requests.put([source.read(size()) for _ in range(size())])
    os._exit(0)


def _main() -> None:
    settings = ReviewSettings()
    if sys.platform != "win32":
        os.nice(settings.review_niceness)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    requests: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()

    from fairplay.intake.event import Case
    from fairplay.intake.submission import Submission, open_submission
    from fairplay.report.examine import examine
    from fairplay.stats.judge import open_judge

    predictor = judge = None
    with ExitStack() as stack:
        while True:
            kind, first, *files = requests.get()
            try:
                if kind == READ:
                    summary, cases = open_submission(Submission.model_validate_json(first), files)
                    texts = [summary.model_dump_json(), summary.title, *(case.model_dump_json() for case in cases)]
                else:
                    from models.inference.predictor import Predictor  # a file that is refused need not wait for torch

                    predictor = predictor or Predictor.load()
                    judge = judge or stack.enter_context(open_judge(predictor, settings, settings.review_engines))
                    texts = [examine(Case.model_validate_json(first), judge, predictor).model_dump_json()]
                answer = [OK, *map(str.encode, texts)]
            except ValueError as error:
                answer = [REFUSED, str(error).encode(errors="replace")]
            answers.write(_packed(answer))
            answers.flush()


if __name__ == "__main__":
    _main()
