from contextlib import closing
from itertools import islice

import pytest

from games.classics import classic_games
from games.stockfish import Stockfish, find_stockfish
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.review.labels import _found_from, label_from_the_end

OPERA = classic_games()[1]


@pytest.fixture
def last_moves(predictor):
    with closing(Stockfish(find_stockfish(), 120)) as engine:

        def label(game, count):
            plies = describe(game, analyse(predictor, [game])[0])
            return list(islice(label_from_the_end(engine, game.moves, plies), count))[::-1]

        yield label


def test_morphys_queen_sacrifice_is_brilliant_and_his_other_sacrifices_are_no_errors(last_moves):
    found = last_moves(OPERA, 9)
    rook, _, _, _, bishop, _, queen, forced, mate = (quality.label for quality in found)
    assert (queen, forced, mate) == ("brilliant", "best", "best")
    assert {rook, bishop} <= {"brilliant", "best", "good"}
    assert last_moves(OPERA, 2) == found[-2:]


def test_a_queen_sacrifice_that_fails_is_a_blunder(last_moves):
    too_soon = OPERA.model_copy(update={"moves": (*OPERA.moves[:22], "b3f7")})
    (quality,) = last_moves(too_soon, 1)
    assert (quality.label, quality.error) == ("blunder", "findable")


def test_a_move_is_found_from_the_rating_above_which_most_always_find_one():
    one, other = [0.6, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6], [0, 0.1, 0.1, 0.3, 0.3, 0.3, 0.3]
    assert (_found_from([one, other]), _found_from([one]), _found_from([other])) == (1700, 2600, None)
