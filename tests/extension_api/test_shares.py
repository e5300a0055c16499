"""One client's requests wait for one another, and not for anybody else's."""

import asyncio

from extension_api.http.shares import AT_ONCE, MAX_WAITING
from store import enrolment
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
