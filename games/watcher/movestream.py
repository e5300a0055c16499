"""Rebuilds a game from one connection to its move stream."""

from typing import Any, NamedTuple

import chess
from pydantic import BaseModel, Field, ValidationError

from games.formats.lichess_json import RUNNING, result_of
from games.formats.tags import with_berserk
from games.game import MAX_PLIES, Game, Seconds

DELAY = 3


class OutOfStep(Exception):
    """A line does not follow from those before it. A new connection replays the game from its start."""


class StreamedGame(NamedTuple):
    game: Game
    behind: int  # plies that Lichess still withholds
    took_back: bool


class _MoveLine(BaseModel):
    fen: str
    last_move: str | None = Field(None, alias="lm")
    white_clock: Seconds | None = Field(None, alias="wc")
    black_clock: Seconds | None = Field(None, alias="bc")


class _StatusField(BaseModel):
    name: str


class _DescriptionLine(BaseModel):
    status: _StatusField | None = None
    winner: str | None = None
    turns: int | None = None


class MoveStream:
    """Reads the moves and the result. The rest comes from an export, as the stream has no time control."""

    def __init__(self) -> None:
        self._board = chess.Board()
        self._moves: list[str] = []
        self._clocks: list[float | None] = []
        self._fen: list[str] | None = None  # of the latest line

    def hear(self, line: dict[str, Any], known: Game) -> StreamedGame | None:
        """Return `known` with the stream's moves so far, or None if this line changes nothing. Raises OutOfStep."""
        try:
            if "id" in line:
                return self._ending(_DescriptionLine.model_validate(line), known)
            if "fen" in line:
                return self._move(_MoveLine.model_validate(line), known)
        except ValidationError as error:
            raise OutOfStep("a line was malformed") from error
        return None

    def _ending(self, description: _DescriptionLine, known: Game) -> StreamedGame | None:
        # The opening description of a finished game may have a status too; its moves are yet to come.
        if self._fen is None or not description.status or description.status.name in RUNNING:
            return None
        if description.turns is not None and description.turns != len(self._moves):
            raise OutOfStep("the game ended with a different number of moves")
        ending = {"finished": True, "result": result_of(description.status.name, description.winner)}
        return StreamedGame(self._game(known).model_copy(update=ending), 0, took_back=False)

    def _move(self, position: _MoveLine, known: Game) -> StreamedGame | None:
        fen, board, before = position.fen.split(), self._board, len(self._moves)
        if fen == self._fen:
            return None
        self._fen = fen
        # A takeback has no line of its own: the next move just follows from an earlier position.
        while not self._leads_to(position.last_move, fen):
            if not self._moves:
                raise OutOfStep("a move was missed")
            board.pop()
            del self._moves[-1], self._clocks[-1]
        took_back = len(self._moves) < before
        if position.last_move:
            self._moves.append(board.peek().uci())
            self._clocks.append(position.white_clock if board.turn == chess.BLACK else position.black_clock)
        if len(self._moves) > MAX_PLIES:
            raise OutOfStep("the game is too long")
        # Lichess does not delay games without clocks.
        return StreamedGame(self._game(known), 0 if position.white_clock is None else DELAY, took_back)

    def _leads_to(self, uci: str | None, fen: list[str]) -> bool:
        """Play the move if it leads to that position, and return whether it does."""
        if not uci:
            return _shows(self._board, fen)
        try:
            move = self._board.push_uci(uci)  # either spelling of castling
        except ValueError:
            return False
        if move and _shows(self._board, fen):
            return True
        self._board.pop()
        return False

    def _game(self, known: Game) -> Game:
        clocks = list(self._clocks)
        for ply, (move, known_move, clock) in enumerate(zip(self._moves, known.moves, known.clocks, strict=False)):
            if move != known_move:
                break
            clocks[ply] = clock  # an export's are finer, and changing them would undo a worker's cache
        timed = any(clock is not None for clock in clocks)
        changes = {"moves": tuple(self._moves), "clocks": tuple(clocks) if timed else ()}
        return with_berserk(known.model_copy(update=changes))


def _shows(board: chess.Board, fen: list[str]) -> bool:
    """Return whether the board matches a FEN, which may have from one to six fields."""
    return (
        fen[:1] == [board.board_fen()]
        and fen[1:2] in ([], ["w" if board.turn else "b"])
        and fen[5:6] in ([], [str(board.fullmove_number)])
    )
