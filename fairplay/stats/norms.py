"""Turns a test's per-move scores into a z-score that is standard normal among honest players."""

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
    """The corrections for how real players differ from independent draws at their nominal rating."""

    bias: list[float] = [0] * len(FEATURES)  # of a turn's score, in standard deviations, by context
    dependence: float = 1.2  # multiplies the variance: a plan lasts several moves
    personal: float = 0.05  # the deviation of a player's own bias, which more games never average away

    def judge(self, scored: TurnScores, context: Floats) -> TestStatistic | None:
        """Return the z-score of these turns, or None if the test uses none of them."""
        if not (turns := int((scored.variance > 0).sum())):
            return None
        excess, variance, spread = self._sums(scored, context)
        third_moment = self.dependence**2 * scored.third_moment.sum()
        deviations = np.sqrt(self.dependence * variance + (_WIDTHS * self.personal * spread) ** 2)
        z = _mixture_z(np.array([_wilson_hilferty(excess / each, third_moment / each**3) for each in deviations]))
        counted = len(context) if scored.observed[scored.variance == 0].any() else turns  # forced moves stay
        return TestStatistic(z, counted, scored.observed.sum() / counted, (scored.observed.sum() - excess) / counted)

    def _sums(self, scored: TurnScores, context: Floats) -> tuple[float, float, float]:
        deviation = np.sqrt(scored.variance)
        excess = scored.observed - scored.expected - deviation * (context @ self.bias)
        return excess.sum(), scored.variance.sum(), deviation.sum()


def _mixture_z(scores: Floats) -> float:
    """Return the z whose normal tail equals that of the mixture, given a z for each component of _SHARES."""
    side = 1 if scores[0] > 0 else -1
    return float(-side * ndtri_exp(np.logaddexp.reduce(np.log(_SHARES) + log_ndtr(-side * scores))))


def _wilson_hilferty(z: float, skewness: float) -> float:
    """Correct z for skewness with a cube root, or two lucky finds in a few games would score high.

    The short tail is only shifted, since the root would stretch it without bound.
    """
    skewness = min(max(skewness, -1), 1)
    if skewness * z <= 1e-9:
        return z + skewness / 6
    return float(6 / skewness * (np.cbrt(1 + skewness * z / 2) - 1) + skewness / 6)


def game_sets(positions: PositionSet, size: int, games: int = 0) -> Iterator[Mask]:
    """Yield a mask over the positions for each disjoint run of `size` games, of `games` or of those that it has."""
    for number in range((games or int(positions.game.max(initial=-1)) + 1) // size):
        yield positions.game // size == number


def fit_norm(players: Sequence[tuple[PositionSet, TurnScores]], prior: Norm) -> Norm:
    """Fit the bias and the spread on honest players, shrinking both towards `prior`."""
    players = [(positions, scored) for positions, scored in players if scored.variance.any()]
    if not players:
        return prior
    norm = prior
    for _ in range(2):
        norm = _fit_spread(players, _fit_bias(players, norm, prior), prior)
    return norm


def _fit_bias(players: Sequence[tuple[PositionSet, TurnScores]], norm: Norm, prior: Norm) -> Norm:
    """Fit the bias by weighted least squares, with a row for each player, whose turns are not independent."""
    rows, targets = [], []
    for positions, scored in players:
        excess, variance, spread = prior._sums(scored, positions.context)
        noise = np.sqrt(norm.dependence * variance + (norm.personal * spread) ** 2)
        rows.append(np.sqrt(scored.variance) @ positions.context / noise)
        targets.append(excess / noise)
    design = np.array(rows)
    change = np.linalg.solve(design.T @ design + np.eye(len(FEATURES)) / 0.1**2, design.T @ targets)
    return norm.model_copy(update={"bias": (prior.bias + change).tolist()})


def _fit_spread(players: Sequence[tuple[PositionSet, TurnScores]], norm: Norm, prior: Norm) -> Norm:
    sums = [
        norm._sums(scored.where(turns), positions.context[turns])
        for positions, scored in players
        for turns in [*(turns for size in SET_SIZES[:-1] for turns in game_sets(positions, size)), positions.game >= 0]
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
