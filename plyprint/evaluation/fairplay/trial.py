"""Puts test players through the review's own steps, with their own moves or with engine moves planted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fairplay.analysis import SCREEN
from fairplay.stats import identity
from fairplay.stats.judge import Judge, has_enough_data
from fairplay.stats.norms import TestStatistic, game_sets
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import Test
from games.game import Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

SET = 9  # games, as in a typical event


@dataclass(eq=False)
class Subject:
    sides: Sequence[Side]
    analysed: int  # how many of the games go to the engine
    judge: Judge
    predictor: "Predictor"

    @cached_property
    def positions(self) -> PositionSet:
        return self.judge.screened(self.sides[: self.analysed], self.predictor)[0]

    @cached_property
    def outcomes(self) -> list[dict[Test, TestStatistic]]:
        """Return the screening results of each set of SET games."""
        return [self.judge.run_tests(positions, SCREEN).outcomes for positions in self.sets(SET)]

    @cached_property
    def rating(self) -> float:
        return float(np.mean([side.player.rating or 0 for side in self.sides[: self.analysed]]))

    @cached_property
    def speed(self) -> str | None:
        return Counter(side.game.speed for side in self.sides).most_common(1)[0][0]

    @cached_property
    def styles(self) -> identity.Styles:
        return identity.styles_of(self.sides, self.predictor)

    @cached_property
    def comparable(self) -> list[int]:
        """Return the indices of the games that the same-player test would use, oldest first."""
        found = [n for n, side in enumerate(self.sides) if side.game.speed == self.speed and identity.usable([side])]
        return sorted(found, key=lambda number: self.sides[number].game.date)

    def sets(self, size: int) -> list[PositionSet]:
        """Split the positions into disjoint sets of `size` games, leaving out those with too little data."""
        return list(filter(has_enough_data, map(self.positions.where, game_sets(self.positions, size))))

    def same_player(self, event: Sequence[int], earlier: Sequence[int], account: "Subject") -> float | None:
        """Return the z-score of this player's `event` games against the `earlier` games of `account`."""
        now, then = list(event)[-identity.MAX_EVENT :], list(earlier)[-identity.MAX_EARLIER :]
        found = identity.contrast(self.styles.take(now), account.styles.take(then))
        return self.judge.params.identity.z(found) if found and self.judge.params.identity else None

    def triggers(self, positions: PositionSet) -> list[str]:
        """Return the tests that a whole review would trigger, with the player's other games as history."""
        event = [number for number in self.comparable if positions.game[0] <= number <= positions.game[-1]]
        same = self.same_player(event, [number for number in self.comparable if number not in event], self)
        return list(self.judge.triggers(self.judge.evidence(positions), same))


def planted(positions: PositionSet, moves: Sequence[str], share: float, rng: np.random.Generator) -> PositionSet:
    """Replace each move by the engine's with probability `share`. Later positions stay as they were."""
    own = positions.move[positions.chosen].astype(str)
    return positions.playing(np.where(rng.random(len(positions)) < share, moves, own).tolist())
