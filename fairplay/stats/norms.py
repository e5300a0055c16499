"""From a test's scores to a z-score that is standard normal among real, honest players."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtri_exp

from fairplay.stats.context import FEATURES
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import TurnScores
from fairplay.stats.segments import Floats, Mask

SET_SIZES = (3, 6, 12)
# Some ratings are far off, so players' own biases have long tails: one player in twenty has 2.5 times the spread of
# the rest. Together they have the variance that was fitted. The more games there are, the more this matters.
_SHARES, _WIDTHS = np.array([0.95, 0.05]), np.array([0.89, 2.225])


class TestStatistic(NamedTuple):
    z: float
    turns: int
    observed: float  # the mean over those turns
    expected: float


class Norm(BaseModel, frozen=True):
    """How real players differ from independent draws at their nominal rating."""

    bias: list[float] = [0] * len(FEATURES)  # of a turn's score, in standard deviations, by context
    dependence: float = 1.2  # multiplies the variance: a plan lasts several moves
    personal: float = 0.05  # the deviation of a player's own bias, which more games never average away

    def judge(self, scored: TurnScores, context: Floats) -> TestStatistic | None:
        if not (turns := int((scored.variance > 0).sum())):
            return None
        excess, variance, spread = self._sums(scored, context)
        third_moment = self.dependence**2 * scored.third_moment.sum()
        deviations = np.sqrt(self.dependence * variance + (_WIDTHS * self.personal * spread) ** 2)
        z = _mixed(np.array([_unskewed(excess / each, third_moment / each**3) for each in deviations]))
        counted = len(context) if scored.observed[scored.variance == 0].any() else turns  # forced moves stay
        return TestStatistic(z, counted, scored.observed.sum() / counted, (scored.observed.sum() - excess) / counted)

    def _sums(self, scored: TurnScores, context: Floats) -> tuple[float, float, float]:
        deviation = np.sqrt(scored.variance)
        excess = scored.observed - scored.expected - deviation * (context @ self.bias)
        return excess.sum(), scored.variance.sum(), deviation.sum()


def _mixed(scores: Floats) -> float:
    """The one z with the same tail as these, which are for each of _SHARES of the players."""
    side = 1 if scores[0] > 0 else -1
    return float(-side * ndtri_exp(np.logaddexp.reduce(np.log(_SHARES) + log_ndtr(-side * scores))))


def _unskewed(z: float, skewness: float) -> float:
    """Wilson and Hilferty's cube root. Without it, two lucky finds in a few games would look like much.

    The short tail is left as it is: the root would stretch it without bound.
    """
    skewness = min(max(skewness, -1), 1)
    if skewness * z <= 1e-9:
        return z + skewness / 6
    return float(6 / skewness * (np.cbrt(1 + skewness * z / 2) - 1) + skewness / 6)


def game_sets(table: PositionSet, size: int) -> Iterator[Mask]:
    """The turns of each run of that many games."""
    for number in range((int(table.game.max(initial=-1)) + 1) // size):
        yield table.game // size == number


def fit_norm(players: Sequence[tuple[PositionSet, TurnScores]], prior: Norm) -> Norm:
    """Where the players are too few to tell, the result stays near the prior."""
    players = [(table, scored) for table, scored in players if scored.variance.any()]
    if not players:
        return prior
    norm = prior
    for _ in range(2):
        norm = _fit_spread(players, _fit_bias(players, norm, prior), prior)
    return norm


def _fit_bias(players: Sequence[tuple[PositionSet, TurnScores]], norm: Norm, prior: Norm) -> Norm:
    """Weighted least squares with a row for each player, whose turns are not independent."""
    rows, targets = [], []
    for table, scored in players:
        excess, variance, spread = prior._sums(scored, table.context)
        noise = np.sqrt(norm.dependence * variance + (norm.personal * spread) ** 2)
        rows.append(np.sqrt(scored.variance) @ table.context / noise)
        targets.append(excess / noise)
    design = np.array(rows)
    change = np.linalg.solve(design.T @ design + np.eye(len(FEATURES)) / 0.1**2, design.T @ targets)
    return norm.model_copy(update={"bias": (prior.bias + change).tolist()})


def _fit_spread(players: Sequence[tuple[PositionSet, TurnScores]], norm: Norm, prior: Norm) -> Norm:
    sums = [
        norm._sums(scored.where(turns), table.context[turns])
        for table, scored in players
        for turns in [*(turns for size in SET_SIZES[:-1] for turns in game_sets(table, size)), table.game >= 0]
        if scored.variance[turns].any()
    ]
    excess, variance, spread = np.array(sums).T
    start = np.log([prior.dependence, prior.personal])

    def cost(logs: Floats) -> float:
        total = np.exp(logs[0]) * variance + (np.exp(logs[1]) * spread) ** 2
        each_turn_once = (np.log(total) + excess**2 / total).sum() / 2 / len(SET_SIZES)
        return float(each_turn_once + ((logs - start) ** 2).sum() / 2 / 0.4**2)

    dependence, personal = np.exp(minimize(cost, start).x)
    return norm.model_copy(update={"dependence": float(dependence), "personal": float(personal)})
