import re
from contextlib import closing

import chess
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from games.classics import classic_games
from games.engine.move_values import ValueEngine
from games.engine.stockfish import EngineError, find_stockfish
from games.game import Game, Player
from models.inference.predictor import load_engine_head
from models.location import SHIPPED
from models.training import engine_head
from plyprint.cli import app
from tests.models.made_games import write_pgn

OPERA = next(game.moves for game in classic_games() if "Morphy" in game.white.name)


def game(rating, plies=None):
    return Game(white=Player(rating=rating), black=Player(rating=rating), moves=tuple(OPERA[:plies]), site="otb")


@pytest.fixture(scope="module")
def values():
    board, found = chess.Board(), []
    with closing(ValueEngine(find_stockfish())) as engine:
        for move in OPERA:
            found.append(engine.move_values(board.epd()))
            board.push_uci(move)
    return found


@pytest.fixture
def finds_mate(predictor):
    return lambda rating, values: predictor.next_probs(game(rating, 30), values=values)["b3b8"]


def test_a_queen_sacrifice_that_mates_in_two_becomes_likely(finds_mate, values):
    assert finds_mate(2400, values[30]) > max(0.1, 10 * finds_mate(2400, None))


def test_a_master_finds_that_mate_far_more_often_than_a_beginner(finds_mate, values):
    assert finds_mate(2400, values[30]) > 2 * finds_mate(1000, values[30])


def test_a_master_takes_a_hanging_queen(predictor):
    board = chess.Board("r1b2rk1/ppp2ppp/2np4/2b1p2n/2B1P2q/2PP1N1P/PP3PP1/RNBQR1K1 w - - 1 9")
    with closing(ValueEngine(find_stockfish())) as engine:
        probs = predictor.next_probs(game(2400, 0), fen=board.fen(), values=engine.move_values(board.fen()))
    assert probs["f3h4"] > 0.9


def test_a_position_has_the_same_odds_alone_as_in_a_batch(predictor, values):
    plies = np.arange(len(OPERA))
    together = list(predictor.probs_at([game(1800)], 0 * plies, plies, values))
    for ply in (0, 17, 31):
        assert together[ply] == pytest.approx(predictor.next_probs(game(1800, ply), values=values[ply]), abs=0.01)
    assert [sum(probs.values()) for probs in together] == pytest.approx([1] * len(OPERA), abs=1e-4)


def test_values_of_another_position_are_refused(predictor, values):
    with pytest.raises(EngineError, match="did not value the legal move"):
        predictor.next_probs(game(1800, 4), values=values[5])


def test_a_head_can_be_trained_and_is_then_used(tmp_path, monkeypatch):
    games = write_pgn(tmp_path / "games.pgn", [game(1800)] * 20)
    monkeypatch.setattr(engine_head, "DRAW", 200)
    monkeypatch.setattr(engine_head, "BATCH", 50)
    arguments = ["train", "head", str(games), "--out", str(tmp_path), "--positions", "1000", "--steps", "40"]
    report = CliRunner().invoke(app, arguments, catch_exceptions=False).stderr
    checked, alone = map(float, re.findall(r"log-loss ([\d.]+), and ([\d.]+) without", report)[-1])
    assert checked < alone - 0.3
    assert not torch.equal(load_engine_head(tmp_path).out.weight, load_engine_head(SHIPPED).out.weight)
