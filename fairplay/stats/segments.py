"""Many positions' legal moves in flat arrays, and maximum likelihood over them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# From each position's parameters [position, parameter] to its log-likelihood and the gradient of that.
Likelihood = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Segments:
    """Says which stretch of a per-move array belongs to which position. Each stretch starts with the best move."""

    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def ranks(self) -> Ints:
        """Of each move in its position, from 0."""
        return np.arange(self.sizes.sum()) - np.repeat(self.starts, self.sizes)

    def spread(self, per_position: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_position, self.sizes, axis=0)

    def total(self, per_move: Floats) -> Floats:
        return np.add.reduceat(per_move, self.starts, axis=0)

    def softmax(self, logits: Floats) -> Floats:
        weights = np.exp(logits - self.spread(np.maximum.reduceat(logits, self.starts)))
        return np.asarray(weights / self.spread(self.total(weights)))

    def moments(self, score: Floats, odds: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, variance and third central moment, by position, of the score of a move drawn with these odds."""
        mean = self.total(odds * score)
        off = score - self.spread(mean)
        return mean, self.total(odds * off * off), self.total(odds * off * off * off)


def fit_weights(likelihood: Likelihood, context: Floats, prior: Floats, pull: float) -> tuple[Floats, Floats]:
    """The weights [feature, parameter] that make `context @ weights` the likeliest parameters, and their covariance.

    `pull` is the precision of a Gaussian prior. Steps use the outer product of the gradients for the Hessian (BHHH).
    """

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        logs, gradients = likelihood(context @ weights)
        return logs.sum() - pull / 2 * ((weights - prior) ** 2).sum(), gradients

    weights = prior
    value, gradients = evaluate(weights)
    for _ in range(40):
        scores = (context[:, :, None] * gradients[:, None, :]).reshape(len(context), -1)
        covariance = np.linalg.inv(scores.T @ scores + pull * np.eye(prior.size))
        slope = scores.sum(0) - pull * (weights - prior).ravel()
        step = covariance @ slope
        if step @ slope < 0.05:
            break
        for length in (1, 0.5, 0.2, 0.05, 0.01):
            trial = weights + length * step.reshape(prior.shape)
            trial_value, trial_gradients = evaluate(trial)
            if trial_value > value:
                weights, value, gradients = trial, trial_value, trial_gradients
                break
        else:
            break
    return weights, np.asarray(covariance, np.float64)
