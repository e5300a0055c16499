from contextlib import closing

import chess
import pytest
from chess.engine import Limit

from games.engine.move_values import DEPTHS, ValueEngine
from games.engine.stockfish import MATE, EngineError, NoStockfish, Stockfish, find_stockfish

BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1"


@pytest.fixture
def engine():
    with closing(Stockfish(find_stockfish(), 60)) as engine:
        yield engine


def test_lines_come_best_first_from_the_movers_side(engine):
    mate, second = engine.analyse(BACK_RANK, Limit(depth=4), lines=2)
    assert (mate.pv, mate.value) == (["a1a8"], MATE - 1)
    assert 200 < second.value < MATE - 1
    (mated,) = engine.analyse(BACK_RANK, Limit(depth=4), moves=["g1f1", "g8h8", "f1g1"], among=["h8g8"])
    assert (mated.pv, mated.value) == (["h8g8", "a1a8"], 1 - MATE)
    assert engine.play(BACK_RANK, Limit(nodes=500)) == "a1a8"


def test_a_search_past_its_deadline_fails_and_the_next_one_works(engine, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(EngineError, match="no answer in"):
        patch.setattr(engine, "_timeout", 0.05)
        engine.analyse(chess.STARTING_FEN, Limit(depth=99))
    assert engine.analyse(BACK_RANK, Limit(depth=2))[0].pv == ["a1a8"]


@pytest.mark.parametrize("script", ["exit 0", "exec sleep 600", "exec yes"])
def test_a_program_that_is_not_an_engine_is_refused(tmp_path, script):
    (program := tmp_path / "other").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    with pytest.raises(EngineError, match="Is it Stockfish"):
        Stockfish(program, 0.1)


def test_a_wrong_path_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
    with pytest.raises(NoStockfish, match="/no/such/engine"):
        find_stockfish()


def test_every_move_has_shallow_values_and_the_best_have_deep_ones():
    with closing(ValueEngine(find_stockfish())) as engine:
        values = engine.move_values(BACK_RANK)
        engine.move_values(chess.STARTING_FEN)
        assert engine.move_values(BACK_RANK) == values
    assert values.keys() == {move.uci() for move in chess.Board(BACK_RANK).legal_moves}
    assert values["a1a8"] == [MATE - 1] * len(DEPTHS)
    assert [sum(each[depth] is not None for each in values.values()) for depth in (2, 3, 4)] == [len(values), 4, 1]


def test_values_do_not_depend_on_the_size_of_a_pawn(tmp_path):
    doubled = r"""perl -pe 'BEGIN { $| = 1 } s/score cp (-?\d+)/"score cp " . 2 * $1/e'"""
    (program := tmp_path / "other").write_text(f"#!/bin/sh\n{find_stockfish()} | {doubled}\n")
    program.chmod(0o755)
    with closing(ValueEngine(find_stockfish())) as ours, closing(ValueEngine(program)) as other:
        expected, found = (engine.move_values(BACK_RANK) for engine in (ours, other))
        assert other.scale == pytest.approx(ours.scale / 2, abs=0.01)
    assert [found[move][0] for move in expected] == pytest.approx([each[0] for each in expected.values()], rel=0.03)
