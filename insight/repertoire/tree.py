"""One player's games with one colour, indexed by the positions of their openings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import chess

from games.eco import positions
from games.game import Side
from insight.schema.repertoire import Results, Variation

PLIES = 30


class Path(NamedTuple):
    """The opening of one game."""

    side: Side
    number: int  # its place among all of the player's games
    epds: list[str]  # from the starting position on

    @property
    def moves(self) -> tuple[str, ...]:
        return self.side.game.moves[:PLIES]


class OpeningTree:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = list(paths)
        self._visits: dict[str, list[tuple[Path, int]]] = defaultdict(list)
        for path in self.paths:
            for epd in dict.fromkeys(path.epds):  # a repeated position counts once
                self._visits[epd].append((path, path.epds.index(epd)))

    @classmethod
    def of(cls, sides: Sequence[Side], colour: int) -> "OpeningTree":
        """Return the tree of those sides that have this colour."""
        theirs = ((number, side) for number, side in enumerate(sides) if side.colour == colour and side.plies)
        return cls(Path(side, number, list(positions(side.game.moves[:PLIES]))) for number, side in theirs)

    def through(self, epd: str) -> list[Path]:
        """Return the games that reached this position."""
        return [path for path, _ in self._visits.get(epd, ())]

    def moves_at(self, epd: str) -> Counter[str]:
        """Return the UCI moves that were played in this position, with their numbers of games."""
        return Counter(path.moves[ply] for path, ply in self._visits.get(epd, ()) if ply < len(path.moves))


def results(paths: Sequence[Path]) -> Results:
    def count(as_white: str, as_black: str) -> int:
        return sum(path.side.game.result == (as_white, as_black)[path.side.colour] for path in paths)

    wins, losses = count("1-0", "0-1"), count("0-1", "1-0")
    return Results(games=len(paths), wins=wins, draws=count("1/2-1/2", "1/2-1/2"), losses=losses)


def variation(moves: Sequence[str]) -> Variation:
    board = chess.Board()
    san = [board.san_and_push(chess.Move.from_uci(move)) for move in moves]
    return Variation(san=san, uci=list(moves), fen=board.fen())
