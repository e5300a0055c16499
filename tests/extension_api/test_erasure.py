"""What is erased, deleted or never kept is gone from Redis's own files."""

import asyncio
from contextlib import suppress
from pathlib import Path

import pytest

from games.game import Player
from store import api_keys, reviews, scrub
from tests.extension_api.helpers import PUBLIC, add_history, blitz, pgn, signed_in
from tests.waiting import until


@pytest.fixture
async def on_disk(redis, monkeypatch):
    monkeypatch.setattr(scrub, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(scrub, "GAP_SECONDS", 0.2)
    folder = Path((await redis.config_get("dir"))["dir"])

    def holds(text):
        while True:
            with suppress(FileNotFoundError):  # a rewrite has just ended
                return any(text.encode() in path.read_bytes().lower() for path in folder.rglob("*.*") if path.is_file())

    return holds


@pytest.mark.parametrize("snapshots", [False, True])
async def test_an_erased_profile(redis, lichess, on_disk, worker, serve_api, snapshots):
    add_history(lichess, "Zelda", (1,))
    client, zelda = await serve_api(**PUBLIC), await signed_in(redis, "Zelda")
    await client.put("/api/v1/me/enrolment", headers=zelda)
    await redis.config_set("save", "3600 1000000" if snapshots else "")
    try:
        await until(lambda: scrub.rewrite(redis))
        assert on_disk("zelda")
        await client.delete("/api/v1/me", headers=zelda)
        await until(lambda: not on_disk("zelda"))
    finally:
        await redis.config_set("save", "")


async def test_a_profile_from_a_file(redis, on_disk, worker, serve_api):
    await redis.set(scrub.RECENT, 1)
    response = await (await serve_api()).post(
        "/api/v1/profiles?player=Yorick", data=pgn(blitz(20, 0, white=Player(name="Yorick")))
    )
    assert response.status == 200 and on_disk("yorick")
    await redis.delete(scrub.RECENT)
    await until(lambda: not on_disk("yorick"))


async def test_a_deleted_review(redis, on_disk, serve_api):
    secret = await api_keys.create(redis, "club")
    job = await reviews.submit(redis, (await api_keys.check(redis, secret)).id, "Xavier Open", [b"Xavier's games"])
    await until(lambda: on_disk("xavier"))
    client = await serve_api()
    await client.delete(f"/api/v1/reviews/{job.id}", headers={"Authorization": f"Bearer {secret}"})
    await until(lambda: not on_disk("xavier"))


async def test_many_deletions_and_processes_share_a_rewrite_and_a_later_one_is_not_lost(redis, monkeypatch):
    monkeypatch.setattr(scrub, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(scrub, "GAP_SECONDS", 600)

    async def rewrites():
        return (await redis.info("persistence"))["aof_rewrites"]

    async def marks_left(count):
        return await redis.zcard(scrub.MARKS) == count + 1  # and the routine one

    before = await rewrites()
    for _ in range(50):
        await scrub.request(redis)
    tasks = [asyncio.create_task(scrub.keep_scrubbing(redis)) for _ in range(3)]
    try:
        await until(lambda: marks_left(0))
        await scrub.request(redis)
        await asyncio.sleep(0.1)
        assert await rewrites() == before + 1 and await marks_left(1)
        await redis.delete(scrub.RECENT)
        await until(lambda: marks_left(0))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    assert await rewrites() == before + 2
