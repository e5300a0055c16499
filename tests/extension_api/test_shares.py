"""One client's requests wait for one another, and not for anybody else's."""

import asyncio
import threading
import time

import pytest

from extension_api.http import shares
from extension_api.http.shares import AT_ONCE, MAX_WAITING, paced
from extension_api.routes import uploads
from games.lichess.limiter import EXPORTS, LocalLimiter
from games.scheduling import SHARE, Share, checkpoint
from insight.gate.presence import Presence
from store.live import overlays
from store.people import enrolment
from tests.extension_api.helpers import PUBLIC, signed_in
from tests.waiting import until


async def test_a_flood_waits_and_is_refused_while_others_are_served(redis, serve_api, monkeypatch):
    release, entered = asyncio.Event(), []

    async def withdraw(_, name):
        entered.append(name)
        if name == "Flood":
            await release.wait()

    monkeypatch.setattr(enrolment, "withdraw", withdraw)
    client, flood = await serve_api(**PUBLIC), await signed_in(redis, "Flood")
    allowed = AT_ONCE + MAX_WAITING
    sent = [asyncio.ensure_future(client.delete("/api/v1/me/enrolment", headers=flood)) for _ in range(allowed + 3)]
    await until(lambda: sum(request.done() for request in sent) == 3)
    refusal = next(request.result() for request in sent if request.done())
    assert refusal.status == 429 and str(allowed) in (await refusal.json())["error"]

    assert (await client.delete("/api/v1/me/enrolment", headers=await signed_in(redis, "Ann"))).status == 204
    assert (await client.get("/api/v1/me", headers=flood)).status == 200
    assert entered == ["Flood"] * AT_ONCE + ["Ann"]
    release.set()
    assert [response.status for response in await asyncio.gather(*sent)].count(204) == allowed


async def test_one_client_cannot_take_all_the_slots_for_lichess():
    limiter, release, served = LocalLimiter(), asyncio.Event(), []

    async def export(client):
        SHARE.set(Share(client))
        async with limiter.slot(EXPORTS):
            served.append(client)
            await release.wait()

    exports = asyncio.gather(*map(export, ["flood"] * 12 + ["ann"]))
    await until(lambda: len(served) == EXPORTS.size)
    assert served == ["flood", "ann"]
    release.set()
    await exports


async def test_a_flood_shares_the_reading_of_the_running_games(redis, monkeypatch):
    reads = []

    async def running(*_):
        reads.append(None)
        await asyncio.sleep(0.001)
        return []

    monkeypatch.setattr(overlays, "running", running)
    presence = Presence(redis, None, 5)
    await asyncio.gather(*(presence.running_games() for _ in range(50)))
    assert len(reads) == 2  # the first began before the others asked
    await presence.running_games()
    assert len(reads) == 3


async def test_a_request_that_held_the_loop_rests_until_the_others_are_done(monkeypatch):
    used, log, release = [0], [], asyncio.Event()
    monkeypatch.setattr(time, "thread_time", lambda: used[0])
    monkeypatch.setattr(shares, "_resting_until", {})

    async def heavy():
        used[0] += 1000
        await asyncio.sleep(0)

    async def serve(client, handler):
        SHARE.set(Share(client))
        async with shares.in_turn(None, refuse=False):
            await paced(handler)
        log.append(client)

    served = asyncio.gather(serve("heavy", heavy()), serve("light", release.wait()))
    for _ in range(20):
        await asyncio.sleep(0)
    release.set()
    await served
    assert log == ["light", "heavy"]


def test_short_steps_add_up_and_a_rest_that_was_not_needed_is_not_owed(monkeypatch):
    monkeypatch.setattr(shares, "_resting_until", resting := {})
    busy, now = Share("busy"), 0.0
    shares._charge(busy, now, 0.001)
    assert resting[busy] < 0.001
    for _ in range(1000):
        now = max(now + 0.001, resting[busy])
        shares._charge(busy, now, 0.001)
    assert now == pytest.approx(3, abs=0.02)
    for _ in range(1000):  # alone, it does not rest
        shares._charge(busy, now := now + 0.001, 0.001)
    assert resting[busy] == pytest.approx(now + 0.003)
    shares._charge(Share("later"), now + 1, 0.001)
    assert busy not in resting


async def test_a_paced_handler_keeps_its_result_errors_and_timeouts():
    async def handler(fault):
        try:
            async with asyncio.timeout(0.001):
                await asyncio.Event().wait()
        except TimeoutError:
            return await shares.compute(divmod, 7, fault)

    assert await paced(handler(2)) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        await paced(handler(0))


async def test_the_work_for_a_client_who_has_gone_stops(serve_api, monkeypatch):
    begun, stopped = threading.Event(), threading.Event()

    def endless(_):
        begun.set()
        try:
            while not stopped.wait(0.01):
                checkpoint()
        except asyncio.CancelledError:
            stopped.set()
            raise

    monkeypatch.setattr(uploads, "_listed", endless)
    client = await serve_api()
    request = asyncio.ensure_future(client.post("/api/v1/files/games", data=b"x"))
    await until(begun.is_set)
    request.cancel()
    await until(stopped.is_set)
    assert (await client.get("/api/v1/health")).ok
