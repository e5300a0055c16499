import chess
import pytest

from games.game import Game, Side
from insight.play.turn import PolicyRequest, Preference
from models.inference.openings import MAX_GAMES, PLIES, openings
from tests.models.made_games import random_game

BIRD = ["f2f4", "d7d5", "g1f3", "g8f6", "b2b3", "e7e6", "c1b2", "f8e7"]


def as_white(moves, times):
    return [Side(Game(moves=moves), 0)] * times


def test_a_rare_opening_grows_likelier_with_each_time_it_was_played(predictor):
    odds = [predictor.next_probs(Game(), earlier=as_white(BIRD, times)) for times in (0, 1, 3, 10)]
    chances = [each["f2f4"] for each in odds]
    assert chances == sorted(chances)
    assert chances[0] < 0.05 and chances[-1] > 0.8
    assert all(sum(each.values()) == pytest.approx(1, abs=1e-5) for each in odds)


def test_a_plan_carries_over_to_a_position_never_met(predictor):
    game = Game(moves=["f2f4", "c7c5", "g1f3", "b8c6"])
    assert predictor.next_probs(game, earlier=as_white(BIRD, 5))["b2b3"] > 3 * predictor.next_probs(game)["b2b3"]


def test_a_plan_carries_over_to_the_other_colour(predictor):
    game = Game(moves=["d2d4", "f7f5", "g1f3", "g8f6", "e2e3"])
    assert predictor.next_probs(game, earlier=as_white(BIRD, 5))["b7b6"] > 2 * predictor.next_probs(game)["b7b6"]


def test_the_opponents_moves_are_no_precedents(predictor):
    faced = [Side(Game(moves=BIRD), 1)] * 10
    assert predictor.next_probs(Game(), earlier=faced)["f2f4"] < 0.05


def test_a_position_is_the_same_from_a_fen_and_an_unlike_one_is_left_alone(predictor):
    board, earlier = chess.Board(), as_white(BIRD, 5)
    for move in BIRD[:4]:
        board.push_uci(move)
    assert predictor.next_probs(Game(), fen=board.fen(), earlier=earlier)["b2b3"] > 0.5
    ending = "8/5k2/8/8/8/8/1P3K2/8 w - - 0 1"
    plain = predictor.next_probs(Game(), fen=ending)
    assert predictor.next_probs(Game(), fen=ending, earlier=earlier) == pytest.approx(plain, abs=0.01)


def test_a_mate_and_a_side_without_moves_are_no_trouble(predictor):
    assert predictor.next_probs(Game(moves=["f2f3", "e7e5", "g2g4", "d8h4"]), earlier=as_white(BIRD, 1)) == {}
    assert predictor.next_probs(Game(), earlier=[Side(Game(moves=["e2e4"]), 1)]) == predictor.next_probs(Game())


def test_openings_reach_the_worker_cut_short_and_outlast_the_weights(predictor):
    assert len(openings([Side(random_game(1, 130), 0)])[0].game.moves) == PLIES
    taste = Preference(weights="older", values=[], openings=openings(as_white(BIRD, MAX_GAMES + 1)))
    turn = PolicyRequest.model_validate_json(PolicyRequest(moves=(), rating=1500, style=taste).model_dump_json())
    assert len(turn.style.openings) == MAX_GAMES
    assert turn.probs(predictor)["f2f4"] > 0.8
