"""The Stockfish processes that a worker's calls share."""

import queue
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

from games.engine.move_values import ValueEngine
from games.engine.stockfish import find_stockfish
from games.scheduling import checkpoint

TIMEOUT_SECONDS = 30

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class _SharedEngine(ValueEngine):
    def _search(self, *args: Any) -> list[str]:
        checkpoint()
        return super()._search(*args)


class Engines:
    """Lends an engine to a function. An engine is started only when all the others are in use."""

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[ValueEngine] = queue.SimpleQueue()

    def run(self, function: Callable[[ValueEngine, *Arguments], Result], *args: *Arguments) -> Result:
        """Return `function(engine, *args)`. Raises NoStockfish, or EngineError if the engine dies or hangs."""
        try:
            engine = self._idle.get_nowait()
        except queue.Empty:
            engine = _SharedEngine(find_stockfish(), TIMEOUT_SECONDS)
        try:
            return function(engine, *args)
        finally:
            self._idle.put(engine)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
