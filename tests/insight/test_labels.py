from contextlib import closing

import pytest

from games.classics import classic_games
from games.engine.move_values import ValueEngine
from games.engine.stockfish import find_stockfish
from games.game import Game, Player
from insight.review.judge import judge_moves, pieces, review_plies
from insight.review.labels import QUICK, THOROUGH, _found_from
from insight.review.summary import summarise

OPERA = classic_games()[1]
SCHOLAR = Game(
    white=Player(rating=1500),
    black=Player(rating=1500),
    moves=("e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7"),
    site="lichess",
)


@pytest.fixture(scope="module")
def engine():
    with closing(ValueEngine(find_stockfish())) as engine:
        yield engine


def test_morphys_queen_sacrifice_is_brilliant_and_his_other_sacrifices_are_no_errors(engine, predictor):
    plies = review_plies(engine, predictor, OPERA, range(24, 33))
    rook, _, _, _, bishop, _, queen, forced, mate = (ply.played.label for ply in plies)
    assert (queen, forced, mate) == ("brilliant", "best", "best")
    assert {rook, bishop} <= {"brilliant", "best", "good"}
    assert min(ply.chances for ply in plies) > 0.8  # no search has lost sight of the mate
    assert review_plies(engine, predictor, OPERA, range(24, 33)) == plies
    last_two = review_plies(engine, predictor, OPERA, range(31, 33))
    assert [ply.played for ply in last_two] == [ply.played for ply in plies[-2:]]


@pytest.mark.parametrize("effort", [QUICK, THOROUGH])
def test_a_queen_sacrifice_that_fails_is_a_blunder(engine, predictor, effort):
    too_soon = OPERA.model_copy(update={"moves": (*OPERA.moves[:22], "b3f7")})
    (move,) = judge_moves(engine, predictor, too_soon, [22], effort)
    assert (move.label, move.error) == ("blunder", "findable")
    assert move.expected_loss(move.position.probs) < move.loss / 2


def test_a_move_is_judged_the_same_whatever_was_judged_before(engine, predictor):
    plies = range(1, 24, 2)
    whole = judge_moves(engine, predictor, OPERA, plies[::-1])[::-1]
    split = [move for piece in pieces(plies) for move in judge_moves(engine, predictor, OPERA, piece)]
    assert [(it.label, it.losses) for it in split] == [(it.label, it.losses) for it in whole]


def test_a_review_follows_the_chances_to_mate_and_explains_the_blunder(engine, predictor):
    plies = review_plies(engine, predictor, SCHOLAR, range(8))
    assert 0.4 < plies[5].chances < 0.6 < 0.99 < plies[6].chances <= plies[7].chances == 1
    blunder = summarise(SCHOLAR, plies).moments[-1]
    assert (blunder.ply, blunder.label) == (5, "blunder")
    assert blunder.comment.startswith("3... Nf6?? took Black's winning chances from ")
    assert "It allows Qxf7#. A findable miss: " in blunder.comment
    (waiting,) = review_plies(engine, predictor, SCHOLAR.cut(5), [5])
    assert waiting.played is None and waiting.losses["g8f6"] > 0.4 > waiting.losses["g7g6"]


def test_a_move_is_found_from_the_rating_above_which_most_always_find_one():
    one, other = [0.6, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6], [0, 0.1, 0.1, 0.3, 0.3, 0.3, 0.3]
    assert (_found_from([one, other]), _found_from([one]), _found_from([other])) == (1700, 2600, None)
