"""What the reader refuses, and how it says so."""

from dataclasses import dataclass
from typing import NamedTuple

from games.game import Game

MB = 1_000_000


class ReadError(ValueError):
    """The file as a whole cannot be read."""


class BadGame(ValueError):
    """One game cannot be used; the others can."""


class Skipped(NamedTuple):
    number: int  # in the file, from 1
    reason: str

    def __str__(self) -> str:
        return f"game {self.number}: {self.reason}"


class RawGame(NamedTuple):
    """A game whose moves are well-formed, but not yet checked against the board."""

    number: int
    game: Game  # headers and clocks, no moves
    san: list[str]  # the main line, without + # ! ?; castling is O-O or O-O-O


@dataclass(frozen=True)
class Limits:
    """Sizes are of the text, after decompression. None is no limit."""

    max_bytes: int | None = None
    max_games: int | None = None
    max_game_chars: int = 2 * MB  # also bounds the text between two games
    max_depth: int = 100  # variations within variations
    max_ratio: int = 200  # real games compress about tenfold
    ratio_after: int = 32 * MB  # smaller files may compress as well as they like


FILE_LIMITS = Limits()
UPLOAD_LIMITS = Limits(max_bytes=20 * MB, max_games=5000, max_game_chars=MB // 2)
