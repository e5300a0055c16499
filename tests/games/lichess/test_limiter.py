import asyncio

import pytest

from games.lichess.limiter import LocalLimiter, Pool
from store.limiter import RedisLimiter
from tests.games.watching import running
from tests.waiting import until

ONE, TWO = Pool("one", 1), Pool("two", 2)


@pytest.fixture(params=["local", "redis"])
def limiter(request, redis):
    """Makes a limiter as each new user of it would."""
    local = LocalLimiter()
    return (lambda: local) if request.param == "local" else (lambda: RedisLimiter(redis))


async def in_line(limiter, log, name, **options):
    """A task that wants the one slot, once it has asked for it."""
    take, asked = limiter._take, asyncio.Event()

    async def noting(*arguments):
        taken = await take(*arguments)
        asked.set()
        return taken

    async def use():
        async with limiter.slot(ONE, **options):
            log.append(name)

    limiter._take = noting
    task = asyncio.create_task(use())
    await asked.wait()
    del limiter._take
    return task


async def test_a_pool_is_filled_but_never_overfilled(limiter):
    inside, counts = set(), []

    async def use(number):
        async with limiter().slot(TWO):
            inside.add(number)
            counts.append(len(inside))
            await until(lambda: 2 in counts)
            inside.remove(number)

    await asyncio.gather(*map(use, range(6)))
    assert (len(counts), max(counts)) == (6, 2)


async def test_people_go_before_background_work_and_leavers_hold_nobody_up(limiter):
    log = []
    async with limiter().slot(ONE):
        tasks = [await in_line(limiter(), log, "background", background=True)]
        (await in_line(limiter(), log, "gone")).cancel()
        tasks += [await in_line(limiter(), log, name) for name in ("first", "second")]
    await asyncio.gather(*tasks)
    assert log == ["first", "second", "background"]


async def test_a_pause_is_shared_and_never_shortened(limiter):
    await limiter().pause(600)
    await limiter().pause(1)
    assert await limiter().paused_for() > 300
    log = []
    task = await in_line(limiter(), log, "early")
    task.cancel()
    await asyncio.wait([task])
    assert not log


async def test_a_live_holder_keeps_its_slot_and_a_dead_one_loses_it(redis):
    assert await RedisLimiter(redis, lease_seconds=0.1)._take(ONE, "a process that died", False)
    holders, taken = "plyprint:lichess:one:holders", asyncio.Event()

    async def hold():
        async with RedisLimiter(redis, lease_seconds=0.4).slot(ONE):
            taken.set()
            await asyncio.Future()

    async with running(hold()):
        await asyncio.wait_for(taken.wait(), 60)
        ((holder, first_lease),) = await redis.zrange(holders, 0, -1, withscores=True)

        async def renewed():
            return await redis.zscore(holders, holder) > first_lease

        await until(renewed)
    assert not await redis.exists(holders)
