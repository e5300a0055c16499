"""The bot's chooser as a UCI engine, with the model in its own process and no Redis."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING

import chess

from bot.uci.options import UciOptions, UciStyle
from bot.waiting import within
from games.errors import UserError
from games.formats.movetext import printable
from insight.play.chooser import next_move
from insight.play.engine import AsyncStockfish
from insight.play.pace import Clock
from insight.play.turn import USUAL_CLOCK, Policy, PolicyRequest

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

MAX_PLIES, RECENT_PLIES = 1000, 16  # of a longer game, the model is shown only the end


class UciEngine:
    def __init__(self, load: Callable[[], "Predictor"], write: Callable[[str], object]) -> None:
        self._load, self._write = load, write
        self._options, self._rng = UciOptions(), Random()
        self._predictor: Predictor | None = None
        self._style: UciStyle | None = None
        self._style_asked = ("", "")
        self._board: chess.Board | None = chess.Board()
        self._base = 0.0  # the most time that this game's clock has shown
        self._search: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()

    async def run(self, lines: AsyncIterator[str]) -> None:
        async with AsyncStockfish() as self._engine:
            async for line in lines:
                command, _, rest = " ".join(line.split(None, 1)).strip().partition(" ")
                if command == "quit":
                    break
                if command in ("go", "isready"):
                    await self._prepare()
                try:
                    await self._obey(command, rest)
                except UserError as error:
                    self._tell(str(error))
            await self._end_search()

    async def _obey(self, command: str, rest: str) -> None:
        match command:
            case "uci":
                for line in ("id name plyprint", "id author the plyprint project", *UciOptions.declarations(), "uciok"):
                    self._write(line)
            case "isready":
                self._write("readyok")
            case "setoption":
                name, _, value = f"{rest} ".removeprefix("name").partition(" value ")
                self._options.set(name.strip(), value.strip())
                self._rng.seed(self._options.seed or None)
            case "ucinewgame":
                self._base = 0
            case "position":
                self._board = None  # a bad position must not leave the last one to be answered
                self._board = _position(rest)
            case "go":
                await self._end_search()
                self._hurry.clear()
                self._search = asyncio.create_task(self._go(self._board, rest.split()))
            case "stop" | "ponderhit":
                await self._end_search()

    async def _prepare(self) -> None:
        """Load the model, Stockfish and the style. UCI leaves such slow work for `isready`."""
        if self._predictor is None:
            self._predictor = await asyncio.to_thread(self._load)
            if not await self._engine.ready():
                self._tell("Stockfish was not found, so high ratings and won endings are played more weakly")
        if (asked := (self._options.style, self._options.style_file)) != self._style_asked:
            self._style_asked, self._style = asked, None
            if any(asked):
                try:
                    self._style = await asyncio.to_thread(UciStyle.load, self._predictor, *asked)
                    self._tell(f"playing in the style of {self._style.name}")
                except (UserError, OSError) as error:
                    self._tell(f"playing in no particular style: {error}")

    async def _go(self, board: chess.Board | None, words: list[str]) -> None:
        began, move, pause = time.monotonic(), chess.Move.null(), 0.0
        if board is not None and any(board.legal_moves):
            times = {name: int(value) / 1000 for name, value in pairwise(words) if value.removeprefix("-").isdecimal()}
            clock = self._clock(board, times)
            limit = times["movetime"] * 0.8 if "movetime" in times else float("inf")
            among = words[words.index("searchmoves") + 1 :] if "searchmoves" in words else ()
            request, patience = self._request(board, clock), min(clock.patience, limit / 2)
            move, doubt, p = await next_move(board, request, self._policy, self._engine, self._rng, patience, among)
            pause = min(clock.pause(board.ply(), doubt, Random()), limit) if self._options.pauses else 0
            self._tell(f"people of this rating and style play {move} {p:.0%} of the time")
        with suppress(TimeoutError):
            endless = "infinite" in words or "ponder" in words
            await within(None if endless else pause - (time.monotonic() - began), self._hurry.wait())
        self._write(f"bestmove {move.uci()}")

    async def _policy(self, request: PolicyRequest) -> Policy:
        assert self._predictor
        return await asyncio.to_thread(request.probs, self._predictor)

    def _clock(self, board: chess.Board, times: dict[str, float]) -> Clock:
        side = "w" if board.turn else "b"
        if f"{side}time" not in times:
            return Clock(USUAL_CLOCK, USUAL_CLOCK, 0)
        self._base = max(self._base, times[f"{side}time"])
        left = max(times[f"{side}time"] - self._options.overhead / 1000, 0)
        return Clock(left, self._base, max(times.get(f"{side}inc", 0), 0))

    def _request(self, board: chess.Board, clock: Clock) -> PolicyRequest:
        shown = board if len(board.move_stack) <= MAX_PLIES else board.copy(stack=RECENT_PLIES)
        fen = shown.root().fen()
        return PolicyRequest(
            moves=tuple(move.uci() for move in shown.move_stack),
            fen=None if fen == chess.STARTING_FEN else fen,
            rating=self._options.rating,
            base=clock.base,
            increment=clock.increment,
            clock=clock.left,
            style=self._style.preference if self._style else None,
        )

    async def _end_search(self) -> None:
        self._hurry.set()
        if self._search:
            await self._search

    def _tell(self, text: str) -> None:
        self._write(f"info string {printable(text, 500)}")


def _position(text: str) -> chess.Board:
    """Return the board that a `position` command describes. Raises UserError."""
    start, _, moves = text.partition("moves")
    try:
        board = chess.Board(chess.STARTING_FEN if start.strip() == "startpos" else start.strip().removeprefix("fen"))
        board.castling_rights = board.clean_castling_rights()
        valid = board.is_valid()
        played = [board.push_uci(uci) for uci in moves.split()] if valid else []
    except ValueError as error:  # python-chess's, for a malformed FEN or an illegal move
        raise UserError(str(error)) from None
    if not valid:
        raise UserError(f"not a position of standard chess: {board.fen()}")
    if not all(played):
        raise UserError("a null move cannot be played")
    return board
