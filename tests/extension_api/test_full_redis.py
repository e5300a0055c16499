"""A real Redis that is out of memory, or cannot write its log."""

import asyncio
import functools
import resource
import subprocess

import pytest

from games.lichess.limiter import CALLS
from plyprint.up.private_redis import PrivateRedis
from store import api_keys, reserve, reviews, scrub, sessions
from store.connection import probe_room
from store.limiter import RedisLimiter
from store.people import enrolment, profiles
from tests.extension_api.helpers import PUBLIC, blitz, ended, get, message, pgn, put, signed_in
from tests.waiting import until

CAUSES = {"memory": "out of memory", "disk": "cannot write to its disk"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # so that a file's size limit is an error to it, and not a signal
        patch.setattr(subprocess, "Popen", functools.partial(subprocess.Popen, restore_signals=False))
        started = PrivateRedis(tmp_path_factory.mktemp("redis")).__enter__()
    yield started
    started.__exit__()


@pytest.fixture(scope="module")
def redis_url(server):
    return server.url


@pytest.fixture
async def fill(server, redis):
    """Takes away Redis's "memory" or "disk", or with None gives both back."""

    async def fill(what):
        await redis.config_set("maxmemory", int(what == "memory"))
        if hasattr(resource, "prlimit"):
            hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 if what == "disk" else hard, hard))
        elif what == "disk":
            pytest.skip("only Linux can limit another process's files")

        async def settled():
            if not (cause := await probe_room(redis)) and what == "disk":
                await redis.pipeline(transaction=False).incr("filler").execute(raise_on_error=False)
            return bool(cause) == bool(what)

        await until(settled)

    yield fill
    await fill(None)


@pytest.mark.parametrize("what", CAUSES)
async def test_reading_goes_on_and_the_rest_says_why_until_there_is_room(redis, worker, fill, serve_api, what):
    game, ann = await put(redis, ended(blitz(12))), await signed_in(redis, "Ann")
    client = await serve_api(**PUBLIC)
    await fill(what)

    health = await get(client, "health")
    assert health["status"] == "degraded" and CAUSES[what] in health["full"]
    assert [listed["id"] for listed in (await get(client, "games"))["games"]] == [game.id]
    assert len((await get(client, f"games/{game.id}?viewer=Other", headers=ann))["plies"]) == 13
    assert (await get(client, "me", headers=ann))["playing"] is False
    await get(client, "games/NotHere1", 404, headers=ann)
    async with client.ws_connect(f"/api/v1/games/{game.id}/ws", headers=ann) as socket:
        assert len((await message(socket))["plies"]) == 13
    for path, body in (("games", {"data": pgn(game)}), ("lines", {"json": {"moves": ["e2e4"]}})):
        response = await client.post(f"/api/v1/{path}", headers=ann, **body)
        assert response.status == 503 and CAUSES[what] in (await response.json())["error"]

    await fill(None)
    assert (await get(client, "health"))["full"] is None
    assert (await client.post("/api/v1/lines", headers=ann, json={"moves": ["e2e4"]})).status == 200
    await put(redis, blitz(4, id="Later123"))


async def private_data(redis):
    """Ann's profile and enrolment, and a review. Returns the review's key and its job."""
    stored = profiles.StoredProfile(player="Ann", weights="w", vector=[], games=[], taste=[], profile={})
    await profiles.save(redis, stored)
    await enrolment.enrol(redis, "Ann")
    secret = await api_keys.create(redis, "club")
    return secret, await reviews.submit(redis, (await api_keys.check(redis, secret)).id, "Open", [b"games"])


async def test_erasing_goes_on_without_memory(redis, fill, serve_api):
    secret, job = await private_data(redis)
    client, ann = await serve_api(**PUBLIC), await signed_in(redis, "Ann")
    await fill("memory")

    assert (await client.delete("/api/v1/me/enrolment", headers=ann)).status == 204
    assert not await enrolment.is_enrolled(redis, "Ann")
    assert (await client.delete("/api/v1/me", headers=ann)).status == 204
    assert await profiles.load(redis, "Ann") is None and await profiles.is_erased(redis, "Ann")
    assert await sessions.name_of(redis, ann["Authorization"].split()[1]) is None
    assert (await client.delete(f"/api/v1/reviews/{job.id}", headers={"Authorization": f"Bearer {secret}"})).ok
    assert not await redis.keys(f"*{job.id}*")

    async def scrubbed():
        return await redis.zrange(scrub.MARKS, 0, -1) == [b"routine"]

    await until(scrubbed)


async def test_erasing_on_a_full_disk_uses_up_the_reserve(server, redis, fill, serve_api):
    file = server.folder / reserve.FILE

    async def room_when_freed(size):  # a file's size limit stands in for the disk, and knows nothing of other files
        await until(lambda: file.stat().st_size < size)
        await fill(None)

    secret, job = await private_data(redis)
    client, ann = await serve_api(**PUBLIC), await signed_in(redis, "Ann")
    for path, headers in (
        ("me/enrolment", ann),
        ("me", ann),
        (f"reviews/{job.id}", {"Authorization": f"Bearer {secret}"}),
    ):
        await fill("disk")
        size = file.stat().st_size
        assert (await client.delete(f"/api/v1/{path}")).status == 401 and file.stat().st_size == size
        response, _ = await asyncio.gather(client.delete(f"/api/v1/{path}", headers=headers), room_when_freed(size))
        assert response.status == 204
    assert await profiles.load(redis, "Ann") is None and not await redis.keys(f"*{job.id}*")

    bob = await signed_in(redis, "Bob")
    file.write_bytes(b"")
    await fill("disk")
    response = await client.delete("/api/v1/me", headers=bob)
    assert response.status == 503 and CAUSES["disk"] in (await response.json())["error"]


@pytest.mark.parametrize("what", CAUSES)
async def test_lichess_s_limits_still_hold(redis, fill, what):
    limiter = RedisLimiter(redis)
    await fill(what)
    async with limiter.slot(CALLS):
        assert not await limiter._take(CALLS, "second", False)
    await limiter._release(CALLS, "second")
    await limiter.pause(600)
    assert await limiter.paused_for() > 0 and not await limiter._take(CALLS, "third", False)
