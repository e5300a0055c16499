"""Recognises the positions of running games, by where the pieces stand and not by the order of the moves."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice

import chess
import numpy as np

from games.scheduling import with_checkpoints

MOVES_AHEAD = 3  # for each side: Lichess withholds three plies, so this reaches three beyond the live position
OPENING_PLIES = 10  # up to here a position counts as a common opening
OWN_OPENING_PLIES = 6  # the same, for what follows from one of the viewer's own games

Moves = tuple[str, ...]


class OffLimits:
    """The positions that a viewer gets no odds for.

    `others` and `own` are the known moves of running games. Off limits is whatever may follow from one within a few
    plies, and every position that an own game has been through. Common openings are not. `set_ups` are the FENs of own
    games that did not begin from the usual position.
    """

    def __init__(
        self, others: Iterable[Moves] = (), own: Iterable[Moves] = (), *, set_ups: Iterable[str] = (), past: bool = True
    ) -> None:
        own = list(own)
        # An own game may have moved on since Lichess was last asked, and is worth a wider margin.
        self._latest = [(_board_after(moves), MOVES_AHEAD + 1, OWN_OPENING_PLIES) for moves in own]
        self._latest += [(chess.Board(fen), MOVES_AHEAD + 1, OWN_OPENING_PLIES) for fen in set_ups]
        self._latest += [(_board_after(it), MOVES_AHEAD, OPENING_PLIES) for it in others if len(it) >= OPENING_PLIES]
        self._occupied = np.array([board.occupied for board, *_ in self._latest], np.uint64)
        self._past = frozenset[tuple[int, ...]]().union(*map(_placements, own if past else ()))

    def touches(self, moves: Sequence[str], first: int = 0) -> bool:
        """Return whether any position of this legal line, from ply `first` on, is off limits."""
        if not self._latest:
            return False
        return any(map(self.covers, islice(_boards(moves), max(first, OWN_OPENING_PLIES + 1), None)))

    def covers(self, board: chess.Board) -> bool:
        """Return whether this position is off limits."""
        # A move fills one empty square at most, and castling two. That rules out nearly every game at once.
        filled = np.bitwise_count(np.uint64(board.occupied) & ~self._occupied)
        near = (self._latest[index] for index in np.flatnonzero(filled <= 2 * (MOVES_AHEAD + 2)))
        return _placement(board) in self._past or any(
            board.ply() > opening and may_follow(latest, board, moves) for latest, moves, opening in near
        )


def may_follow(start: chess.Board, end: chess.Board, moves: int) -> bool:
    """Return whether `end` might arise from `start` within that many moves by each side.

    It counts moves as on an empty board, so it may wrongly say yes, but never wrongly no.
    """
    for colour in chess.COLORS:
        before, after = start.occupied_co[colour], end.occupied_co[colour]
        if not 0 <= before.bit_count() - after.bit_count() <= moves or (after & ~before).bit_count() > moves + 1:
            return False
    return all(_moves_needed(start, end, colour) <= moves for colour in chess.COLORS)


def _moves_needed(start: chess.Board, end: chess.Board, colour: chess.Color) -> float:
    """Return a lower bound: each piece on a new square has come from the nearest square that its kind has left."""

    def squares(one: chess.Board, other: chess.Board, kind: chess.PieceType) -> list[chess.Square]:
        """Where `one` has such a piece and `other` has not, as seen from White's side."""
        mask = one.pieces_mask(kind, colour) & ~other.pieces_mask(kind, colour)
        return list(chess.scan_forward(mask if colour else chess.flip_vertical(mask)))

    promotions = [7 - chess.square_rank(it) - (it < chess.A3) for it in squares(start, end, chess.PAWN)]
    needed = 0.0
    for kind in chess.PIECE_TYPES:
        sources = squares(start, end, kind)
        promoted = math.inf if kind in (chess.PAWN, chess.KING) else min(promotions, default=math.inf)
        for target in squares(end, start, kind):
            needed += min([promoted, *(_distances(kind, source).get(target, math.inf) for source in sources)])
            if kind == chess.KING and start.has_castling_rights(colour) and target % 8 not in (3, 4, 5):
                needed -= 2  # castling is two steps of the king and a move of the rook
    return needed


@cache
def _distances(kind: chess.PieceType, source: chess.Square) -> dict[chess.Square, int]:
    """Return how many moves a white piece needs to each square that it can reach on an empty board."""
    distances, queue = {source: 0}, [source]
    for square in queue:
        board = chess.Board.empty()
        board.set_piece_at(square, chess.Piece(kind, chess.WHITE))
        for target in {*board.attacks(square), *(move.to_square for move in board.pseudo_legal_moves)}:
            if target not in distances:
                distances[target] = distances[square] + 1
                queue.append(target)
    return distances


def _boards(moves: Sequence[str]) -> Iterator[chess.Board]:
    """Yield one board, which is changed in place, at the start and after each move."""
    yield (board := chess.Board())
    for move in with_checkpoints(moves):
        board.push(chess.Move.from_uci(move))
        yield board


@lru_cache(4096)
def _board_after(moves: Moves) -> chess.Board:
    *_, board = _boards(moves)
    return board.copy(stack=False)


@lru_cache(1024)
def _placements(moves: Moves) -> frozenset[tuple[int, ...]]:
    return frozenset(map(_placement, islice(_boards(moves), OPENING_PLIES + 1, None)))


def _placement(board: chess.Board) -> tuple[int, ...]:
    return *board.occupied_co, board.pawns, board.knights, board.bishops, board.rooks, board.queens
