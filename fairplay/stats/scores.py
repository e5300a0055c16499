"""What each test makes of each turn: the score observed, and its mean and variance for an honest player.

A higher score is always more like an engine.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from fairplay.stats import regan
from fairplay.stats.positions import PositionSet
from fairplay.stats.segments import Floats, Likelihood, Mask

Test = Literal["likelihood", "regan", "move_match", "equal_value", "scaled_loss", "t1", "think_time"]

ASSISTED_SHARE = 0.25  # the test is sharpest at this share of turns, and nearly as sharp far from it
LOSS_WEIGHT = 4  # makes scaled loss weigh about as much as the two matches in Regan's combined score
MIN_TIMED_TURNS = 8  # in one game


class MoveModels(BaseModel, frozen=True):
    form: regan.Form
    scale: regan.Scale
    regan_weights: list[list[float]]  # [context feature][ln s, ln c]
    honest_weights: list[list[float]]  # [context feature][move feature]
    assisted_weights: list[float]  # [move feature]

    def regan_odds(self, table: PositionSet, parameters: Floats | None = None) -> Floats:
        s, c = np.exp(table.context @ self.regan_weights if parameters is None else parameters).T
        return regan.odds(self.form, regan.losses(table.pawns, table.menus, self.scale), table.menus, s, c)

    def honest_odds(self, table: PositionSet) -> Floats:
        """MoveNet's odds, corrected by the engine's values: people see a little that MoveNet does not."""
        taste = table.menus.spread(table.context @ self.honest_weights)
        return table.menus.softmax((move_features(table) * taste).sum(1))

    def assisted_odds(self, table: PositionSet) -> Floats:
        """The odds of each move being the choice of an engine, which need not be ours."""
        return table.menus.softmax(move_features(table) @ self.assisted_weights)


class TurnScores(NamedTuple):
    """One entry for each turn. A turn that the test does not use has no variance."""

    observed: Floats
    expected: Floats
    variance: Floats
    third_moment: Floats

    def where(self, keep: Mask) -> "TurnScores":
        return TurnScores(*(column[keep] for column in self))


def move_features(table: PositionSet) -> Floats:
    best = table.menus.ranks == 0
    return np.stack([np.log(table.human + 1e-5), np.sqrt(table.loss), table.loss, best], axis=1)


def choice_likelihood(table: PositionSet) -> Likelihood:
    """Of the moves played under a multinomial logit over `move_features`."""
    features, menus = move_features(table), table.menus

    def likelihood(taste: Floats) -> tuple[Floats, Floats]:
        odds = menus.softmax((features * menus.spread(taste)).sum(1))
        return np.log(odds[table.chosen] + 1e-300), features[table.chosen] - menus.total(features * odds[:, None])

    return likelihood


def score(table: PositionSet, models: MoveModels, stretch: float = 1) -> dict[Test, TurnScores]:
    """`stretch` brings another engine's pawns to the scale that the models were fitted on."""
    scaled = replace(table, pawns=table.pawns * stretch)
    menus = table.menus
    honest, by_regan = models.honest_odds(scaled), models.regan_odds(scaled)

    def scored(per_move: Floats, odds: Floats) -> TurnScores:
        return TurnScores(per_move[table.chosen], *menus.moments(per_move, odds))

    ratio = models.assisted_odds(scaled) / (honest + regan.MIN_ODDS)
    best, equal = (menus.ranks == 0).astype(float), (scaled.loss == 0).astype(float)
    counted = top_move_counts(scaled, 1).astype(float)
    return {
        "likelihood": scored(np.log(1 - ASSISTED_SHARE + ASSISTED_SHARE * ratio), honest),
        "regan": scored(best + equal - LOSS_WEIGHT * scaled.loss, by_regan),
        "move_match": scored(best, by_regan),
        "equal_value": scored(equal, by_regan),
        "scaled_loss": scored(-scaled.loss, by_regan),
        # T1 has no model of the position: a coin of 30%, which the norm then shifts by rating and speed.
        "t1": TurnScores(counted * (table.played == 0), counted * 0.3, counted * 0.21, counted * 0.084),
        "think_time": _think_time(table, -menus.total(honest * np.log(honest + 1e-12))),
    }


def top_move_counts(table: PositionSet, n: int) -> Mask:
    """Where Tn counts, by PGN-Spy's defaults: within two pawns of level, with a real choice beyond the first n."""
    starts = table.menus.starts
    best, nth, after = (table.pawns[starts + np.minimum(rank, table.sizes - 1)] for rank in (0, n - 1, n))
    return np.asarray((table.sizes > n) & (np.abs(best) <= 2) & (nth - after <= 0.5001) & (best - after <= 1.0001))


def _think_time(table: PositionSet, difficulty: Floats) -> TurnScores:
    """People think longer where the choice is harder. The mean score is minus that correlation, game by game."""
    observed, used = np.zeros(len(table)), np.zeros(len(table))
    for turns in np.split(np.arange(len(table)), np.flatnonzero(np.diff(table.game)) + 1):
        turns = turns[~np.isnan(table.seconds[turns])]
        if len(turns) >= MIN_TIMED_TURNS and table.seconds[turns].any():
            observed[turns] = -_standard(np.log1p(table.seconds[turns])) * _standard(difficulty[turns])
            used[turns] = 1
    return TurnScores(observed, np.zeros(len(table)), used, np.zeros(len(table)))


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-6))
