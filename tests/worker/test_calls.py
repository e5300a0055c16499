import asyncio
import threading
from contextlib import asynccontextmanager

import pytest
from pydantic import BaseModel

from games.errors import UserError
from games.scheduling import SHARE, Share, checkpoint
from store.calls.client import OTHER_CALLS, URGENT_CALLS, NoAnswer, Refused, WorkerCall
from store.calls.jobs import MAX_UNFINISHED, JobState, TooManyJobs, WorkerJob
from store.calls.lane import CallLane
from store.connection import connect
from tests.waiting import until
from worker.calls.priority import PriorityGate
from worker.calls.server import CallServer
from worker.context import WorkerContext


class Word(BaseModel):
    text: str = ""


def call(redis, kind, *rest, **options):
    return WorkerCall(kind, Word, Word)(redis, *rest, **options)


async def shout(context, payload):
    return Word(text=await context.compute(str.upper, Word.model_validate_json(payload).text))


@asynccontextmanager
async def serving(redis, name="w", lease_seconds=60, **handlers):
    priority = PriorityGate()
    servers = [
        CallServer(
            CallLane(redis, stream, name),
            WorkerContext(redis, None),
            handlers,
            priority,
            urgent=stream == URGENT_CALLS,
            lease_seconds=lease_seconds,
        )
        for stream in (URGENT_CALLS, OTHER_CALLS)
    ]
    tasks = [asyncio.create_task(server.run()) for server in servers]
    try:
        yield priority
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for server in servers:
            await server.abandon()


async def test_answers_refusals_and_failures(redis):
    async def refuse(context, payload):
        raise UserError("Not today.")

    async def crash(context, payload):
        raise ValueError("a bug, which is not the user's to hear of")

    async with serving(redis, shout=shout, refuse=refuse, crash=crash):
        await redis.xadd(OTHER_CALLS, {"nonsense": b"\xff"})
        with pytest.raises(Refused, match="Not today"):
            await call(redis, "refuse", Word(), 60)
        with pytest.raises(Refused, match="no 'whisper' call"):
            await call(redis, "whisper", Word(), 60)
        with pytest.raises(NoAnswer, match="its log says why"):
            await call(redis, "crash", Word(), 60)
        assert await call(redis, "shout", Word(text="hi"), 60) == Word(text="HI")
    assert await redis.xlen(OTHER_CALLS) == 0


async def test_a_call_that_nobody_waits_for_is_not_worked_on(redis):
    asked = []

    async def note(context, payload):
        asked.append(payload)
        return Word()

    async def expired():
        return not await redis.keys("plyprint:call:*")

    with pytest.raises(NoAnswer, match="No worker answered"):
        await call(redis, "note", Word(text="late"), 0.05)
    await until(expired)
    async with serving(redis, note=note):
        await call(redis, "note", Word(text="in time"), 60)
    assert asked == [b'{"text":"in time"}']


async def test_without_redis_there_is_no_answer():
    async with connect("redis://127.0.0.1:9") as nowhere:
        with pytest.raises(NoAnswer, match="Redis cannot be reached"):
            await call(nowhere, "shout", Word(), 60)


async def test_a_dead_workers_call_is_taken_over(redis):
    started = asyncio.Event()

    async def hang(context, payload):
        started.set()
        await asyncio.Event().wait()

    async with serving(redis, "doomed", shout=hang):
        answer = asyncio.create_task(call(redis, "shout", Word(text="hi"), 120))
        await started.wait()
    async with serving(redis, "heir", lease_seconds=0.2, shout=shout):
        assert await answer == Word(text="HI")


async def test_urgent_calls_pass_the_others_and_hold_back_other_work(redis):
    release, begun = asyncio.Event(), []

    async def slow(context, payload):
        begun.append(payload)
        await release.wait()
        return Word()

    async with serving(redis, slow=slow, shout=shout) as priority:
        crowd = [asyncio.create_task(call(redis, "slow", Word(), 120)) for _ in range(20)]
        await until(lambda: len(begun) == 20)
        assert await call(redis, "shout", Word(text="go"), 60, urgent=True) == Word(text="GO")

        crowd.append(asyncio.create_task(call(redis, "slow", Word(), 120, urgent=True)))
        await until(lambda: len(begun) == 21)
        giving_way = asyncio.create_task(priority.give_way())
        await asyncio.sleep(0)
        assert not giving_way.done()
        release.set()
        await asyncio.gather(giving_way, *crowd)


async def test_a_call_is_charged_to_the_client_who_caused_it(redis):
    async def whose(context, payload):
        return Word(text="/".join(await context.compute(SHARE.get)))

    SHARE.set(Share("ann", "GET /cards"))
    async with serving(redis, whose=whose):
        assert (await call(redis, "whose", Word(), 60)).text == "ann/whose"


JOB = WorkerJob("job", Word, Word)


async def test_a_job_runs_once_for_its_key_reports_its_progress_and_keeps_its_result(redis):
    asked, release = [], asyncio.Event()

    async def job(context, payload):
        asked.append(payload)
        await context.report(0.5, Word(text="half"))
        await release.wait()
        return Word(text="all")

    async def half_done():
        return await JOB.state(redis, "a") == JobState(False, 0.5, Word(text="half"))

    assert await JOB.state(redis, "a", 60) is None
    assert await asyncio.gather(*(JOB(redis, "a", Word()) for _ in range(20))) == [JobState()] * 20
    async with serving(redis, job=job):
        await until(half_done)
        release.set()
        assert await JOB(redis, "a", Word(), 60) == JobState(True, 1, Word(text="all"))
    assert (await JOB(redis, "a", Word())).result == Word(text="all")
    assert len(asked) == 1
    assert not await redis.keys("plyprint:call:*") and not await redis.xlen(OTHER_CALLS)


async def test_a_jobs_refusal_reaches_those_who_poll_and_is_not_kept_for_long(redis):
    async def job(context, payload):
        raise UserError("No games.")

    async with serving(redis, job=job):
        with pytest.raises(Refused, match="No games"):
            await JOB(redis, "a", Word(), 60)
    (name,) = await redis.keys("plyprint:job:*")
    assert await redis.ttl(name) <= 10


async def test_a_client_may_have_only_so_many_jobs_under_way(redis):
    for number in range(MAX_UNFINISHED):
        await JOB(redis, str(number), Word())
    with pytest.raises(TooManyJobs):
        await JOB(redis, "more", Word())
    await JOB(redis, "0", Word())
    await JOB.forget(redis, "0")
    await JOB(redis, "more", Word())
    SHARE.set(Share("another"))
    await JOB(redis, "theirs", Word())


async def test_work_that_nobody_wants_any_more_stops_and_leaves_nothing(redis):
    begun, stopped = threading.Event(), threading.Event()

    def spin():
        begun.set()
        try:
            while not stopped.wait(0.01):
                checkpoint()
        finally:
            stopped.set()

    async def job(context, payload):
        await context.compute(spin)

    async def drained():
        return not await redis.xlen(OTHER_CALLS)

    async with serving(redis, lease_seconds=0.5, job=job):
        await JOB(redis, "a", Word())
        await until(begun.is_set)
        await JOB.forget(redis, "a")
        await until(stopped.is_set)
        await until(drained)
    assert await JOB.state(redis, "a") is None
    assert not await redis.keys("plyprint:reply:*")
