from contextlib import closing

import chess
import pytest

from games.engine.move_values import ValueEngine
from games.engine.pool import CACHE_FILE, EnginePool, Search
from games.engine.stockfish import MATE, find_stockfish
from games.errors import UserError

ITALIAN = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2P2N2/PP1P1PPP/RNBQK2R w KQkq -"
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - -"


@pytest.fixture
def pool(tmp_path):
    with closing(EnginePool(find_stockfish(), tmp_path)) as pool:
        yield pool


def test_the_cache_outlives_the_process_and_is_kept_by_engine(pool, tmp_path, monkeypatch):
    found = pool.values([ITALIAN, BACK_RANK, ITALIAN])
    assert found[0].keys() == {move.uci() for move in chess.Board(f"{ITALIAN} 0 1").legal_moves}
    monkeypatch.setattr(ValueEngine, "move_values", lambda *_: {"searched": [1]})
    with closing(EnginePool(find_stockfish(), tmp_path)) as later:
        assert later.values([ITALIAN]) == [found[2]]
        later.engine_name = "Stockfish 99"
        assert later.values([ITALIAN]) == [{"searched": [1]}]


def test_lines_come_best_first_and_their_progress_is_told(pool):
    told, search = [], Search(depth=8, lines=3)
    pool.on_progress = lambda *step: told.append(step)
    italian, (mate, *others) = pool.lines([ITALIAN, BACK_RANK], search)
    assert mate == (["a1a8"], MATE - 1) and len(others) == 2
    assert [line.value for line in italian] == sorted((line.value for line in italian), reverse=True)
    assert pool.lines([ITALIAN], search) == [italian]
    assert told == [(search, 2, 2)]


def test_a_deep_search_and_the_screening_leave_no_trace_on_each_other(pool):
    values, lines = pool.values([ITALIAN]), pool.lines([ITALIAN], Search(14, 2))
    pool.engine_name = "not in the cache"
    assert (pool.values([ITALIAN]), pool.lines([ITALIAN], Search(14, 2))) == (values, lines)


def test_an_engine_that_is_killed_is_replaced_and_gives_the_same_values(pool):
    first = pool.values([ITALIAN])
    pool._engines.run(ValueEngine.kill)
    pool.engine_name = "not in the cache"
    assert pool.values([ITALIAN]) == first


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / CACHE_FILE).write_text("not a database, " * 100)
    with pytest.raises(UserError, match="safe to delete"):
        EnginePool(find_stockfish(), tmp_path)


def test_a_full_disk_is_named(pool, monkeypatch):
    monkeypatch.setattr(ValueEngine, "move_values", lambda *_: {"e2e4" * 5000: [1]})
    pool._cache.execute("PRAGMA max_page_count = 1")
    with pytest.raises(UserError, match="disk is full"):
        pool.values([ITALIAN])
