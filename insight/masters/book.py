"""The masters' opening books and sample positions. They need no network, so new weights leave them as they are."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import chess
import numpy as np

from games.errors import UserError
from insight.masters.boards import position_key, squares_of
from models import location
from models.features.game_arrays import Array
from models.features.move_codes import UCI

FILE = "books.npz"
FORMAT = 1
BOOK_MOVES = 14

ENTRY = np.dtype([("master", "u2"), ("position", "u4"), ("move", "u2"), ("games", "u2"), ("visits", "u2")])
# `opponent` indexes the names, and -1 is unknown.
SAMPLE = np.dtype(
    [("master", "u2"), ("squares", "u1", 64), ("move", "u2"), ("ply", "u1"), ("year", "u2"), ("opponent", "i2")]
)


class Books(NamedTuple):
    names: list[str]
    entries: Array  # an ENTRY for each move that a master played at least twice, sorted by master
    samples: Array  # SAMPLE records from the famous masters' middlegames, sorted by master

    @staticmethod
    def load(folder: Path | None = None) -> "Books":
        return _load(folder or location.weights_folder())

    def save(self, folder: Path) -> None:
        # A column at a time, as that compresses far better.
        columns: dict[str, Any] = {f"entries.{field}": self.entries[field] for field in ENTRY.names or ()}
        columns |= {f"samples.{field}": self.samples[field].T for field in SAMPLE.names or ()}
        np.savez_compressed(folder / FILE, format=FORMAT, names=self.names, **columns)
        _load.cache_clear()

    def of(self, master: str, table: Array) -> Array:
        index = self.names.index(master)
        rows: Array = table[slice(*table["master"].searchsorted([index, index + 1]))]
        return rows

    def at(self, master: str, board: chess.Board) -> Array:
        """Return the entries of a master's book for this position."""
        entries = self.of(master, self.entries)
        here: Array = entries[entries["position"] == position_key(squares_of(board), board.turn == chess.BLACK)]
        early = board.fullmove_number <= BOOK_MOVES
        return here[[early and board.is_legal(chess.Move.from_uci(UCI[move])) for move in here["move"].tolist()]]


def book_moves(master: str, board: chess.Board, folder: Path | None = None) -> dict[str, float]:
    """Return the share of each move in the master's book, or nothing once out of it. `master` is a gallery name."""
    entries = Books.load(folder).at(master, board)
    return {UCI[entry["move"]]: float(entry["games"] / entries["games"].sum()) for entry in entries}


def follow_book(master: str, moves: Sequence[str], probs: Mapping[str, float]) -> dict[str, float]:
    """Return the master's odds after these moves: their games that the book has, and `probs` for the rest and one."""
    board = chess.Board()
    for move in moves[: 2 * BOOK_MOVES]:
        board.push_uci(move)
    entries = Books.load().at(master, board)
    games, visits = (
        {UCI[entry["move"]]: int(entry["games"]) for entry in entries},
        int(entries["visits"].max(initial=0)),
    )
    rest = visits + 1 - sum(games.values())
    return {move: (games.get(move, 0) + rest * p) / (visits + 1) for move, p in probs.items()}


@cache
def _load(folder: Path) -> Books:
    with np.load(location.weights_file(folder, FILE)) as file:
        if file["format"] != FORMAT:
            raise UserError(f"{folder / FILE} was made by another release; run `plyprint rebuild`")
        entries, samples = (
            np.rec.fromarrays([file[f"{name}.{field}"].T for field in kind.names or ()], kind).view(np.ndarray)
            for name, kind in (("entries", ENTRY), ("samples", SAMPLE))
        )
        return Books(file["names"].tolist(), entries, samples)
