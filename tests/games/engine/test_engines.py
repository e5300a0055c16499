import threading
from contextlib import closing
from itertools import count, islice

import pytest

from games.engine import engines as module
from games.engine.engines import Engines
from games.engine.stockfish import EngineError


@pytest.fixture
def engines(monkeypatch):
    monkeypatch.setattr(module, "usable_cores", lambda: 2)
    with closing(Engines()) as engines:
        yield engines


def test_calls_run_side_by_side_and_come_back_in_order(engines):
    second_done = threading.Event()

    def work(engine, number):
        if number == 0:
            assert second_done.wait(60)
        if number == 2:
            second_done.set()
        return number, engine

    numbers, used = zip(*engines.map(work, zip(range(20))), strict=True)
    assert numbers == tuple(range(20)) and len(set(used)) == 2


def test_an_endless_list_is_read_only_a_little_ahead(engines):
    numbers = count()
    assert list(islice(engines.map(lambda _, number: number, zip(numbers)), 3)) == [0, 1, 2]
    assert next(numbers) < 20


def test_a_failure_is_raised_at_its_place(engines):
    def work(_, number):
        if number == 1:
            raise EngineError("it died")
        return number

    results = engines.map(work, zip(range(5)))
    assert next(results) == 0
    with pytest.raises(EngineError, match="it died"):
        next(results)
