import numpy as np
import pytest

from fairplay.stats.turns import LOPSIDED, OPENING, REPEATED, deepened, screened
from games.classics import classic_games
from games.game import Side
from games.players import sides_of
from tests.fairplay.fixtures import game_of, human_games


def moves_played(positions):
    return positions.move[positions.chosen].astype(str).tolist()


def test_every_turn_is_used_or_left_out_for_a_reason(engines, predictor):
    shuffle = game_of("A", "B", ["g1f3", "g8f6", "f3g1", "f6g8"] * 7)
    opera = game_of("A", "B", classic_games()[1].moves)
    sides = [Side(shuffle, 0), Side(opera, 1)]
    table, left_out = screened(sides, engines, predictor)
    assert (left_out[OPENING], left_out[REPEATED]) == (16, 4)
    assert left_out[LOPSIDED] > 0
    assert len(table) + left_out.total() == sum(len(side.plies) for side in sides)
    assert moves_played(table) == [sides[n].game.moves[p] for n, p in zip(table.game, table.ply, strict=True)]
    assert table.segments.total(table.human) == pytest.approx(1, abs=1e-3)


def test_games_without_a_turn_that_counts_give_an_empty_set(engines, predictor, judge):
    table, _ = screened([Side(game_of("A", "B", ["e2e4", "e7e5"]), 0)], engines, predictor)
    assert len(table) == len(deepened(table, engines, judge.params.deep_search)) == 0


def test_a_deep_search_ranks_the_same_moves_by_its_own_lines(engines, predictor, judge):
    table = screened(sides_of(human_games(), "Hana")[:1], engines, predictor)[0]
    deep = deepened(table, engines, search := judge.params.deep_search)
    firsts = [lines[0].pv[0] for lines in engines.lines(list(table.position), search)]
    assert deep.move[deep.segments.starts].astype(str).tolist() == firsts
    assert moves_played(deep) == moves_played(table)
    assert (deep.human[deep.chosen] == table.human[table.chosen]).all()
    assert (np.diff(deep.pawns)[deep.segments.ranks[1:] > 0] <= 0).all()


def test_stronger_players_lose_less(engines, predictor):
    table = screened(sides_of(human_games(rating=1800), "Hana"), engines, predictor)[0]
    stronger = table.segments.softmax(np.log(table.human + 1e-12) + table.slope)
    assert stronger @ table.loss < 0.9 * table.human @ table.loss


def test_a_broadcast_is_judged_like_the_games_of_the_calibration(engines, predictor):
    """Those have no clocks, no time control, and FIDE's ratings from before March 2024."""
    moves = classic_games()[2].moves
    clocks = tuple(5400.0 - 30 * ply for ply in range(len(moves)))
    old = game_of("A", "B", moves, 1500, site="otb", base=None, increment=0, speed=None, date="2024-02-29")
    new = game_of("A", "B", moves, 1700, site="otb", base=5400, speed="classical", clocks=clocks, date="2024-03-01")
    then, now = (screened([Side(game, 0)], engines, predictor)[0] for game in (old, new))
    assert (now.human == then.human).all() and (now.context == then.context).all()
    assert np.isfinite(now.seconds).all()
