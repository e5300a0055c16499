"""Ragged arrays of many positions' legal moves, and maximum-likelihood fitting over them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Maps parameters [position, parameter] to log-likelihoods [position] and their gradients [position, parameter].
Likelihood = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Segments:
    """Divides a flat per-move array into one segment for each position, with the best move first."""

    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def ranks(self) -> Ints:
        """Return each move's rank in its position, from 0."""
        return np.arange(self.sizes.sum()) - np.repeat(self.starts, self.sizes)

    def spread(self, per_position: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_position, self.sizes, axis=0)

    def total(self, per_move: Floats) -> Floats:
        return np.add.reduceat(per_move, self.starts, axis=0)

    def softmax(self, logits: Floats) -> Floats:
        weights = np.exp(logits - self.spread(np.maximum.reduceat(logits, self.starts)))
        return np.asarray(weights / self.spread(self.total(weights)))

    def moments(self, score: Floats, probs: Floats) -> tuple[Floats, Floats, Floats]:
        """Return by position the mean, variance and third central moment of the score of a move drawn from `probs`."""
        mean = self.total(probs * score)
        centred = score - self.spread(mean)
        return mean, self.total(probs * centred * centred), self.total(probs * centred * centred * centred)


def fit_weights(
    likelihood: Likelihood, context: Floats, prior: Floats, precision: float | Floats
) -> tuple[Floats, Floats]:
    """Return the MAP weights [feature, parameter] of the parameters `context @ weights`, and their covariance.

    The prior is Gaussian. Steps take the outer product of the gradients for the Hessian (BHHH).
    """

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        log_likelihoods, gradients = likelihood(context @ weights)
        return log_likelihoods.sum() - (precision * (weights - prior) ** 2).sum() / 2, gradients

    weights = prior
    value, gradients = evaluate(weights)
    for _ in range(40):
        scores = (context[:, :, None] * gradients[:, None, :]).reshape(len(context), -1)
        covariance = np.linalg.inv(scores.T @ scores + np.diag((precision * np.ones_like(prior)).ravel()))
        slope = scores.sum(0) - (precision * (weights - prior)).ravel()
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
