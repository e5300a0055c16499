import asyncio

from store.keys import notice_channel
from store.live.notices import Changes, NewPly, Notices
from tests.waiting import until


async def heard(changes):
    return await asyncio.wait_for(anext(changes), 60)


async def test_a_slow_follower_hears_of_the_earliest_change():
    changes = Changes()
    for first in (7, 4, 9):
        changes.note(first)
    assert await heard(changes) == 4
    changes.note(10)
    assert await heard(changes) == 10


async def test_only_a_lone_notice_brings_its_ply():
    changes, ply = Changes(), NewPly(b"r1", b"r2", b"{}", b"record")
    changes.note(5, ply)
    assert (await heard(changes), changes.new_ply) == (5, ply)
    changes.note(0)
    changes.note(6, ply)
    assert (await heard(changes), changes.new_ply) == (0, None)


async def test_followers_share_a_subscription_that_ends_with_the_last(redis):
    async def subscribers():
        return (await redis.pubsub_numsub(notice_channel("g")))[0][1]

    async def nobody():
        return await subscribers() == 0

    async with Notices(redis) as notices:
        async with notices.follow("g") as one:
            assert await heard(one) == 0
            async with notices.follow("g") as other:
                assert await heard(other) == 0
                await redis.publish(notice_channel("g"), 5)
                assert (await heard(one), await heard(other), await subscribers()) == (5, 5, 1)
        async with notices.follow("g") as straight_after:
            assert await heard(straight_after) == 0
        await until(nobody)


async def test_after_a_lost_connection_followers_start_over(redis):
    async with Notices(redis) as notices, notices.follow("g") as changes:
        await heard(changes)
        await redis.client_kill_filter(_type="pubsub")
        assert await heard(changes) == 0
        await redis.publish(notice_channel("g"), 3)
        while (first := await heard(changes)) == 0:
            pass
        assert first == 3
