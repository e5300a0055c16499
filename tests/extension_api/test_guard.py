import aiohttp
import pytest
from aiohttp.test_utils import TestClient, TestServer

from extension_api.app import all_routes, create_app
from extension_api.settings import ApiSettings
from store.connection import connect
from store.live.wanted import wanted
from tests.extension_api.helpers import PUBLIC, get, signed_in


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8765", "Origin": "http://localhost:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Origin": "chrome-extension://abcdefghijklmnop", "Sec-Fetch-Site": "cross-site"}, 200),
        ({"Origin": "moz-extension://0e7a5a0e-63f1-4a11-9c7e-2f1b7c0d9a55"}, 200),
        ({"Host": "rebound.example:8765", "Origin": "http://rebound.example:8765"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": ":80"}, 400),
        ({"Host": "localhost:8765", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "https://lichess.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 403),
        ({"X-Forwarded-For": "203.0.113.9"}, 403),
    ],
)
async def test_other_websites_cannot_use_a_loopback_server(serve_api, headers, status):
    client = await serve_api()
    await get(client, "games", status, headers=headers)
    try:
        await (await client.ws_connect("/api/v1/games/AnnVsBob/ws", headers=headers)).close()
        assert status == 200
    except aiohttp.WSServerHandshakeError as refusal:
        assert refusal.status == status


async def test_a_link_from_another_site_opens_a_page_that_cannot_be_framed(serve_api):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    response = await (await serve_api()).get("/games/AnnVsBob", headers=link)
    assert response.status == 200 and "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


async def test_a_public_address_ends_the_trust_in_loopback(serve_api):
    client = await serve_api(public_url="https://chess.example", me="Ann")
    there = {"Host": "chess.example", "Origin": "https://chess.example"}
    assert (await get(client, "me?viewer=Ann", headers=there))["name"] is None
    await get(client, "me", 403)
    await get(client, "me", 403, headers=there | {"Origin": "http://chess.example"})
    await get(client, "health")


async def test_off_loopback_every_route_but_the_free_ones_needs_sign_in(redis, lichess, serve_api):
    client = await serve_api(**PUBLIC)
    answered = set()
    for route in all_routes():
        if route.path.startswith("/api/"):
            path = route.path.format(id="AnnVsBob", name="Ann", master="tal")
            response = await client.request(route.method, f"{path}?ply=0&viewer=Ann&player=Ann", json={})
            if response.status != 401:
                answered.add(route.handler.__name__)
    assert answered == {
        *("list_games", "follow_game", "list_masters", "get_me", "get_access", "get_health", "get_openapi"),
        *("start_sign_in", "create_session", "end_session", "get_card_image"),
    }
    assert lichess.requests == [] and await wanted(redis) == []


async def test_rate_limits_are_for_each_client_and_shared_by_processes(redis, serve_api):
    one, other = [await serve_api(**PUBLIC, reads_per_minute=2, costly_per_minute=1) for _ in range(2)]
    await get(one, "games")
    await get(other, "games")
    refusal = await one.get("/api/v1/games", headers={"X-Forwarded-For": "203.0.113.9"})
    assert refusal.status == 429 and 0 < int(refusal.headers["Retry-After"]) <= 60

    ann = await signed_in(redis, "Ann")
    await get(one, "players/Nobody", 404, headers=ann)
    await get(other, "players/Nobody", 429, headers=await signed_in(redis, "ann"))
    await get(one, "games", headers=ann)


async def test_behind_a_proxy_only_its_own_entry_names_the_client(serve_api):
    client = await serve_api(trusted_proxies=1, reads_per_minute=1)
    for forwarded, status in [
        ("203.0.113.9", 200),
        ("198.51.100.1, 203.0.113.9", 429),
        ("203.0.113.10", 200),
        ("2001:db8::1", 200),
        ("2001:db8::2", 429),
    ]:
        await get(client, "games", status, headers={"X-Forwarded-For": forwarded})


async def test_refusals_name_their_cause(serve_api):
    client = await serve_api()
    assert (await get(client, "games?most=many", 400))["error"].startswith("most: ")
    assert (await get(client, "games?viewer=a%20b", 400))["error"].startswith("viewer: ")
    assert (await get(client, "games/no-such-upload", 404))["code"] == "not_found"
    assert (await get(client, "nowhere", 404))["code"] == "not_found"
    assert "WebSocket" in (await get(client, "games/AnnVsBob/ws", 400))["error"]


async def test_health_and_metrics(serve_api):
    client = await serve_api(trusted_proxies=1)
    health = await get(client, "health")
    assert (health["status"], health["workers"], health["lichess"]["state"]) == ("degraded", 0, "off")
    text = await (await client.get("/metrics")).text()
    assert 'plyprint_api_requests_total{route="/api/v1/health",status="200"}' in text
    assert (await client.get("/metrics", headers={"X-Forwarded-For": "203.0.113.9"})).status == 403


async def test_without_redis_the_answer_is_503(unused_tcp_port):
    async with (
        connect(f"redis://127.0.0.1:{unused_tcp_port}") as redis,
        TestClient(TestServer(create_app(redis, ApiSettings()))) as client,
    ):
        for path in ("health", "games", "games/AnnVsBob"):
            assert "Redis" in (await get(client, path, 503))["error"]
