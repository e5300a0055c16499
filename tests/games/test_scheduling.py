"""The scheduler, on a clock that only the pieces move."""

import asyncio
import threading
from itertools import groupby

import pytest

from games import scheduling
from games.scheduling import SHARE, Scheduler, Share, TooSlow, checkpoint
from tests.waiting import until

STEP = 1 / 64


class Bench:
    def __init__(self):
        self.now, self.log = 0.0, []
        self.scheduler = Scheduler(clock=lambda: self.now)

    def start(self, who, function, *args):
        async def run():
            SHARE.set(Share(*who.split("/")))
            return await self.scheduler.run(function, *args)

        return asyncio.create_task(run())

    def work(self, who, steps):
        for _ in range(steps):
            self.log.append(who)
            self.now += STEP
            checkpoint()

    def is_paused(self):
        return self.scheduler._begun and not self.scheduler._running

    async def race(self, *pieces):
        """Queue (who, steps) behind another piece, so that all wait before any runs."""
        go = threading.Event()
        tasks = [self.start("starter", go.wait)]
        tasks += [self.start(who, self.work, who, steps) for who, steps in pieces]
        await asyncio.sleep(0)
        go.set()
        await asyncio.gather(*tasks)


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr(scheduling, "MAX_PAUSE_SECONDS", 120)
    monkeypatch.setattr(scheduling, "TICK_SECONDS", 120)
    return Bench()


async def test_one_piece_passes_another_clients_hundreds(bench):
    await bench.race(*[("flood", 1)] * 300, ("bystander", 1))
    assert bench.log.index("bystander") <= 1


async def test_clients_get_equal_time_whatever_the_size_of_their_pieces(bench):
    await bench.race(*[("small", 1)] * 60, ("large", 60))
    assert abs(bench.log[:80].count("small") - 40) <= 2


async def test_more_kinds_of_work_get_a_client_no_more_time(bench):
    await bench.race(("ann/a", 60), ("ann/b", 60), ("ann/c", 60), ("bob/a", 60))
    assert abs(bench.log[:90].count("bob/a") - 45) <= 4


async def test_a_clients_short_work_passes_their_own_long_work(bench):
    await bench.race(*[("ann/card", 50)] * 3, ("ann/move", 1))
    assert bench.log.index("ann/move") <= 1


async def test_a_newcomer_goes_first_but_only_for_its_head_start(bench):
    await bench.race(("old", 500))
    bench.log.clear()
    await bench.race(("old", 30), ("new", 30))
    runs = [(who, len(list(steps))) for who, steps in groupby(bench.log)]
    assert runs[0][0] == "new" and max(length for _, length in runs[:-1]) <= scheduling.HEAD_START_SECONDS / STEP + 2


async def test_a_piece_without_checkpoints_holds_up_nobody(bench, monkeypatch):
    monkeypatch.setattr(scheduling, "TICK_SECONDS", 0.001)
    await bench.race(("bystander", 50))
    release = threading.Event()
    stuck = bench.start("stuck", release.wait)
    quick = bench.start("bystander", int)
    await asyncio.sleep(0)
    bench.now += 1
    assert await asyncio.wait_for(quick, 120) == 0
    release.set()
    await stuck


async def test_pieces_pause_while_the_scheduler_is_held(bench):
    go = threading.Event()

    def work():
        bench.log.append("begun")
        go.wait()
        bench.work("card", 3)

    with bench.scheduler.held():
        task = bench.start("card", work)
        await until(bench.is_paused)
        assert bench.log == []
    await until(lambda: bench.log)
    with bench.scheduler.held():
        go.set()
        await until(bench.is_paused)
        assert bench.log == ["begun", "card"]
    await task
    assert bench.log == ["begun", *["card"] * 3]


async def test_a_hold_or_a_lock_cannot_stop_work_for_good(bench, monkeypatch):
    monkeypatch.setattr(scheduling, "MAX_PAUSE_SECONDS", 0.001)
    lock = threading.Lock()

    def locked(who):
        with lock:
            bench.work(who, 20)

    with bench.scheduler.held():
        await asyncio.gather(bench.start("ann", locked, "ann"), bench.start("bob", locked, "bob"))
    assert len(bench.log) == 40


async def test_cancelled_pieces_stop_or_never_begin(bench):
    with bench.scheduler.held():
        tasks = [bench.start("ann", bench.work, who, 100) for who in ("paused", "waiting")]
        await until(bench.is_paused)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    await bench.race(("ann", 1))
    assert bench.log == ["ann"]


async def test_a_piece_is_stopped_by_its_own_time_and_not_by_its_wait(bench):
    bench.scheduler = Scheduler(max_seconds=1, clock=lambda: bench.now)
    await bench.race(*[(who, 50) for who in "abc"])
    with pytest.raises(TooSlow, match="more than 1 seconds"):
        await bench.race(("slow", 100))
    assert bench.log.count("slow") < 70


async def test_errors_reach_the_caller_and_threads_are_bounded(bench):
    with pytest.raises(ZeroDivisionError):
        await bench.start("ann", divmod, 1, 0)
    names = await asyncio.gather(
        *(bench.start(str(n), lambda: (bench.work("", 3), threading.get_ident())[1]) for n in range(50))
    )
    assert len(set(names)) <= scheduling.MAX_BEGUN
