from store.live import workers
from store.live.queue import SHARDS
from tests.waiting import until


async def settled_shares(redis, names):
    for _ in range(3):
        shares = [await workers.renew(redis, name, 600) for name in names]
    return shares


async def test_workers_share_the_shards_evenly(redis):
    for count in (1, 2, 3, 5, 20):
        shares = await settled_shares(redis, [f"w{number}" for number in range(count)])
        assert sorted(shard for share in shares for shard in share) == list(range(SHARDS))
        assert max(map(len, shares)) - min(map(len, shares)) <= 1
        assert await workers.alive(redis) == count


async def test_a_newcomer_moves_no_shard_between_the_others(redis):
    before = await settled_shares(redis, "ab")
    after = await settled_shares(redis, "abc")
    assert after[0] < before[0]
    assert after[1] < before[1]


async def test_shards_are_taken_over_when_a_lease_ends(redis):
    await settled_shares(redis, "abc")
    await workers.resign(redis, "c")
    await workers.renew(redis, "b", 0.05)

    async def holds_all():
        return len(await workers.renew(redis, "a", 600)) == SHARDS

    await until(holds_all)
    assert await workers.alive(redis) == 1
