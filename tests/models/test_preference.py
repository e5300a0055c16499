import chess
import numpy as np
import pytest
import torch

from games.game import Side
from models.inference.preference import PRIOR_WIDTH, fit_preference
from tests.models.made_games import random_game


def log_likelihood(observed, preference):
    """Compute it again, a position at a time and in double precision, for autograd."""
    total = 0
    for part in observed:
        logits = torch.from_numpy(part.log_probs) + torch.from_numpy(part.vectors).double() @ preference
        for own, first, played, weight in zip(
            logits.split(np.diff(part.offsets).tolist()), part.offsets[:-1], part.played, part.weights, strict=True
        ):
            total = total + weight * own.log_softmax(0)[played - first]
    return total


@pytest.fixture(scope="module")
def observed(predictor):
    """Random moves are so unlikely that the optimum is far from where the search starts."""
    sides = [Side(random_game(seed, 40, liking={0: chess.KING}), 0) for seed in range(6)]
    return [encoded.observed() for some in (sides[:2], sides[2:]) for encoded in predictor.encode(some)]


def test_the_gradient_is_zero_at_the_fitted_preference(predictor, observed):
    root = PRIOR_WIDTH * predictor.move_net.taste_prior.double()

    def gradient(preference):
        z = torch.linalg.solve(root, torch.from_numpy(preference).double()).requires_grad_()
        return torch.autograd.grad(log_likelihood(observed, root @ z) - z @ z / 2, z)[0].norm()

    fitted = fit_preference(observed, predictor.move_net.taste_prior)
    assert gradient(fitted) < 0.02 < 2 < gradient(0 * fitted)


def test_the_curvature_counts_unlikely_moves_too(observed):
    zero = torch.zeros(observed[0].vectors.shape[1], dtype=torch.float64)
    direction = torch.linspace(-1, 1, len(zero), dtype=torch.float64)
    product = torch.autograd.functional.vhp(lambda at: -log_likelihood(observed[:1], at), zero, direction)[1]
    assert observed[0].curvature() @ direction.numpy() == pytest.approx(product.numpy(), rel=1e-3, abs=1e-3)


def test_no_moves_no_preference(predictor):
    assert not fit_preference([], predictor.move_net.taste_prior).any()
