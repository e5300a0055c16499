"""The analysed positions of a player, as flat arrays with the engine's value and MoveNet's probability of each move."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairplay.stats import regan
from fairplay.stats.segments import Floats, Ints, Mask, Segments


class JudgedTurn(NamedTuple):
    game: int  # index into the player's games
    ply: int
    position: str  # EPD
    played: str
    seconds: float  # think time; NaN without clocks
    context: Floats
    human: Mapping[str, float]  # MoveNet's probability of each legal move


@dataclass(frozen=True)
class PositionSet:
    # For each turn:
    game: Ints
    ply: Ints
    position: NDArray[np.object_]
    played: Ints  # the rank of the move played
    seconds: Floats
    context: Floats  # [turns, context.FEATURES]
    sizes: Ints  # the number of legal moves
    # For each legal move, best first:
    move: NDArray[np.bytes_]
    pawns: Floats  # the engine's value, for the mover
    human: Floats  # MoveNet's probability

    def __len__(self) -> int:
        return len(self.game)

    @cached_property
    def segments(self) -> Segments:
        return Segments(self.sizes)

    @cached_property
    def loss(self) -> Floats:
        return regan.losses(self.pawns, self.segments, "pawns")

    @property
    def chosen(self) -> Ints:
        """Return the indices of the moves played in the per-move arrays."""
        return self.segments.starts + self.played

    def where(self, keep: Mask) -> "PositionSet":
        per_move = self.segments.spread(keep)
        columns = {name: column[per_move if name in _PER_MOVE else keep] for name, column in self._columns().items()}
        return PositionSet(**columns)

    def playing(self, moves: Sequence[str]) -> "PositionSet":
        """Return the same positions with these UCI moves played instead."""
        found = self.move == self.segments.spread(np.array(moves, "S5"))
        return replace(self, played=self.segments.ranks[found])

    def turns(self) -> list[JudgedTurn]:
        moves = np.split(self.move.astype(str), self.segments.starts[1:])
        human = np.split(self.human, self.segments.starts[1:])
        return [
            JudgedTurn(
                int(self.game[i]),
                int(self.ply[i]),
                self.position[i],
                str(moves[i][self.played[i]]),
                self.seconds[i],
                self.context[i],
                dict(zip(moves[i].tolist(), human[i].tolist(), strict=True)),
            )
            for i in range(len(self))
        ]

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


_PER_MOVE = ("move", "pawns", "human")


def concatenate(position_sets: Iterable[PositionSet]) -> PositionSet:
    columns = [each._columns() for each in position_sets]
    return PositionSet(**{name: np.concatenate([each[name] for each in columns]) for name in columns[0]})
