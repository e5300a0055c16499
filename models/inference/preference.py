"""Fits a personal preference vector: the offset to the rating's preference that best explains one player's moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array
from models.features.softmax import expected
from models.inference.policy import PolicyOutput
from models.nets.move_net import PlayerContext

MAX_MOVES = 6000  # more would add little, and each is held in memory
_OPENING_PLIES, _OPENING_WEIGHT = 10, 0.25  # the same first moves come up in game after game
# `fit_prior` treats a player's moves as independent, so its prior is too wide. This factor, chosen on validation
# players, narrows it.
PRIOR_WIDTH = 0.65
_TOLERANCE = 1e-3  # of the gradient, in posterior standard deviations


class ObservedMoves(NamedTuple):
    """A batch of a player's positions, with a row for each legal move."""

    vectors: Array  # [rows, width]
    log_probs: Array  # [rows], at the player's rating and with no personal preference
    offsets: Array  # where each position's rows begin, and where the last one's end
    played: Array  # the row of each position's move
    weights: Array  # [positions]

    @classmethod
    def of(cls, policy: PolicyOutput, context: PlayerContext, rows: Array, plies: Array) -> "ObservedMoves":
        log_probs, weights = (
            policy.log_probs(context.column())[:, 0],
            np.where(plies < _OPENING_PLIES, _OPENING_WEIGHT, 1),
        )
        return cls(policy.vectors.cpu().numpy(), log_probs, policy.positions.offsets, rows, weights)

    def log_likelihood(self, preference: Array) -> tuple[float, Array]:
        """Return the weighted log-likelihood of the moves played, and its gradient [width]."""
        firsts, counts = self.offsets[:-1], np.diff(self.offsets)
        logits = (self.log_probs + self.vectors @ preference.astype(np.float32)).astype(float)
        logits -= np.maximum.reduceat(logits, firsts).repeat(counts)
        odds = np.exp(logits)
        totals = np.add.reduceat(odds, firsts)
        residuals = -odds * (self.weights / totals).repeat(counts)
        residuals[self.played] += self.weights
        return self.weights @ (logits[self.played] - np.log(totals)), residuals.astype(np.float32) @ self.vectors

    def curvature(self) -> Array:
        """Return the log-likelihood's negated Hessian [width, width] at no preference."""
        probs, counts = np.exp(self.log_probs), np.diff(self.offsets)
        spread = self.vectors - expected(probs[:, None], self.vectors, self.offsets)[:, 0].repeat(counts, 0)
        spread *= np.sqrt(probs * self.weights.repeat(counts), dtype=np.float32)[:, None]
        curvature: Array = spread.T @ spread
        return curvature


def fit_preference(observed: Sequence[ObservedMoves], prior_root: Tensor) -> Array:
    """Return the MAP preference [width]. `prior_root` is a root of the prior's covariance."""
    from scipy import optimize  # here, as it is slow to import and most commands never need it

    root = PRIOR_WIDTH * prior_root.cpu().double().numpy()
    curvature = sum((root.T @ part.curvature() @ root for part in observed), np.eye(len(root)))
    # In these coordinates the posterior is nearly a standard normal, so L-BFGS needs only a few steps.
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def loss(x: Array) -> tuple[float, Array]:
        z = whiten @ x
        parts = [part.log_likelihood(root @ z) for part in observed]
        gradient = sum((root.T @ gradient for _, gradient in parts), -z)
        return float(z @ z) / 2 - sum(value for value, _ in parts), -whiten.T @ gradient

    options = {"gtol": _TOLERANCE, "ftol": 0}
    best = optimize.minimize(loss, np.zeros(len(root)), jac=True, method="L-BFGS-B", options=options)
    preference: Array = root @ whiten @ best.x
    return preference.astype(np.float32)


def fit_prior(gradients: Tensor, curvatures: Tensor, rounds: int = 30) -> Tensor:
    """Return a root of the covariance of players' preferences, by EM on their gradients and curvatures at zero."""
    gradients, curvatures = gradients.cpu().double(), curvatures.cpu().double()
    identity = torch.eye(gradients.shape[1], dtype=torch.float64)
    root = 0.05 * identity
    for _ in range(rounds):
        covariances = torch.linalg.inv(root.T @ curvatures @ root + identity)
        means = (covariances @ (gradients @ root)[..., None])[..., 0]
        root = root @ torch.linalg.cholesky(means.T @ means / len(means) + covariances.mean(0))
    return root.float()
