from contextlib import closing

import chess
import numpy as np
import pytest

from games.game import Game, Player
from games.move_values import ValueEngine
from games.stockfish import EngineError, find_stockfish

OPERA = [
    "e2e4",
    "e7e5",
    "g1f3",
    "d7d6",
    "d2d4",
    "c8g4",
    "d4e5",
    "g4f3",
    "d1f3",
    "d6e5",
    "f1c4",
    "g8f6",
    "f3b3",
    "d8e7",
    "b1c3",
    "c7c6",
    "c1g5",
    "b7b5",
    "c3b5",
    "c6b5",
    "c4b5",
    "b8d7",
    "e1c1",
    "a8d8",
    "d1d7",
    "d8d7",
    "h1d1",
    "e7e6",
    "b5d7",
    "f6d7",
    "b3b8",
    "d7b8",
    "d1d8",
]


def game(rating, plies=None):
    return Game(white=Player(rating=rating), black=Player(rating=rating), moves=tuple(OPERA[:plies]), site="lichess")


@pytest.fixture(scope="module")
def values():
    board, found = chess.Board(), []
    with closing(ValueEngine(find_stockfish())) as engine:
        for move in OPERA:
            found.append(engine.move_values(board.epd()))
            board.push_uci(move)
    return found


def test_a_mate_in_two_becomes_likely_and_more_so_for_the_strong(predictor, values):
    def odds(rating, values):
        return predictor.next_probs(game(rating, 30), values=values)["b3b8"]

    assert odds(2400, values[30]) > max(0.1, 10 * odds(2400, None))
    assert odds(2400, values[30]) > 2 * odds(1000, values[30])


def test_a_position_has_the_same_odds_alone_as_in_a_batch(predictor, values):
    plies = np.arange(len(OPERA))
    together = list(predictor.probs_at([game(1800)], 0 * plies, plies, values))
    for ply in (0, 17, 31):
        assert together[ply] == pytest.approx(predictor.next_probs(game(1800, ply), values=values[ply]), abs=0.01)
    assert [sum(probs.values()) for probs in together] == pytest.approx([1] * len(OPERA), abs=1e-4)


def test_values_of_another_position_are_refused(predictor, values):
    with pytest.raises(EngineError, match="did not value the legal move"):
        predictor.next_probs(game(1800, 4), values=values[5])
