"""Names openings by position, so that transpositions agree.

The names and ECO codes are those of lichess-org/chess-openings, which is in the public domain (CC0).
"""

import gzip
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import chess

TABLE = Path(__file__).with_name("eco.tsv.gz")  # EPD, code and name; a position on the way to a name has neither
MAX_GAP = 10  # plies outside the table, after which a game is taken not to transpose back into it


class Opening(NamedTuple):
    eco: str
    name: str  # such as "Sicilian Defense: Najdorf Variation, English Attack"
    plies: int  # after which the game stood in the named position

    @property
    def family(self) -> str:
        """The first part of the name, such as "Sicilian Defense"."""
        return self.name.split(":")[0].split(",")[0]

    @property
    def variation(self) -> str:
        """The name without its subvariations, such as "Sicilian Defense: Najdorf Variation"."""
        family, _, rest = self.name.partition(": ")
        return f"{family}: {rest.split(',')[0]}" if rest else self.family


def opening_of(moves: Iterable[str]) -> Opening | None:
    """Return the last named position that these UCI moves pass through, or None if there are no moves."""
    return last_named(positions(moves))


def last_named(epds: Iterable[str]) -> Opening | None:
    """Return the last of a game's `positions` that has a name."""
    found = None
    for plies, epd in enumerate(epds):
        eco, name = _table().get(epd, ("", ""))
        if name:
            found = Opening(eco, name, plies)
        elif plies - (found.plies if found else 0) > MAX_GAP and not in_table(epd):
            break
    return found


def positions(moves: Iterable[str]) -> Iterator[str]:
    """Yield the EPD of the starting position, and of the one after each of these legal UCI moves."""
    board = chess.Board()
    yield board.epd()
    for move in moves:
        board.push(chess.Move.from_uci(move))
        yield board.epd()


def in_table(epd: str) -> bool:
    """Return whether a position has a name, or lies on the table's way to one."""
    return epd in _table()


@cache
def _table() -> dict[str, tuple[str, str]]:
    rows = (line.split("\t") for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines())
    return {epd: (eco, name) for epd, eco, name in rows}
