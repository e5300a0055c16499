import asyncio
from contextlib import asynccontextmanager

import pytest
from pydantic import BaseModel

from games.errors import UserError
from store.calls.client import OTHER_CALLS, URGENT_CALLS, NoAnswer, Refused, WorkerCall
from store.calls.lane import CallLane
from store.connection import connect
from tests.waiting import until
from worker.calls.priority import PriorityGate
from worker.calls.server import AT_ONCE, CallServer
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


async def test_urgent_calls_pass_a_full_lane_and_hold_back_other_work(redis):
    release, begun = asyncio.Event(), []

    async def slow(context, payload):
        begun.append(payload)
        await release.wait()
        return Word()

    async with serving(redis, slow=slow, shout=shout) as priority:
        crowd = [asyncio.create_task(call(redis, "slow", Word(), 120)) for _ in range(AT_ONCE + 2)]
        await until(lambda: len(begun) == AT_ONCE)
        assert await call(redis, "shout", Word(text="go"), 60, urgent=True) == Word(text="GO")

        crowd.append(asyncio.create_task(call(redis, "slow", Word(), 120, urgent=True)))
        await until(lambda: len(begun) == AT_ONCE + 1)
        giving_way = asyncio.create_task(priority.give_way())
        await asyncio.sleep(0)
        assert not giving_way.done()
        release.set()
        await asyncio.gather(giving_way, *crowd)
