"""Scores each turn under each test, with the score's moments for an honest player. Higher is more like an engine."""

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

    def regan_probs(self, positions: PositionSet, parameters: Floats | None = None) -> Floats:
        s, c = np.exp(positions.context @ self.regan_weights if parameters is None else parameters).T
        return regan.move_probs(
            self.form, regan.losses(positions.pawns, positions.segments, self.scale), positions.segments, s, c
        )

    def honest_probs(self, positions: PositionSet) -> Floats:
        """Return MoveNet's probabilities corrected by the engine's values, since people see more than MoveNet."""
        weights = positions.segments.spread(positions.context @ self.honest_weights)
        return positions.segments.softmax((move_features(positions) * weights).sum(1))

    def assisted_probs(self, positions: PositionSet) -> Floats:
        """Return each move's probability of being the choice of an engine, which need not be ours."""
        return positions.segments.softmax(move_features(positions) @ self.assisted_weights)


class TurnScores(NamedTuple):
    """One entry for each turn. A turn that the test does not use has zero variance."""

    observed: Floats
    expected: Floats
    variance: Floats
    third_moment: Floats

    def where(self, keep: Mask) -> "TurnScores":
        return TurnScores(*(column[keep] for column in self))


def move_features(positions: PositionSet) -> Floats:
    """Return [moves, 4]: MoveNet's log-probability, the root of the loss, the loss, and whether the move is best."""
    best = positions.segments.ranks == 0
    return np.stack([np.log(positions.human + 1e-5), np.sqrt(positions.loss), positions.loss, best], axis=1)


def choice_likelihood(positions: PositionSet) -> Likelihood:
    """Return the likelihood of the moves played under a multinomial logit over `move_features`."""
    features, segments = move_features(positions), positions.segments

    def likelihood(weights: Floats) -> tuple[Floats, Floats]:
        probs = segments.softmax((features * segments.spread(weights)).sum(1))
        gradients = features[positions.chosen] - segments.total(features * probs[:, None])
        return np.log(probs[positions.chosen] + 1e-300), gradients

    return likelihood


def score(positions: PositionSet, models: MoveModels, eval_scale: float = 1) -> dict[Test, TurnScores]:
    """Score the positions under every test. `eval_scale` converts the engine's pawns to the calibration's."""
    scaled = replace(positions, pawns=positions.pawns * eval_scale)
    segments = positions.segments
    honest, by_regan = models.honest_probs(scaled), models.regan_probs(scaled)

    def scored(per_move: Floats, probs: Floats) -> TurnScores:
        return TurnScores(per_move[positions.chosen], *segments.moments(per_move, probs))

    ratio = models.assisted_probs(scaled) / (honest + regan.MIN_PROB)
    best, equal = (segments.ranks == 0).astype(float), (scaled.loss == 0).astype(float)
    counted = top_move_counts(scaled, 1).astype(float)
    return {
        "likelihood": scored(np.log(1 - ASSISTED_SHARE + ASSISTED_SHARE * ratio), honest),
        "regan": scored(best + equal - LOSS_WEIGHT * scaled.loss, by_regan),
        "move_match": scored(best, by_regan),
        "equal_value": scored(equal, by_regan),
        "scaled_loss": scored(-scaled.loss, by_regan),
        # T1 has no model of the position: it assumes a match rate of 30%, which the norm shifts by rating and speed.
        "t1": TurnScores(counted * (positions.played == 0), counted * 0.3, counted * 0.21, counted * 0.084),
        "think_time": _think_time(positions, -segments.total(honest * np.log(honest + 1e-12))),
    }


def top_move_counts(positions: PositionSet, n: int) -> Mask:
    """Return which positions count for Tn, by PGN-Spy's defaults: near level, with a real choice beyond the top n."""
    starts = positions.segments.starts
    best, nth, after = (positions.pawns[starts + np.minimum(rank, positions.sizes - 1)] for rank in (0, n - 1, n))
    return np.asarray((positions.sizes > n) & (np.abs(best) <= 2) & (nth - after <= 0.5001) & (best - after <= 1.0001))


def _think_time(positions: PositionSet, difficulty: Floats) -> TurnScores:
    """Score turns so that a game's mean is minus the correlation of log think time with difficulty."""
    observed, used = np.zeros(len(positions)), np.zeros(len(positions))
    for turns in np.split(np.arange(len(positions)), np.flatnonzero(np.diff(positions.game)) + 1):
        turns = turns[~np.isnan(positions.seconds[turns])]
        if len(turns) >= MIN_TIMED_TURNS and positions.seconds[turns].any():
            observed[turns] = -_standardised(np.log1p(positions.seconds[turns])) * _standardised(difficulty[turns])
            used[turns] = 1
    return TurnScores(observed, np.zeros(len(positions)), used, np.zeros(len(positions)))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-6))
