from contextlib import closing

import chess
import pytest
from chess.engine import Limit

from games.stockfish import MATE, EngineError, NoStockfish, Stockfish, find_stockfish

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
