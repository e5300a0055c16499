"""Finds a position of a player's and a like one of a master's, in which both chose the same move."""

from collections.abc import Iterator, Sequence

import chess
import numpy as np

from games.game import UNKNOWN, Side
from insight.masters.boards import BLACK, PAWN, board_of, replay
from insight.masters.book import Books
from insight.masters.facts import Half, half_of
from insight.schema.match import ChosenMove, LikePositions
from models.features.move_codes import UCI

FIRST_MOVE, LAST_MOVE = 7, 20
MAX_DISTANCE = 16  # squares that differ, where one with a pawn counts twice
_WORTH = bytes([10, 11, 13, 13, 15, 19, 10, 9, 7, 7, 5, 1, 10]).ljust(256, b"\0")  # of a square, plus 10
_SETTLED = 4  # plies


def plans(half: Half) -> Iterator[tuple[int, bytes]]:
    """Yield the ply and the squares before each move that shows a plan: a pawn's advance or a minor piece's manoeuvre.

    Material is level before it and stays so, which rules out most forced moves and blunders without an engine.
    """
    codes, colour = half
    boards = replay(codes[: 2 * LAST_MOVE + _SETTLED])
    for ply in range(2 * FIRST_MOVE - 2 + colour, len(boards) - _SETTLED - 1, 2):
        board, source, target = boards[ply], codes[ply] & 63, codes[ply] >> 6 & 63
        piece, (start, end) = board[source] - BLACK * colour, (square // 8 ^ 7 * colour for square in (source, target))
        advance = piece == PAWN and end >= 3 and (source - target) % 8 == 0
        manoeuvre = piece in (chess.KNIGHT, chess.BISHOP) and start > 0 and not board[target]
        if (advance or manoeuvre) and _is_level(board) and _is_level(boards[ply + _SETTLED + 1]):
            yield ply, board


def _is_level(board: bytes) -> bool:
    return sum(board.translate(_WORTH)) == 10 * len(board)


class PlayerPositions:
    def __init__(self, sides: Sequence[Side]) -> None:
        self._found, squares, moves = [], bytearray(), []
        for side, half in zip(sides, map(half_of, sides), strict=True):
            for ply, board in plans(half):
                self._found.append((side, ply))
                squares += board
                moves.append(half[0][ply] << 4 | board[half[0][ply] & 63])
        self._squares, self._moves = np.frombuffer(squares, np.uint8).reshape(-1, 64), np.array(moves, int)

    def like(self, master: str, books: Books) -> LikePositions | None:
        """Return the closest pair, preferring later positions, or None if no pair is close."""
        samples = books.of(master, books.samples)
        pieces = samples["squares"][np.arange(len(samples)), samples["move"] & 63]
        own, theirs = np.nonzero(self._moves[:, None] == (samples["move"].astype(int) << 4 | pieces))
        one, other = self._squares[own], samples["squares"][theirs]
        distances = ((one != other) * (1 + ((one % BLACK == PAWN) | (other % BLACK == PAWN)))).sum(1)
        for at in np.argsort(distances - 0.4 * samples["ply"][theirs], kind="stable"):
            if not 0 < distances[at] <= MAX_DISTANCE:
                continue
            (side, ply), sample = self._found[own[at]], samples[theirs[at]]
            move = chess.Move.from_uci(UCI[sample["move"]])
            boards = board_of(one[at], ply), board_of(other[at], int(sample["ply"]))
            if all(_is_free_choice(board, move) for board in boards):
                game, opponent = side.game, books.names[sample["opponent"]] if sample["opponent"] >= 0 else UNKNOWN
                return LikePositions(
                    player=_moment(boards[0], move, game.players[1 - side.colour].name, game.date, game.url),
                    master=_moment(boards[1], move, opponent, str(sample["year"] or "")),
                )
        return None


def _is_free_choice(board: chess.Board, move: chess.Move) -> bool:
    """Return whether the move is neither out of check nor a piece's flight from a pawn or from being lost."""
    attackers = board.attackers_mask(not board.turn, move.from_square)
    loose = attackers and not board.is_attacked_by(board.turn, move.from_square)
    kicked = attackers & board.pawns and board.piece_type_at(move.from_square) != chess.PAWN
    return not (board.is_check() or loose or kicked)


def _moment(board: chess.Board, move: chess.Move, opponent: str, date: str, url: str = "") -> ChosenMove:
    san = board.san(move)
    return ChosenMove(fen=board.fen(), uci=move.uci(), san=san, ply=board.ply(), opponent=opponent, date=date, url=url)
