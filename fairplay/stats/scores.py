"""The models of move choice, and each turn's score under the tests that sum one. Higher is more like an engine."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from fairplay.stats import regan
from fairplay.stats.positions import PositionSet
from fairplay.stats.segments import Floats, Likelihood, Mask

Test = Literal["regan", "move_match", "equal_value", "scaled_loss", "t1", "think_time"]

LOSS_WEIGHT = 4  # makes scaled loss weigh about as much as the two matches in Regan's combined score
EQUAL_PAWNS = 0.0101
MIN_TIMED_TURNS = 8  # in one game
UNCHANGED = [1.0, *[0] * 8]  # the weights of `move_features` that give the human odds as they are
SLOPE = 3  # its column in `move_features`


class ReganModel(BaseModel, frozen=True):
    form: regan.Form
    scale: regan.Scale
    weights: list[list[float]]  # [context feature][ln s, ln c]

    def probs(self, positions: PositionSet) -> Floats:
        s, c = np.exp(positions.context @ self.weights).T
        loss = regan.losses(positions.pawns, positions.segments, self.scale)
        return regan.move_probs(self.form, loss, positions.segments, s, c)


class ChoiceModel(BaseModel, frozen=True):
    """A multinomial logit over `move_features`."""

    weights: list[list[float]]  # [context feature][move feature]

    def probs(self, positions: PositionSet) -> Floats:
        weights = positions.segments.spread(positions.context @ self.weights)
        return positions.segments.softmax(np.einsum("ij,ij->i", move_features(positions), weights))


class TurnScores(NamedTuple):
    """One entry for each turn, with the moments of an honest player's. A turn that is not used has zero variance."""

    observed: Floats
    expected: Floats
    variance: Floats
    third_moment: Floats

    @classmethod
    def of(cls, positions: PositionSet, per_move: Floats, probs: Floats) -> "TurnScores":
        return cls(per_move[positions.chosen], *positions.segments.moments(per_move, probs))

    def where(self, keep: Mask) -> "TurnScores":
        return TurnScores(*(column[keep] for column in self))


def move_features(positions: PositionSet) -> Floats:
    """Return a row for each move, of its human odds and their slope, and of its loss and rank for the engine."""
    odds, loss, ranks = positions.human, positions.loss, positions.segments.ranks
    human = np.log(odds + 1e-7), np.sqrt(odds), odds, positions.slope
    return np.stack([*human, np.sqrt(loss), loss, np.sqrt(positions.shallow), ranks == 0, np.log1p(ranks)], axis=1)


def choice_likelihood(positions: PositionSet) -> Likelihood:
    """Return the likelihood of the moves played under a multinomial logit over `move_features`."""
    features, segments = move_features(positions), positions.segments

    def likelihood(weights: Floats) -> tuple[Floats, Floats]:
        probs = segments.softmax(np.einsum("ij,ij->i", features, segments.spread(weights)))
        gradients = features[positions.chosen] - segments.total(features * probs[:, None])
        return np.log(probs[positions.chosen] + 1e-300), gradients

    return likelihood


def score(positions: PositionSet, model: ReganModel) -> dict[Test, TurnScores]:
    segments, by_regan = positions.segments, model.probs(positions)
    best = (segments.ranks == 0).astype(float)
    equal = (segments.spread(positions.pawns[segments.starts]) - positions.pawns <= EQUAL_PAWNS).astype(float)
    counted = top_move_counts(positions, 1).astype(float)
    return {
        "regan": TurnScores.of(positions, best + equal - LOSS_WEIGHT * positions.loss, by_regan),
        "move_match": TurnScores.of(positions, best, by_regan),
        "equal_value": TurnScores.of(positions, equal, by_regan),
        "scaled_loss": TurnScores.of(positions, -positions.loss, by_regan),
        # T1 has no model of the position: it assumes a match rate of 30%, which the norm shifts by rating and speed.
        "t1": TurnScores(counted * (positions.played == 0), counted * 0.3, counted * 0.21, counted * 0.084),
        "think_time": _think_time(positions, -segments.total(positions.human * np.log(positions.human + 1e-12))),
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
