"""The analysed positions of a player, as flat arrays with the engine's value and the human odds of each move."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairplay.stats import regan
from fairplay.stats.segments import Floats, Ints, Mask, Segments


@dataclass(frozen=True)
class PositionSet:
    # For each turn, in the order of play:
    game: Ints  # index into the player's games
    ply: Ints
    position: NDArray[np.object_]  # EPD
    played: Ints  # the rank of the move played
    seconds: Floats  # think time; NaN without clocks
    context: Floats  # [turns, context.FEATURES]
    sizes: Ints  # the number of legal moves
    # For each legal move, best first:
    move: NDArray[np.bytes_]
    pawns: Floats  # the engine's value, for the mover
    shallow: Floats  # the loss at a shallower search
    human: Floats  # the probability that a player of this rating plays it
    slope: Floats  # what context.UNIT more rating points add to its logit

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

    def ranked(self) -> "PositionSet":
        """Return the set with each position's moves sorted by `pawns`."""
        order = np.lexsort((-self.pawns, self.segments.spread(np.arange(len(self)))))
        played = np.argsort(order)[self.chosen] - self.segments.starts
        return replace(self, played=played, **{name: getattr(self, name)[order] for name in _PER_MOVE})

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


_PER_MOVE = ("move", "pawns", "shallow", "human", "slope")


def concatenate(position_sets: Iterable[PositionSet]) -> PositionSet:
    columns = [each._columns() for each in position_sets]
    return PositionSet(**{name: np.concatenate([each[name] for each in columns]) for name in columns[0]})
