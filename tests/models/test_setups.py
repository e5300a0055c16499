import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.game import Game
from models.features.game_arrays import GameArrays
from models.identify.cohort import Cohort
from models.identify.plda import Centroids
from models.identify.setups import setup_centroids, setup_vectors
from tests.models.made_games import games, random_game


@given(games(), st.integers(0, 1), st.integers(15, 40))
def test_a_late_setup_is_the_board_of_the_first_move_that_counts(game, colour, skip):
    [vector] = setup_vectors(GameArrays.of([game]), np.array([colour]), skip)
    board, ply = chess.Board(), 2 * skip + colour
    for move in game.moves[:ply]:
        board.push_uci(move)
    pieces = board.piece_map().items() if ply < len(game.moves) else ()
    expected = {64 * (piece.piece_type - 1 + 6 * (not piece.color)) + square for square, piece in pieces}
    assert set(np.flatnonzero(vector[: 12 * 64])) == expected
    assert vector.any() == bool(expected)


def test_the_order_of_skipped_moves_leaves_no_trace():
    orders = ("g1f3 g8f6 d2d4 d7d5 c1f4 e7e6 e2e3", "d2d4 e7e6 c1f4 d7d5 g1f3 g8f6 e2e3")
    table = GameArrays.of([Game(moves=moves.split()) for moves in orders])
    first, second = setup_vectors(table, np.array([0, 2]), skip=3)
    assert first.any() and (first == second).all()


def test_centroids_in_parts_are_those_of_the_whole(monkeypatch):
    monkeypatch.setattr("models.identify.setups._AT_ONCE", 3)
    table = GameArrays.of([random_game(seed, 8 * seed) for seed in range(7)])
    cohort = Cohort(table, np.arange(3), np.array([5, 0, 2]), 2 * np.arange(7))
    whole, parts = Centroids.of(setup_vectors(table, cohort.sides, 5), cohort.owners, 3), setup_centroids(cohort, 5)
    assert parts.counts.tolist() == [3, 0, 2]
    assert parts.means == pytest.approx(whole.means, abs=1e-6)
