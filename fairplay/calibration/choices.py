"""Fits the models of move choice to analysed positions."""

from itertools import product
from typing import get_args

import numpy as np

from fairplay.stats import regan
from fairplay.stats.context import FEATURES
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import SLOPE, UNCHANGED, ChoiceModel, ReganModel, choice_likelihood
from fairplay.stats.segments import Floats, fit_weights

REGAN_TURNS, CHOICE_TURNS = 12_000, 80_000

# Prior deviations of the weights, [context feature, move feature]. The human odds know the context already, so what
# is mostly left to fit there is by how much each kind of player is stronger than their rating.
BY_CONTEXT = np.where(np.arange(len(UNCHANGED)) == SLOPE, 0.2, 0.03)
ALIKE = np.array([[3.0 if name == "1" else 1e-3] for name in FEATURES])
BY_STRENGTH = np.array([[{"1": 3, "rating": 0.5, "time": 0.5}.get(name, 1e-3)] for name in FEATURES])


def fit_choice(positions: PositionSet, deviations: Floats, prior: ChoiceModel | None = None) -> ChoiceModel:
    """Fit a model to the moves played. Without a `prior`, it starts from the human odds."""
    start = np.array(prior.weights) if prior else _in_every_context(UNCHANGED)
    sample = subsample(positions, CHOICE_TURNS)
    return ChoiceModel(
        weights=fit_weights(choice_likelihood(sample), sample.context, start, deviations**-2)[0].tolist()
    )


def fit_regan_models(positions: PositionSet, prior: ReganModel | None) -> list[ReganModel]:
    """Fit each form of Regan's model, or only the prior's."""
    sample, models = subsample(positions, REGAN_TURNS), []
    for form, scale in [(prior.form, prior.scale)] if prior else product(get_args(regan.Form), get_args(regan.Scale)):
        start = _in_every_context([np.log(0.1 if scale == "pawns" else 0.02), np.log(0.5)])
        loss = regan.losses(sample.pawns, sample.segments, scale)
        likelihood = regan.likelihood(form, loss, sample.segments, sample.played)
        weights, _ = fit_weights(likelihood, sample.context, *((np.array(prior.weights), 400) if prior else (start, 4)))
        models.append(ReganModel(form=form, scale=scale, weights=weights.tolist()))
    return models


def log_loss(positions: PositionSet, probs: Floats) -> float:
    return round(float(-np.log(probs[positions.chosen] + regan.MIN_PROB).mean()), 4)


def subsample(positions: PositionSet, size: int) -> PositionSet:
    return positions.where(np.random.default_rng(0).permutation(len(positions)) < size)


def _in_every_context(parameters: list[float]) -> Floats:
    return np.outer(np.eye(len(FEATURES))[0], parameters)
