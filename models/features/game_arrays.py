"""Games as flat arrays, the form in which all inference and training code takes them.

`games` and `plies` are parallel index arrays. Plies count from 0, White is colour 0, and a side (one player in one
game) is numbered `2 * game + colour`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from games.errors import UserError
from games.game import BareGame, Game
from models.features import rules

Array = NDArray[Any]
LogProbs = Callable[[Array, Array], Array]  # (games, plies) to the baseline log-probability of each move played

NO_CLOCK = 65535
SITES = ("unknown", "lichess", "chess.com", "otb")
# Pairs are White's and Black's; NaN is unknown. `player` indexes `GameArrays.names`, and -1 is nobody.
INFO = np.dtype(
    [
        ("player", "i4", 2),
        ("rating", "f4", 2),
        ("base", "f4", 2),
        ("increment", "f4", 2),
        ("site", "u1"),
        ("month", "i4"),
    ]
)


class IllegalGame(UserError):
    def __init__(self, game: Game | BareGame, ply: int) -> None:
        super().__init__(f"move {ply // 2 + 1} of game {game.id or '?'} is illegal: {game.moves[ply]}")


@dataclass(frozen=True)
class GameArrays:
    moves: Array  # move codes, one game after another
    clocks: Array  # whole seconds, so that a stream and an export of one game agree
    starts: Array  # where each game begins in `moves` and `clocks`, and where the last one ends
    info: Array  # an INFO record for each game
    names: Sequence[str] = ()
    board: Array = field(default_factory=rules.START.copy)  # where every game starts

    @classmethod
    def of(cls, games: Sequence[Game], fen: str | None = None) -> "GameArrays":
        clocks = whole_seconds(list(chain.from_iterable(clocks_of(game, len(game.moves)) for game in games)))
        info = np.array([info_of(game) for game in games], INFO)
        return replace(cls.of_moves(games), clocks=clocks, info=info, board=_board(fen) if fen else rules.START)

    @classmethod
    def of_moves(cls, games: Sequence[Game | BareGame]) -> "GameArrays":
        """Convert the moves alone, which is quicker. The clocks and `info` say nothing."""
        starts = np.cumsum([0, *(len(game.moves) for game in games)])
        text, moves = " ".join([" ".join(game.moves) for game in games if game.moves]), np.empty(starts[-1], np.uint16)
        if not rules.moves_from_uci(np.frombuffer(f"{text} ".encode(), np.uint8), moves):
            raise ValueError("a move is not in UCI notation")
        return cls(moves, np.full_like(moves, NO_CLOCK), starts, np.zeros(len(games), INFO), board=rules.START)

    def __len__(self) -> int:
        return len(self.info)

    def plies(self, games: Array) -> Array:
        lengths: Array = self.starts[games + 1] - self.starts[games]
        return lengths

    def played(self, games: Array, plies: Array) -> Array:
        moves: Array = self.moves[self.starts[games] + plies]
        return moves

    def moves_made(self, games: Array, colours: Array) -> Array:
        counts: Array = (self.plies(games) + 1 - colours) // 2
        return counts

    def first_illegal(self, trusted: Array | None = None) -> Array:
        """Return the ply of each game's first illegal move, or -1. Compiled code assumes legal moves."""
        trusted = np.zeros(len(self), np.int64) if trusted is None else trusted
        return rules.first_illegal(self.board, self.moves, self.starts, trusted)

    def mover(self, plies: Array) -> Array:
        colours: Array = (plies + self.board[rules.TURN]) % 2
        return colours

    def piece_planes(self, games: Array, plies: Array) -> Array:
        """Return the boards before these moves as booleans [n, 12, rank, file]: White's PNBRQK, then Black's."""
        boards = rules.boards_at(self.board, self.moves, self.starts[games], plies)
        return np.reshape(boards[:, None] == np.arange(1, 13, dtype=np.int8)[:, None], (-1, 12, 8, 8))

    def clock(self, games: Array, plies: Array) -> Array:
        """Return the seconds that the mover had before each of these moves, or NaN if unknown."""
        seconds = self.info["base"][games, self.mover(plies)]
        later = plies >= 2
        known = self.clocks[self.starts[games[later]] + plies[later] - 2]
        seconds[later] = np.where(known == NO_CLOCK, np.nan, known)
        return seconds

    def duration(self, games: Array, colours: Array) -> Array:
        """Return the base time plus 40 increments, in seconds."""
        seconds: Array = self.info["base"][games, colours] + 40 * self.info["increment"][games, colours]
        return seconds


@dataclass(frozen=True)
class SideMoves:
    """The moves of a batch of sides, one side after another."""

    sides: Array  # indices into the sides that were asked for
    counts: Array  # moves of each side
    games: Array
    plies: Array

    @classmethod
    def batches(
        cls, arrays: GameArrays, games: Array, colours: Array, skip: int, size: int, until: int | None = None
    ) -> Iterator["SideMoves"]:
        """Yield each side's moves `skip:until` in batches of about `size` moves, leaving out sides that have none."""
        counts = arrays.moves_made(games, colours).clip(0, until) - skip
        sides = np.flatnonzero(counts > 0)
        batch = (np.cumsum(counts[sides]) - counts[sides]) // size
        for chosen in np.split(sides, np.flatnonzero(np.diff(batch)) + 1) if len(sides) else ():
            which, plies = ranges(colours[chosen] + 2 * skip, counts[chosen], 2)
            yield cls(chosen, counts[chosen], games[chosen][which], plies)

    def grid(self) -> tuple[Array, Array]:
        return grid(self.counts)


def grid(counts: Array) -> tuple[Array, Array]:
    """Pad consecutive groups of `counts` rows to [groups, longest]. Return the row indices and a mask of real rows."""
    slots = np.arange(max(1, counts.max()))
    mask = slots < counts[:, None]
    return np.where(mask, (np.cumsum(counts) - counts)[:, None] + slots, 0), mask


def clocks_of(game: Game, plies: int) -> tuple[float | None, ...]:
    return game.clocks[:plies] + (None,) * (plies - len(game.clocks))


def whole_seconds(clocks: Sequence[float | None]) -> Array:
    seconds = np.array(clocks, np.float64)
    return np.where(np.isnan(seconds), NO_CLOCK, seconds.clip(0, NO_CLOCK - 1)).astype(np.uint16)


def info_of(game: Game, players: tuple[int, int] = (-1, -1), month: int = 0) -> tuple[Any, ...]:
    bases, increments = zip(game.time_control(0), game.time_control(1), strict=True)
    ratings = [min(player.rating, 9999) if player.rating and player.rating > 0 else None for player in game.players]
    return players, ratings, bases, increments, SITES.index(game.site), month


def ranges(firsts: Array, counts: Array, step: int = 1) -> tuple[Array, Array]:
    """Concatenate the ranges that begin at `firsts`. Return each element's range number, and the elements."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, firsts[owner] + step * (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner])


def _board(fen: str) -> Array:
    position = chess.Board(fen)
    if not position.is_valid():
        raise UserError(f"not a position of standard chess: {fen}")
    board = np.zeros_like(rules.START)
    for square, piece in position.piece_map().items():
        board[square] = piece.piece_type + 6 * (piece.color == chess.BLACK)
    corners = (chess.H1, chess.A1, chess.H8, chess.A8)
    board[rules.RIGHTS] = sum((position.clean_castling_rights() >> square & 1) << i for i, square in enumerate(corners))
    board[rules.PASSANT], board[rules.TURN] = position.ep_square or 0, position.turn == chess.BLACK
    return board
