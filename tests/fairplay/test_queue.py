import pytest

from games.errors import UserError
from store import api_keys, reviews, scrub
from store.keys import key


async def read_event(redis, players=2, owner="org"):
    job = await reviews.submit(redis, owner, "event", [b"submission", b"games"])
    task = await reviews.claim(redis, 60)
    assert await reviews.inputs_of(redis, task) == [b"submission", b"games"]
    await reviews.finish(redis, task, [b'{"notes": ["a note"]}', b"Title", *(b"case %d" % n for n in range(players))])
    return job


async def test_players_spread_over_workers_and_only_results_are_kept(redis):
    job = await read_event(redis)
    tasks = [await reviews.claim(redis, 60) for _ in range(2)]
    assert await reviews.claim(redis, 60) is None
    for task in tasks:
        assert (await reviews.find(redis, "org", job.id)).state == "running"
        finding = [(await reviews.inputs_of(redis, task))[0].upper()]
        await reviews.finish(redis, task, finding)
        await reviews.finish(redis, task, finding)  # the client may repeat a command whose answer was lost
    done = await reviews.find(redis, "org", job.id)
    assert (done.state, done.title, done.players, done.players_done) == ("done", "Title", 2, 2)
    assert await reviews.results(redis, job.id) == (b'{"notes": ["a note"]}', [b"CASE 0", b"CASE 1"])
    assert not await redis.exists(key("review", job.id, "input"), key("review", job.id, "work"), reviews.TASKS)


async def test_a_lapsed_task_goes_to_another_worker_and_the_first_is_ignored(redis):
    job = await read_event(redis, players=1)
    lapsed, taken = await reviews.claim(redis, -1), await reviews.claim(redis, 60)
    assert (taken.part, taken.attempt) == (lapsed.part, 2)
    assert not await reviews.renew(redis, lapsed, 60)
    await reviews.fail(redis, lapsed, "late")
    await reviews.release(redis, taken)
    assert (await reviews.claim(redis, 60)).attempt == 2
    assert (await reviews.find(redis, "org", job.id)).state == "running"


async def test_a_small_job_does_not_wait_for_a_large_one(redis):
    await read_event(redis, players=50)
    for _ in range(5):
        await reviews.claim(redis, 60)
    small = await read_event(redis)
    assert {(await reviews.claim(redis, 60)).job for _ in range(2)} == {small.id}


async def test_deleting_a_running_job_leaves_nothing_even_when_its_worker_returns(redis):
    job = await read_event(redis)
    task = await reviews.claim(redis, 60)
    await reviews.delete(redis, "org", job.id)
    await reviews.finish(redis, task, [b"finding"])
    assert not await reviews.renew(redis, task, 60)
    assert await redis.keys() == [scrub.MARKS.encode()]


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
