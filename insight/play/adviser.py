"""The Stockfish process that the move chooser consults. It may be missing, slow or dead: then it has no advice."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import chess
import chess.engine

from games.stockfish import NoStockfish, find_stockfish

MATE = 10_000
HUNG_SECONDS = 20
RETRY_SECONDS = 30

log = logging.getLogger(__name__)


class EngineLine(NamedTuple):
    moves: list[chess.Move]
    value: int  # centipawns, for the side to move

    @property
    def chance(self) -> float:
        """The expected score, on the curve by which Lichess marks blunders."""
        return 1 / (1 + math.exp(-0.00368208 * self.value))


class Adviser:
    """An async context manager. The engine starts at the first question, and again some time after a failure."""

    def __init__(self) -> None:
        self._engine: chess.engine.UciProtocol | None = None
        self._turn = asyncio.Lock()
        self._search: asyncio.Task[list[EngineLine]] | None = None
        self._failed_at: float | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._search:
            self._search.cancel()
            await asyncio.wait([self._search])
        await self._close()

    async def ready(self) -> bool:
        return bool(await self.lines(chess.Board(), chess.engine.Limit(depth=1)))

    async def lines(
        self, board: chess.Board, limit: chess.engine.Limit, most: int = 1, among: Sequence[chess.Move] | None = None
    ) -> list[EngineLine]:
        """The best lines, best first. A caller that gives up leaves its search to end, so the engine stays in step."""
        await self._turn.acquire()
        # Only the moves since the last capture or pawn move can matter, for repetitions.
        recent = board.copy(stack=board.halfmove_clock)
        self._search = asyncio.create_task(self._lines(recent, limit, most, among))
        self._search.add_done_callback(lambda _: self._turn.release())
        return await asyncio.shield(self._search)

    async def _lines(
        self, board: chess.Board, limit: chess.engine.Limit, most: int, among: Sequence[chess.Move] | None
    ) -> list[EngineLine]:
        if self._failed_at is not None and time.monotonic() - self._failed_at < RETRY_SECONDS:
            return []
        try:
            async with asyncio.timeout(HUNG_SECONDS):
                if self._engine is None:
                    # In a process group of its own, or Ctrl-C would kill it while the bot finishes its games.
                    _, self._engine = await chess.engine.popen_uci(str(find_stockfish()), setpgrp=True)
                wanted = chess.engine.INFO_SCORE | chess.engine.INFO_PV
                found = await self._engine.analyse(board, limit, multipv=most, root_moves=among, info=wanted)
        except (chess.engine.EngineError, NoStockfish, OSError) as error:
            if self._failed_at is None:
                log.warning("Playing without an engine, and so more weakly. %s", str(error) or "It does not answer.")
            self._failed_at = time.monotonic()
            await self._close()
            return []
        self._failed_at = None
        scored = (info for info in found if info.get("pv") and "score" in info)
        return [EngineLine(info["pv"], info["score"].relative.score(mate_score=MATE)) for info in scored]

    async def _close(self) -> None:
        engine, self._engine = self._engine, None
        if engine and engine.transport:
            engine.transport.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(engine.returncode), HUNG_SECONDS)
