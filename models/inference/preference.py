"""Fits a personal preference vector: the offset to the rating's preference that best explains one player's moves."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from models.features.game_arrays import Array
from models.inference.policy import PolicyOutput
from models.nets.move_net import PlayerContext

MAX_MOVES = 6000  # more would add little, and each is held in memory
_OPENING_PLIES, _OPENING_WEIGHT = 10, 0.25  # the same first moves come up in game after game
# `fit_prior` treats a player's moves as independent, so its prior is too wide. This factor, chosen on validation
# players, narrows it.
_PRIOR_WIDTH = 0.4


class ObservedMoves(NamedTuple):
    """A batch of a player's positions, padded to the largest number of legal moves."""

    vectors: Tensor  # [positions, moves, width]
    log_probs: Tensor  # [positions, moves], at the player's rating and with no personal preference
    played: Tensor  # [positions, width]
    weights: Tensor  # [positions]

    @classmethod
    def of(cls, policy: PolicyOutput, context: PlayerContext, rows: Array, plies: Array) -> "ObservedMoves":
        device = policy.vectors.device
        grid, legal = policy.positions.grid(device)
        log_probs = (
            torch.from_numpy(policy.log_probs(context.column())[:, 0]).to(device)[grid].masked_fill(~legal, -1e4)
        )
        weights = torch.where(torch.from_numpy(plies < _OPENING_PLIES), _OPENING_WEIGHT, 1.0).to(device)
        return cls(policy.vectors[grid], log_probs, policy.vectors[torch.from_numpy(rows)], weights)


def gradient_and_curvature(observed: Sequence[ObservedMoves], preference: Tensor) -> tuple[Tensor, Tensor]:
    """Return the gradient [width] and the negated Hessian [width, width] of the moves' log-likelihood."""
    gradient, curvature = torch.zeros_like(preference), preference.new_zeros(len(preference), len(preference))
    for vectors, log_probs, played, weights in observed:
        probs = (log_probs + vectors @ preference).softmax(1)
        mean = (probs[:, None] @ vectors)[:, 0]
        # Unlikely moves add next to nothing to the curvature, so they are skipped for speed.
        position, slot = (probs > 0.01).nonzero(as_tuple=True)
        mass = probs[position, slot] * weights[position]
        spread = (vectors[position, slot] - mean[position]) * mass.sqrt()[:, None]
        gradient += weights @ (played - mean)
        curvature += spread.T @ spread
    return gradient, curvature


def fit_preference(observed: Sequence[ObservedMoves], prior_root: Tensor) -> Array:
    """Return the MAP preference [width], by Newton's method. `prior_root` is a root of the prior's covariance."""
    prior_root = _PRIOR_WIDTH * prior_root
    z, identity = prior_root.new_zeros(len(prior_root)), torch.eye(len(prior_root), device=prior_root.device)
    for _ in range(5):
        gradient, curvature = gradient_and_curvature(observed, prior_root @ z)
        z_gradient = prior_root.T @ gradient - z
        step = torch.linalg.solve(prior_root.T @ curvature @ prior_root + identity, z_gradient)
        # The curvature holds only nearby: damp a step that promises more than a tenth of a nat a move.
        moves = sum(float(part.weights.sum()) for part in observed)
        z = z + step / max(1.0, float(step @ z_gradient / (0.2 * moves + 1)) ** 0.5)
    return (prior_root @ z).cpu().numpy()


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
