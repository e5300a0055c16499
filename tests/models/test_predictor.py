import shutil

import chess
import numpy as np
import pytest
import torch

from games.classics import classic_games
from games.errors import UserError
from games.game import Game, Player, Side
from models import location
from models.features.game_arrays import GameArrays, IllegalGame
from models.inference.predictor import Predictor
from models.nets.dense import Dense
from models.nets.move_net import MoveNet, Positions
from models.nets.weights_file import save_weights
from tests.models.made_games import random_game
from tests.models.test_rules import MAX_MOVES


def test_odds_cover_the_legal_moves_and_favour_what_was_played(predictor):
    game, board, logs = classic_games()[1], chess.Board(), []
    for uci, odds in zip(game.moves, predictor.game_probs([Game(), game])[1], strict=True):
        assert set(odds) == {move.uci() for move in board.legal_moves}
        assert sum(odds.values()) == pytest.approx(1, abs=1e-5)
        logs.append(np.log(odds[uci] * len(odds)))
        board.push_uci(uci)
    assert np.mean(logs) > 1
    assert len(predictor.next_probs(Game(), fen=MAX_MOVES)) == 218
    assert predictor.next_probs(Game(moves=["f2f3", "e7e5", "g2g4", "d8h4"])) == {}


def test_stronger_players_stop_scholars_mate_more_often(predictor):
    def blunder(rating):
        player = Player(rating=rating)
        game = Game(white=player, black=player, base=600, moves=["e2e4", "e7e5", "f1c4", "b8c6", "d1h5"])
        return predictor.next_probs(game)["g8f6"]

    assert blunder(800) > 2 * blunder(2200)


def test_style_depends_on_moves_alone(predictor):
    game = random_game(1, 130)
    dressed = game.model_copy(
        update={"white": Player(name="Ann", rating=900), "base": 60, "clocks": (5,) * 130, "site": "otb"}
    )
    plain, other, black, empty = predictor.game_vectors(
        [Side(game, 0), Side(dressed, 0), Side(game, 1), Side(Game(), 0)]
    )
    assert plain == pytest.approx(other, abs=1e-5)
    assert np.linalg.norm(plain) == pytest.approx(1, abs=1e-5)
    assert plain @ black < 0.99
    assert not empty.any()


def test_a_taste_makes_a_players_unseen_moves_likelier(predictor):
    games = [random_game(seed, 40, liking={0: chess.KNIGHT}) for seed in range(12)]
    taste = predictor.fit_preference([Side(game, 0) for game in games[:8]])

    def mean_log_odds(taste):
        odds = predictor.game_probs(games[8:], taste)
        return np.mean(
            [
                np.log(o[ply][g.moves[ply]] + 1e-9)
                for g, o in zip(games[8:], odds, strict=True)
                for ply in Side(g, 0).plies
            ]
        )

    assert mean_log_odds(taste) > mean_log_odds(None) + 0.3


def test_an_illegal_move_is_named(predictor):
    with pytest.raises(IllegalGame, match="move 2 of game abc is illegal: e4e6"):
        predictor.game_probs([Game(id="abc", moves=["e2e4", "e7e5", "e4e6"])])


def test_weights_that_do_not_belong_together_are_refused(predictor, tmp_path):
    with pytest.raises(UserError, match=r"has no moves\.safetensors"):
        Predictor.load(tmp_path)
    shutil.copy(location.SHIPPED / location.STYLE_FILE, tmp_path)
    (tmp_path / location.MOVES_FILE).write_text("not weights")
    with pytest.raises(UserError, match="is not a weights file"):
        Predictor.load(tmp_path)
    save_weights(tmp_path / location.MOVES_FILE, predictor.move_net, predictor.move_net.config, note="another")
    with pytest.raises(UserError, match="trained on another MoveNet"):
        Predictor.load(tmp_path)


@pytest.mark.parametrize("bias", [True, False])
def test_a_large_product_comes_out_as_a_plain_linear_layers(bias):
    layer, x = Dense(96, 80, bias=bias), torch.randn(40, 30, 96, generator=torch.manual_seed(0)).transpose(0, 1)
    expected = torch.nn.functional.linear(x, layer.weight, layer.bias).detach()
    with torch.inference_mode():
        assert torch.allclose(layer(x), expected, atol=1e-5)
        assert torch.allclose(layer(x, relu=True), expected.relu(), atol=1e-5)
        assert torch.allclose(layer(x, -expected / 2, relu=True), expected.relu() / 2, atol=1e-5)
    layer(x).sum().backward()
    assert layer.weight.grad.any()


def test_attention_among_moves_starts_as_the_identity_and_keeps_to_its_position(predictor):
    net = MoveNet(predictor.move_net.config.model_copy(update={"move_attention": True}))
    net.load_state_dict(net.state_dict() | predictor.move_net.state_dict())
    arrays = GameArrays.of([random_game(1, 30)])
    one, three = (Positions.at(arrays, np.zeros(n, int), np.array([20, 5, 29][:n])) for n in (1, 3))
    with torch.no_grad():
        before = net(*one.inputs("cpu"))
        torch.testing.assert_close(before, predictor.move_net(*one.inputs("cpu")), atol=1e-4, rtol=1e-4)
        torch.nn.init.normal_(net.attention.gate.weight, std=0.1)
        alone, padded = net(*one.inputs("cpu")), net(*three.inputs("cpu", (8, 512)))
    assert not torch.allclose(alone, before, atol=0.01)
    torch.testing.assert_close(padded[: len(alone)], alone, atol=1e-4, rtol=1e-4)
