"""A personal taste: the numbers that, added to a rating's taste, best explain one player's moves."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from models.features.game_arrays import Array
from models.inference.policy import PolicyOutput
from models.nets.move_net import PlayerContext

MAX_MOVES = 6000  # more would add little, and each is held in memory
_OPENING_PLIES, _OPENING_WEIGHT = 10, 0.25  # the same first moves come up in game after game
# `fit_prior` takes a player's moves for independent draws, and so mistakes some noise for taste. Of 0.25, 0.4, 0.6
# and 1, this share of its width best foretold the validation players' other games.
_PRIOR_WIDTH = 0.4


class ObservedMoves(NamedTuple):
    """Some of a player's moves, with the odds that they had for anybody of that rating."""

    vectors: Tensor
    log_odds: Tensor
    played: Tensor
    weights: Tensor

    @classmethod
    def of(cls, outlook: PolicyOutput, context: PlayerContext, rows: Array, plies: Array) -> "ObservedMoves":
        device = outlook.vectors.device
        grid, legal = outlook.positions.grid(device)
        logs = torch.from_numpy(outlook.log_odds(context.column())[:, 0]).to(device)[grid].masked_fill(~legal, -1e4)
        weights = torch.where(torch.from_numpy(plies < _OPENING_PLIES), _OPENING_WEIGHT, 1.0).to(device)
        return cls(outlook.vectors[grid], logs, outlook.vectors[torch.from_numpy(rows)], weights)


def slope_and_curvature(choices: Sequence[ObservedMoves], taste: Tensor) -> tuple[Tensor, Tensor]:
    """The gradient and the negated Hessian of the moves' log-likelihood."""
    slope, curvature = torch.zeros_like(taste), taste.new_zeros(len(taste), len(taste))
    for vectors, log_odds, played, weights in choices:
        p = (log_odds + vectors @ taste).softmax(1)
        mean = (p[:, None] @ vectors)[:, 0]
        # The many moves that nobody plays add nothing to the curvature but time.
        position, slot = (p > 0.01).nonzero(as_tuple=True)
        spread = (vectors[position, slot] - mean[position]) * (p[position, slot] * weights[position]).sqrt()[:, None]
        slope += weights @ (played - mean)
        curvature += spread.T @ spread
    return slope, curvature


def fit_preference(choices: Sequence[ObservedMoves], prior_root: Tensor) -> Array:
    """The posterior mode, by Newton's method, under a Gaussian prior with this root of its covariance, narrowed."""
    prior_root = _PRIOR_WIDTH * prior_root
    z, identity = prior_root.new_zeros(len(prior_root)), torch.eye(len(prior_root), device=prior_root.device)
    for _ in range(5):
        slope, curvature = slope_and_curvature(choices, prior_root @ z)
        gradient = prior_root.T @ slope - z
        step = torch.linalg.solve(prior_root.T @ curvature @ prior_root + identity, gradient)
        # The curvature holds only nearby: damp a step that promises more than a tenth of a nat a move.
        moves = sum(float(part.weights.sum()) for part in choices)
        z = z + step / max(1.0, float(step @ gradient / (0.2 * moves + 1)) ** 0.5)
    return (prior_root @ z).cpu().numpy()


def fit_prior(slopes: Tensor, curvatures: Tensor, rounds: int = 30) -> Tensor:
    """A root of the covariance of people's tastes, by EM on each player's slope and curvature at zero."""
    slopes, curvatures = slopes.cpu().double(), curvatures.cpu().double()
    identity = torch.eye(slopes.shape[1], dtype=torch.float64)
    root = 0.05 * identity
    for _ in range(rounds):
        covariances = torch.linalg.inv(root.T @ curvatures @ root + identity)
        means = (covariances @ (slopes @ root)[..., None])[..., 0]
        root = root @ torch.linalg.cholesky(means.T @ means / len(means) + covariances.mean(0))
    return root.float()
