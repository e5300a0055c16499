import chess
import numpy as np
import pytest

from games.classics import classic_games
from games.errors import UserError
from games.game import Game, Player, Side
from insight.style.habits import HABITS
from insight.style.profile import compute_profile
from insight.style.tally import Tally
from insight.style.traits import traits
from tests.models.made_games import random_game


def tally(observed, expected, variance):
    return Tally(np.zeros(9), *(np.eye(len(HABITS))[0] * x for x in (observed, expected, variance)))


@pytest.mark.parametrize(
    ("counts", "rated", "text"),
    [
        ((120, 100, 40), True, "trades pieces 20% more often than players of this rating do in the same positions"),
        ((70, 100, 40), False, "trades pieces 30% less often than other players do in the same positions"),
        ((10, 4, 3), True, "trades pieces 2.5 times as often as players of this rating do in the same positions"),
        (
            (0, 6, 3),
            True,
            "never trades pieces, where players of this rating would have about 6 times in the same positions",
        ),
    ],
)
def test_a_trait_says_its_numbers(counts, rated, text):
    assert [trait.text for trait in traits(tally(*counts), rated)] == [text]


@pytest.mark.parametrize("counts", [(105, 100, 40), (2, 0.05, 0.05), (0, 0, 0)])
def test_chance_and_a_move_or_two_make_no_trait(counts):
    assert traits(tally(*counts), True) == []


def test_a_planted_habit_is_found_with_real_examples(predictor):
    ann = Player(name="Ann", rating=1500)
    sides = [Side(random_game(seed, 60, liking={0: chess.KING}, white=ann), 0) for seed in range(8)]
    profile, vector, *_ = compute_profile(predictor, "Ann", [*sides, Side(Game(), 0)])
    assert (profile.games, profile.weights) == (8, predictor.weights_id)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
    walks = next(trait for trait in profile.traits if trait.key == "king_walks")
    assert walks.observed > 2 * walks.expected
    assert walks.examples
    for example in walks.examples:
        assert chess.Board(example.fen).parse_san(example.san).uci() == example.uci
        assert example.san.startswith("K")
    masters = compute_profile(predictor, "the winners", [Side(game, game.result == "0-1") for game in classic_games()])
    assert masters.profile.level.rating > profile.level.high


def test_no_moves_no_profile(predictor):
    with pytest.raises(UserError, match="Ann made no move"):
        compute_profile(predictor, "Ann", [Side(Game(moves=["e2e4"]), 1)])
