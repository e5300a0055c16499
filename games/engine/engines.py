"""The Stockfish processes that a worker's calls, a command's threads or a pool's searches share."""

import os
import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from games.engine.move_values import TIMEOUT_SECONDS, ValueEngine
from games.engine.stockfish import find_stockfish
from games.scheduling import checkpoint

MAX_ENGINES = 16

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Return how many engines a command runs at once."""
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MAX_ENGINES)


class _SharedEngine(ValueEngine):
    def _search(self, *args: Any) -> list[str]:
        checkpoint()
        return super()._search(*args)


class Engines:
    """Lends an engine to a function. An engine is started only when all the others are in use.

    Without a `program`, it is whichever Stockfish is found then.
    """

    def __init__(self, timeout: float = TIMEOUT_SECONDS, program: Path | None = None) -> None:
        self._timeout, self._program, self._cores = timeout, program, usable_cores()
        self._threads = ThreadPoolExecutor(self._cores, "engine")
        self._idle: queue.SimpleQueue[ValueEngine] = queue.SimpleQueue()

    def run(self, function: Callable[[ValueEngine, *Arguments], Result], *args: *Arguments) -> Result:
        """Return `function(engine, *args)`. Raises NoStockfish, or EngineError if the engine dies or hangs."""
        try:
            engine = self._idle.get_nowait()
        except queue.Empty:
            engine = _SharedEngine(self._program or find_stockfish(), self._timeout)
        try:
            return function(engine, *args)
        finally:
            self._idle.put(engine)

    def map(
        self, function: Callable[[ValueEngine, *Arguments], Result], calls: Iterable[tuple[*Arguments]]
    ) -> Iterator[Result]:
        """Yield `function(engine, *args)` for each call's arguments, in order, working a little ahead on every core."""
        ahead: deque[Future[Result]] = deque()
        for args in calls:
            ahead.append(self._threads.submit(partial(self.run, function, *args)))
            if len(ahead) > 4 * self._cores:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()
