"""The reader's limits and errors, and the items that it yields."""

from dataclasses import dataclass
from typing import NamedTuple

from games.errors import UserError
from games.game import Game

MB = 1_000_000


class ReadError(UserError):
    """The file as a whole cannot be read."""


class BadGame(UserError):
    """One game cannot be used; the others can."""


class Skipped(NamedTuple):
    """A game that was left out, and why."""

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
    max_members: int = 10_000  # files in a zip archive

    def check_size(self, unpacked: int, packed: int) -> None:
        """Raise ReadError if that many bytes of text, from that many of the file, are past the limits."""
        if self.max_bytes is not None and unpacked > self.max_bytes:
            raise ReadError(f"the file holds more than {self.max_bytes / MB:g} MB of text, which is the limit")
        if unpacked > max(self.ratio_after, self.max_ratio * packed):
            raise ReadError(
                f"the file unpacks to more than {self.max_ratio} times its size, which is the limit;"
                " if it really holds games, unpack it first"
            )

    def too_long(self, number: int) -> ReadError:
        """Return the error for a game that is past `max_game_chars`."""
        return ReadError(
            f"game {number}, with the text around it, is over {self.max_game_chars:,} characters, which is the limit"
        )


FILE_LIMITS = Limits()
UPLOAD_LIMITS = Limits(max_bytes=20 * MB, max_games=5000, max_game_chars=MB // 2, ratio_after=MB)
