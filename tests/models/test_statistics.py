import numpy as np
import pytest
import torch
from scipy.stats import multivariate_normal

from games.game import Game, Player
from models.features.game_arrays import GameArrays
from models.identify.cohort import Cohort
from models.identify.plda import Centroids, Plda
from models.identify.repertoire import SETTINGS, OpeningCounts
from models.nets.ge2e import GE2E
from models.training.move_batches import scored_moves
from models.training.prepare import prepare
from models.training.sampler import Sampler
from models.training.splits import validation_games
from tests.models.made_games import random_game, write_pgn


def test_ge2e_leaves_a_game_out_of_its_own_centroid():
    vectors = torch.nn.functional.normalize(torch.randn(3, 4, 5, generator=torch.manual_seed(0)), dim=2)
    total = 0
    for player, game in np.ndindex(3, 4):
        centroids = [vectors[n].sum(0) - (n == player) * vectors[player, game] for n in range(3)]
        logits = torch.stack([10 * torch.cosine_similarity(vectors[player, game], c, dim=0) - 5 for c in centroids])
        total += logits.logsumexp(0) - logits[player]
    assert GE2E()(vectors).item() == pytest.approx(total.item() / 12, rel=1e-5)


def test_plda_is_the_gaussian_likelihood_ratio():
    plda, x, y = Plda(np.zeros(1), np.eye(1), np.array([0.5])), 0.7, 0.4
    same, apart = ([[0.5 + 1 / 3, c], [c, 0.5 + 1 / 8]] for c in (0.5, 0))
    expected = multivariate_normal(cov=same).logpdf([x, y]) - multivariate_normal(cov=apart).logpdf([x, y])
    found = plda.evidence(Centroids(np.array([[x]]), np.array([3])), Centroids(np.array([[y], [9]]), np.array([8, 0])))
    assert found[0] == pytest.approx([expected, 0])


def test_a_repertoire_counts_transpositions_and_holds_other_choices_against_a_candidate(tmp_path):
    lines = {
        "asker": "g1f3 g8f6 d2d4 d7d5 c1f4",
        "same": "d2d4 d7d5 g1f3 g8f6 c1f4",
        "other": "d2d4 d7d5 g1f3 g8f6 c2c4",
    }
    file = write_pgn(tmp_path / "games.pgn", [Game(white=Player(name=n), moves=m.split()) for n, m in lines.items()])
    players = Cohort.of(prepare([file], tmp_path / "table", print), np.ones(3, bool), 9, min_plies=0)
    book = OpeningCounts(players, lambda games, plies: np.log(np.full(len(games), 0.1)), skip=2)
    alpha = SETTINGS["position"]
    expected = np.log([(1 + 0.1 * alpha) / (1 + alpha) / 0.1, alpha / (1 + alpha)])
    assert book.evidence(book)[0, 0, 1:] == pytest.approx(expected)


def test_training_never_draws_a_validation_game():
    table = GameArrays.of([random_game(0, 9)] * 120)
    sampler = Sampler(table, 64, 0)
    drawn = np.concatenate([sampler.draw(step, np.random.default_rng(step))[0] for step in range(40)])
    assert set(drawn) == set(np.flatnonzero(~validation_games(np.arange(120))))


def test_odds_are_scored_by_the_protocol():
    blitz = random_game(0, 16, base=180, clocks=(100,) * 11 + (29,) * 5)
    games, plies = scored_moves(GameArrays.of([blitz, random_game(0, 16, base=120, increment=1)]), np.arange(2))
    assert (games.tolist(), plies.tolist()) == ([0, 0, 0], [10, 11, 12])
