"""Stockfish for the event loop. A missing, hung or dead engine returns no lines, so that play can go on."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import chess
from chess.engine import Limit

from games.stockfish import EngineError, EngineLine, NoStockfish, Stockfish, find_stockfish

TIMEOUT_SECONDS = 20
RETRY_SECONDS = 30

log = logging.getLogger(__name__)


class AsyncStockfish:
    """An async context manager. The engine starts at the first search, and again some time after a failure."""

    def __init__(self) -> None:
        self._engine: Stockfish | None = None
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
        return bool(await self.lines(chess.Board(), Limit(depth=1)))

    async def lines(
        self, board: chess.Board, limit: Limit, most: int = 1, among: Sequence[chess.Move] | None = None
    ) -> list[EngineLine]:
        """Return the best lines, best first. If the caller is cancelled, a search that has begun runs to its end."""
        # Only the moves since the last capture or pawn move can matter, for repetitions.
        recent = board.copy(stack=board.halfmove_clock)
        return await asyncio.wrap_future(self._thread.submit(self._lines, recent, limit, most, among or ()))

    def _lines(self, board: chess.Board, limit: Limit, most: int, among: Sequence[chess.Move]) -> list[EngineLine]:
        resting = self._failed_at is not None and time.monotonic() - self._failed_at < RETRY_SECONDS
        if resting or self._closed or not any(board.legal_moves):
            return []
        try:
            self._engine = self._engine or Stockfish(find_stockfish(), TIMEOUT_SECONDS)
            moves, searched = [move.uci() for move in board.move_stack], [move.uci() for move in among]
            lines = self._engine.analyse(board.root().fen(), limit, moves, most, searched)
            if not {line.pv[0] for line in lines} <= {move.uci() for move in board.legal_moves}:
                raise EngineError("It gave an illegal move.")
        except (EngineError, NoStockfish, OSError) as error:
            if self._failed_at is None and not self._closed:
                log.warning("Playing without an engine, and so more weakly. %s", error)
            self._failed_at = time.monotonic()
            return []
        self._failed_at = None
        return lines
