"""Test players, honest and with engine moves planted, put through the review's own steps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fairplay.stats import identity
from fairplay.stats.judge import Judge, enough
from fairplay.stats.norms import game_sets
from fairplay.stats.positions import PositionSet
from games.game import Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor


@dataclass
class Subject:
    sides: Sequence[Side]
    analysed: int  # how many of the games go to the engine
    judge: Judge
    predictor: "Predictor"

    @cached_property
    def table(self) -> PositionSet:
        return self.judge.screened(self.sides[: self.analysed], self.predictor)[0]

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
        """The games that the same-player test would use, oldest first."""
        found = [n for n, side in enumerate(self.sides) if side.game.speed == self.speed and identity.usable([side])]
        return sorted(found, key=lambda number: self.sides[number].game.date)

    def sets(self, size: int) -> list[PositionSet]:
        """Sets of that many games with no game in common, but for those with too little data."""
        return [table for turns in game_sets(self.table, size) if enough(table := self.table.where(turns))]

    def same_player(self, event: Sequence[int], earlier: Sequence[int], account: "Subject") -> float | None:
        """The z of these games of this player against those games of the account's owner."""
        now, then = list(event)[-identity.MAX_EVENT :], list(earlier)[-identity.MAX_EARLIER :]
        found = identity.contrast(self.styles.take(now), account.styles.take(then))
        return self.judge.fitted.identity.z(found) if found and self.judge.fitted.identity else None

    def triggers(self, table: PositionSet) -> list[str]:
        """Of a whole review, with the player's other games for a history."""
        event = [number for number in self.comparable if table.game[0] <= number <= table.game[-1]]
        same = self.same_player(event, [number for number in self.comparable if number not in event], self)
        return list(self.judge.triggers(self.judge.verdict(table), same))


def planted(table: PositionSet, moves: Sequence[str], share: float, chance: np.random.Generator) -> PositionSet:
    """Each turn's move becomes the engine's with that probability. The game goes on as it really did."""
    own = table.move[table.chosen].astype(str)
    return table.playing(np.where(chance.random(len(table)) < share, moves, own).tolist())
