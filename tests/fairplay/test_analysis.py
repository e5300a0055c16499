from contextlib import closing

import chess
import pytest

from fairplay.analysis import CACHE_FILE, SCREEN, EnginePool, move_values
from fairplay.stats.turns import LOPSIDED, OPENING, REPEATED, screened
from games.classics import classic_games
from games.errors import UserError
from games.game import Side
from games.stockfish import MATE, Stockfish, find_stockfish
from tests.fairplay.fixtures import game_of

ITALIAN = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2P2N2/PP1P1PPP/RNBQK2R w KQkq -"
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - -"


def test_every_legal_move_is_valued_and_earlier_searches_leave_no_trace():
    with closing(Stockfish(find_stockfish(), 60)) as engine:
        first = move_values(engine, ITALIAN, SCREEN)
        assert next(iter(move_values(engine, BACK_RANK, SCREEN).items())) == ("a1a8", MATE)
        assert list(move_values(engine, ITALIAN, SCREEN).items()) == list(first.items())
    assert first.keys() == {move.uci() for move in chess.Board(f"{ITALIAN} 0 1").legal_moves}
    assert next(iter(first.values())) == max(first.values())
    assert first["c4a6"] < -150


def test_the_cache_outlives_the_process_and_is_kept_by_engine(tmp_path, monkeypatch):
    with closing(EnginePool(find_stockfish(), tmp_path)) as engines:
        found = engines.values([ITALIAN, BACK_RANK, ITALIAN], SCREEN)
    monkeypatch.setattr("fairplay.analysis.move_values", lambda *_: {"searched": 1})
    with closing(EnginePool(find_stockfish(), tmp_path)) as engines:
        assert [list(each.items()) for each in engines.values([ITALIAN], SCREEN)] == [list(found[2].items())]
        engines.engine_name = "Stockfish 99"
        assert engines.values([ITALIAN], SCREEN) == [{"searched": 1}]


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / CACHE_FILE).write_text("not a database, " * 100)
    with pytest.raises(UserError, match="safe to delete"):
        EnginePool(find_stockfish(), tmp_path)


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("fairplay.analysis.move_values", lambda *_: {"e2e4" * 5000: 1})
    with closing(EnginePool(find_stockfish(), tmp_path)) as pool, pytest.raises(UserError, match="disk is full"):
        pool._cache.execute("PRAGMA max_page_count = 1")
        pool.values([ITALIAN], SCREEN)


def test_an_engine_that_is_killed_is_replaced_and_gives_the_same_values():
    with closing(Stockfish(find_stockfish(), 60)) as engine:
        first = move_values(engine, ITALIAN, SCREEN)
        engine.kill()
        assert list(move_values(engine, ITALIAN, SCREEN).items()) == list(first.items())


def test_every_turn_is_used_or_left_out_for_a_reason(engines, predictor):
    shuffle = game_of("A", "B", ["g1f3", "g8f6", "f3g1", "f6g8"] * 7)
    opera = game_of("A", "B", classic_games()[1].moves)
    sides = [Side(shuffle, 0), Side(opera, 1)]
    table, left_out = screened(sides, engines, predictor)
    assert (left_out[OPENING], left_out[REPEATED]) == (16, 4)
    assert left_out[LOPSIDED] > 0
    assert len(table) + left_out.total() == sum(len(side.plies) for side in sides)
    assert [turn.played for turn in table.turns()] == [
        sides[n].game.moves[p] for n, p in zip(table.game, table.ply, strict=True)
    ]
    assert table.segments.total(table.human) == pytest.approx(1, abs=1e-3)
