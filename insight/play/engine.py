"""Stockfish for the event loop. A missing, hung or dead engine gives no answer, so that play can go on."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

import chess
from chess.engine import Limit

from games.engine.move_values import MoveValues, ValueEngine
from games.engine.stockfish import EngineError, EngineLine, NoStockfish, find_stockfish

TIMEOUT_SECONDS = 20
RETRY_SECONDS = 30
FAULTS = (EngineError, NoStockfish, OSError)

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class AsyncEngine:
    """Searches with the engine that `lend` passes to a function in another thread."""

    def __init__(self, lend: Callable[[Callable[[ValueEngine], Any]], Awaitable[Any]]) -> None:
        self._lend = lend

    async def values(self, board: chess.Board) -> MoveValues | None:
        """Return the values that the engine head reads."""
        position, legal = board.epd(), {move.uci() for move in board.legal_moves}

        def search(engine: ValueEngine) -> MoveValues:
            if (values := engine.move_values(position)).keys() != legal:
                raise EngineError("Its moves are not the legal ones.")
            return values

        return await self._attempt(search) if legal else None

    async def lines(
        self, board: chess.Board, limit: Limit, most: int = 1, among: Sequence[chess.Move] | None = None
    ) -> list[EngineLine]:
        """Return the best lines, best first. If the caller is cancelled, a search that has begun runs to its end."""
        recent = board.copy(stack=board.halfmove_clock)  # only these moves can matter, for repetitions
        moves, legal = [move.uci() for move in recent.move_stack], {move.uci() for move in board.legal_moves}

        def search(engine: ValueEngine) -> list[EngineLine]:
            lines = engine.analyse(recent.root().fen(), limit, moves, most, [move.uci() for move in among or ()])
            if not {line.pv[0] for line in lines} <= legal:
                raise EngineError("It gave an illegal move.")
            return lines

        return (await self._attempt(search) or []) if legal else []

    async def _attempt(self, search: Callable[[ValueEngine], Result]) -> Result | None:
        try:
            found: Result = await self._lend(search)
        except FAULTS:
            return None
        return found


class AsyncStockfish(AsyncEngine):
    """An async context manager with an engine of its own. It starts at the first search, and again after a failure."""

    def __init__(self) -> None:
        super().__init__(lambda search: asyncio.wrap_future(self._thread.submit(self._run, search)))
        self._engine: ValueEngine | None = None
        self._thread = ThreadPoolExecutor(1, "stockfish")
        self._failed_at: float | None = None
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        if self._engine:
            self._engine.kill()
        await asyncio.to_thread(self._thread.shutdown)
        if self._engine:
            self._engine.close()

    async def ready(self) -> bool:
        """Start the engine, and return whether it works."""
        return bool(await self.values(chess.Board()))

    def _run(self, search: Callable[[ValueEngine], Result]) -> Result | None:
        if self._closed or (self._failed_at is not None and time.monotonic() - self._failed_at < RETRY_SECONDS):
            return None
        try:
            self._engine = self._engine or ValueEngine(find_stockfish(), TIMEOUT_SECONDS)
            found = search(self._engine)
        except FAULTS as error:
            if self._failed_at is None and not self._closed:
                log.warning("Playing without an engine, and so more weakly. %s", error)
            self._failed_at = time.monotonic()
            return None
        self._failed_at = None
        return found
