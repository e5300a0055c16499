"""The queue of review jobs, and the fair sharing of a reviewer. Costs are made up, so no test needs a clock."""

import asyncio
from collections import Counter
from functools import partial

import pytest

from fairplay.intake.event import EventOptions
from fairplay.intake.submission import Submission
from games.errors import UserError
from store import api_keys, reviews, scrub
from store.keys import key
from worker.reviews import jobs
from worker.reviews.pieces import PIECE_SECONDS, Pieces

SUBMISSION = Submission(source="open.pgn", fetch=False, options=EventOptions()).model_dump_json().encode()


def outputs_of(task, players=2):
    """What each stage leaves for the later ones."""
    if task.stage != "read":
        return {task.part: task.part.upper().encode()}
    cases = {f"case:{number}": b"case %d" % number for number in range(players)}
    shown = {"job:title": "Title", "job:notes": '["a note"]', "job:players": players}
    return shown | cases | {"summary": b"summary", "event": b"games", "calibration": b"calibration"}


async def read_event(redis, players=2, owner="org"):
    job = await reviews.submit(redis, owner, "event", [b"submission", b"games"])
    task = await reviews.next_turn(redis, 60)
    assert await reviews.inputs_of(redis, task) == [b"", b"submission", b"games"]
    await reviews.finish(redis, task, outputs_of(task, players))
    return job


class Process:
    """Runs made-up work through the real Pieces. A job's players each take `steps[job]` steps of `seconds[job]`."""

    def __init__(self, redis):
        self.redis, self.now, self.spent, self.costs = redis, 0, Counter(), {}
        self.pieces = Pieces(lambda: self.now)
        self.reviewer = jobs.Reviewer(redis, self)

    async def submit(self, owner, steps, seconds=PIECE_SECONDS, submission=SUBMISSION):
        job = await reviews.submit(self.redis, owner, "event", [submission])
        self.costs[job.id] = steps, seconds
        return job.id

    async def ask(self, task, inputs, held):
        self.pieces.keep_only(held)
        if inputs:
            self.pieces.begin(task.token, partial(self._work, task))
        return self.pieces.run(task.token)

    async def run_until(self, owner, job):
        while (await reviews.find(self.redis, owner, job)).state != "done":
            assert await self.reviewer.take_turn()

    def _work(self, task):
        steps, seconds = self.costs[task.job]
        for step in range(steps if task.stage == "screen" else 0):
            self.now += seconds
            self.spent[task.job] += seconds
            self.pieces.pause(f"step {step}")
        return outputs_of(task)


@pytest.fixture
async def process(redis):
    yield (process := Process(redis))
    await process.reviewer.release_all()


async def test_stages_wait_for_every_player_and_only_the_report_and_the_games_are_kept(redis):
    job, seen = await read_event(redis), {}
    for count in (2, 1, 2, 1):
        tasks = [await reviews.next_turn(redis, 60) for _ in range(count)]
        assert await reviews.next_turn(redis, 60) is None
        for task in tasks:
            assert (await reviews.find(redis, "org", job.id)).stage == task.stage
            seen[task.part] = await reviews.inputs_of(redis, task)
            for _ in range(2):  # the client may repeat a command whose answer was lost
                await reviews.finish(redis, task, outputs_of(task))
    assert seen["field"] == [b"calibration", b"SCREEN:0", b"SCREEN:1"]
    assert seen["examine:1"] == [b"calibration", b"FIELD", b"case 1"]
    assert seen["report"] == [b"summary", b"FIELD", b"EXAMINE:0", b"EXAMINE:1"]
    done = await reviews.find(redis, "org", job.id)
    assert (done.state, done.title, done.notes, done.players_done, done.editions) == ("done", "Title", ["a note"], 2, 1)
    assert await reviews.report(redis, job.id, 1) == b"REPORT"
    kept = {key("review", job.id, *part) for part in ((), ("reports",), ("event",))} | {key("reviews-of", "org")}
    assert {name.decode() for name in await redis.keys()} == kept


async def test_a_lapsed_task_goes_to_another_worker_and_the_first_is_ignored(redis):
    job = await read_event(redis, players=1)
    lapsed, taken = await reviews.next_turn(redis, -1), await reviews.next_turn(redis, 60)
    assert (taken.part, taken.attempt) == (lapsed.part, 2)
    assert not await reviews.renew(redis, lapsed, 60)
    await reviews.fail(redis, lapsed, "late")
    await reviews.release(redis, taken)
    assert (await reviews.next_turn(redis, 60)).attempt == 2
    assert (await reviews.find(redis, "org", job.id)).state == "running"


@pytest.mark.parametrize("large_jobs", [1, reviews.MAX_ACTIVE])
async def test_a_small_review_gets_half_of_the_reviewer_however_much_another_key_asks(redis, process, large_jobs):
    large = [await process.submit("large", steps=10**6, seconds=1) for _ in range(large_jobs)]
    for _ in range(30):
        await process.reviewer.take_turn()
    assert (await reviews.find(redis, "large", large[0])).progress.startswith("step")
    before, small = process.now, await process.submit("small", steps=40)
    await process.run_until("small", small)
    assert process.spent[small] == 2 * 40 * PIECE_SECONDS  # no step was done twice
    assert process.now - before == pytest.approx(2 * process.spent[small], abs=large_jobs + 1)


async def test_a_job_that_had_spare_workers_to_itself_is_not_starved_for_it(redis):
    slow, busy = [await read_event(redis, players, owner) for players, owner in ((1, "one"), (9, "two"))]
    tasks = [await reviews.next_turn(redis, 60) for _ in range(2)]
    tasks = {task.job: task for task in tasks}
    for _ in range(100):
        await reviews.charge(redis, tasks[busy.id], 1)
    waited = 0
    while await reviews.next_turn(redis, 60, tasks) == slow.id:
        await reviews.charge(redis, tasks[slow.id], 1)
        waited += 1
    assert waited <= reviews.MAX_DEBT_SECONDS + 2


async def test_a_slow_export_holds_up_nobody(redis, process, monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(jobs, "fetch_event", lambda *_: asyncio.Event().wait())
    fetched = Submission(source="swiss:swiss001", fetch=True, options=EventOptions()).model_dump_json().encode()
    slow = await process.submit("one", 1, submission=fetched)
    await process.reviewer.take_turn()
    small = await process.submit("two", 1)
    while (await reviews.find(redis, "two", small)).state != "done":
        await process.reviewer.take_turn()
    assert (await reviews.find(redis, "one", slow)).stage == "read"


async def test_an_addition_that_fails_leaves_the_review_as_it_was(redis, process):
    job = await process.submit("org", 1)
    with pytest.raises(reviews.CannotExtend, match="under way"):
        await reviews.extend(redis, "org", job, [b"round 2"])
    await process.run_until("org", job)
    await reviews.extend(redis, "org", job, [b"junk"])
    await reviews.fail(redis, await reviews.next_turn(redis, 60), "no games found")
    failed = await reviews.find(redis, "org", job)
    assert (failed.state, failed.editions, await reviews.report(redis, job, 1)) == ("failed", 1, b"REPORT")
    await reviews.extend(redis, "org", job, [b"round 2"])
    assert await reviews.inputs_of(redis, await reviews.next_turn(redis, 60)) == [b"games", b"round 2"]
    assert (await reviews.find(redis, "org", job)).error is None


async def test_deleting_a_running_job_leaves_nothing_even_when_its_worker_returns(redis, process):
    job = await process.submit("org", 1)
    await process.run_until("org", job)
    await reviews.extend(redis, "org", job, [b"round 2"])
    task = await reviews.next_turn(redis, 60)
    await reviews.delete(redis, "org", job)
    await reviews.charge(redis, task, 1)
    await reviews.finish(redis, task, outputs_of(task))
    assert not await reviews.renew(redis, task, 60)
    assert await redis.keys() == [scrub.MARKS.encode()]


async def test_a_job_that_an_upgrade_interrupted_says_so(redis):
    await redis.hset(key("review", "old"), mapping={"id": "old", "state": "running", "players": 2})
    await redis.zadd(key("review-tasks"), {"old:0": 0, "old:1": 1})
    assert await reviews.next_turn(redis, 60) is None
    assert b"upgraded" in await redis.hget(key("review", "old"), "error")


async def test_one_key_cannot_fill_the_queue(redis):
    jobs = [await reviews.submit(redis, "org", "event", [b""]) for _ in range(reviews.MAX_ACTIVE)]
    with pytest.raises(reviews.TooManyReviews):
        await reviews.submit(redis, "org", "event", [b""])
    await reviews.submit(redis, "other", "event", [b""])
    await reviews.cancel(redis, jobs[0].id)
    await reviews.submit(redis, "org", "event", [b""])


async def test_keys_are_stored_hashed_and_can_be_rotated_and_revoked(redis):
    first = await api_keys.create(redis, "club")
    assert first not in str(await redis.hgetall(api_keys.KEYS))
    with pytest.raises(UserError, match="already"):
        await api_keys.create(redis, "club")
    record, second = await api_keys.check(redis, first), await api_keys.rotate(redis, "club")
    assert (await api_keys.check(redis, first), await api_keys.check(redis, second)) == (None, record)
    await api_keys.revoke(redis, "club")
    assert await api_keys.check(redis, second) is None
