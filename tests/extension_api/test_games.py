import asyncio
import socket as sockets

import aiohttp
import pytest
from prometheus_client import REGISTRY

from extension_api.live.views import GameView
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.style.gallery import Gallery
from plyprint.up.watching import run_watcher
from store import sessions
from store.keys import notice_channel
from store.live import overlays
from store.people import profiles
from store.people.profiles import StoredProfile
from tests.extension_api.helpers import CLASSICS, PUBLIC, blitz, ended, get, message, put, signed_in
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("worker")

SOCKET = "/api/v1/games/AnnVsBob/ws"


def metric(name):
    return REGISTRY.get_sample_value(f"plyprint_api_{name}")


@pytest.fixture
async def watcher(redis, lichess):
    lichess.add_account("Idle")
    task = asyncio.create_task(run_watcher(redis, ["Idle"]))
    yield
    task.cancel()
    await asyncio.wait([task])


async def test_a_snapshot_equals_the_offline_result(redis, predictor, serve_api):
    game = await put(redis, ended(blitz(30)))
    client = await serve_api()
    view = GameView.model_validate(await get(client, "games/AnnVsBob"))
    offline = describe(game, analyse(predictor, [game])[0])
    assert [ply.fen for ply in view.plies] == [ply.fen for ply in offline]
    assert view.plies[17].odds == pytest.approx(offline[17].odds, abs=2e-3)
    assert (view.board.fen, view.board.san) == (offline[-1].fen, offline[-1].last.san)
    assert [(game["id"], game["ply"]) for game in (await get(client, "games"))["games"]] == [("AnnVsBob", 30)]


async def test_a_socket_sends_only_what_changed_through_moves_and_takebacks(redis, serve_api):
    one, other = await serve_api(me="Carl"), await serve_api(me="Carl")
    plies = []
    async with one.ws_connect(SOCKET) as socket:
        assert (await message(socket, kind="waiting"))["code"] == "pending"
        turned = blitz(moves=(*blitz(10).moves, "h2h3"))
        for game, first in [(blitz(10), 0), (blitz(11), 11), (blitz(14), 12), (turned, 11), (ended(turned), 12)]:
            await put(redis, game)
            view = await message(socket)
            plies[view["first"] :] = view["plies"]
            assert view["first"] == first
            assert plies == (await get(other, "games/AnnVsBob"))["plies"]


async def test_a_next_move_comes_with_its_notice_and_a_stale_notice_changes_nothing(redis, serve_api, monkeypatch):
    client, reads, read = await serve_api(me="Carl"), [], overlays.read
    await put(redis, blitz(10))
    async with client.ws_connect(SOCKET) as socket, redis.pubsub(ignore_subscribe_messages=True) as pubsub:
        assert (await message(socket))["ply"] == 10
        await pubsub.subscribe(notice_channel("AnnVsBob"))
        monkeypatch.setattr(overlays, "read", lambda *args: reads.append(args[2:]) or read(*args))
        for plies in (11, 12, 13):  # at the first, the watched lane reads the game from its start
            await put(redis, blitz(plies))
            assert (await message(socket))["ply"] == plies
        assert not {(12,), (13,)} & set(reads)

        notices = (notice["data"] async for notice in pubsub.listen() if notice["data"].startswith(b"12"))
        await redis.publish(notice_channel("AnnVsBob"), await anext(notices))
        await until(lambda: (12,) in reads)
        await put(redis, blitz(14))
        view = await message(socket)
        assert (view["first"], view["ply"]) == (14, 14)


async def test_a_ply_is_rendered_once_for_all_viewers_and_never_for_none(redis, serve_api):
    client = await serve_api(me="Carl")
    before = metric("rendered_plies_total")
    await put(redis, blitz(10))
    await get(client, "games?detail=true")
    assert metric("rendered_plies_total") == before

    viewers = [await client.ws_connect(SOCKET) for _ in range(20)]
    for plies in (10, 11):
        await put(redis, blitz(plies))
        assert {(await message(viewer))["ply"] for viewer in viewers} == {plies}
    assert metric("rendered_plies_total") == before + 12

    for viewer in viewers:
        await viewer.close()

    async def unsubscribed():
        return not await redis.pubsub_channels("*AnnVsBob")

    await until(unsubscribed)


async def test_a_stalled_client_is_dropped_and_holds_up_nobody(redis, serve_api):
    client = await serve_api(me="Carl", stall_seconds=0.5)
    before = metric("stalled_sockets_total")
    with sockets.socket() as stalled:
        stalled.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 1024)
        stalled.connect((client.host, client.port))
        stalled.sendall(
            f"GET {SOCKET} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        await until(lambda: metric("sockets") == 1)
        (connection,) = client.server.runner.server.connections
        connection.transport.get_extra_info("socket").setsockopt(sockets.SOL_SOCKET, sockets.SO_SNDBUF, 1024)
        async with client.ws_connect(SOCKET) as healthy:
            for classic in (3, 5, 4):
                game = await put(redis, blitz(80, classic))
                assert (await message(healthy))["board"]["uci"] == game.moves[-1]
            await until(lambda: metric("stalled_sockets_total") == before + 1 and metric("sockets") == 1)


async def test_a_lichess_game_is_fetched_by_its_id_and_followed_to_its_end(lichess, serve_api, watcher):
    done = lichess.add_game("Ann", "Bob").play(list(CLASSICS[1].moves)).finish("mate")
    running = lichess.add_game("Dora", "Eve").play(list(CLASSICS[0].moves[:20]))
    variant = lichess.add_game("Fay", "Gus", variant="atomic")
    client = await serve_api(me="Carl")
    assert (await get(client, f"games/{done.id}", 404))["code"] == "pending"

    async def answers(game_id, status):
        return (await client.get(f"/api/v1/games/{game_id}")).status == status

    await until(lambda: answers(done.id, 200))
    await until(lambda: answers(variant.id, 422))
    async with client.ws_connect(f"/api/v1/games/{running.id}/ws") as socket:
        await message(socket, lambda view: view["ply"] == 17)
        running.finish()
        assert (await message(socket, lambda view: view["game"]["finished"]))["ply"] == 20


async def test_a_masters_odds_cover_the_legal_moves_and_differ_by_master(redis, serve_api):
    await put(redis, ended(blitz()))
    client = await serve_api()
    names = [master["name"] for master in (await get(client, "masters"))["masters"]]
    one, other = [await get(client, f"games/AnnVsBob/masters/{name}?ply=0") for name in names[:2]]
    assert len(one["odds"]) == 20 and sum(one["odds"].values()) == pytest.approx(1, abs=1e-2)
    assert one["master"] == names[0] and one["odds"] != other["odds"]
    assert one["likely"][0]["p"] == max(one["odds"].values())
    assert "No master" in (await get(client, "games/AnnVsBob/masters/Zzyzx?ply=0", 422))["error"]


async def test_a_socket_takes_its_token_as_a_protocol_and_closes_when_the_session_ends(redis, serve_api):
    await put(redis, blitz())
    token = await sessions.begin(redis, "Carl")
    client = await serve_api(**PUBLIC)
    async with client.ws_connect(SOCKET, protocols=("plyprint", f"bearer.{token}")) as socket:
        assert socket.protocol == "plyprint" and (await message(socket))["access"] == "everything"
        await sessions.end(redis, token)
        assert [received async for received in socket] == [] and socket.close_code == 4401


async def test_open_sockets_are_limited_for_each_client(redis, serve_api):
    client = await serve_api(**PUBLIC, sockets_per_client=1)
    async with client.ws_connect(SOCKET), client.ws_connect(SOCKET, headers=await signed_in(redis, "Carl")):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="429"):
            await client.ws_connect(SOCKET)


async def test_a_games_match_starts_from_a_stored_profile_until_it_is_erased(redis, serve_api):
    matched = Gallery.load().header.matched
    prior = [*(9.0 * (name == "Richard Reti") for name in matched), 800]
    await profiles.save(
        redis, StoredProfile(player="ann", weights="", vector=[], games=[], taste=[], profile={}, match_prior=prior)
    )
    await put(redis, ended(blitz(12)))
    client = await serve_api()
    view, [listed] = await get(client, "games/AnnVsBob"), (await get(client, "games?detail=true"))["games"]
    white, black = (ply["mover"]["style"] for ply in view["plies"][-2:])
    assert white["masters"][0]["name"] == view["masters"]["white"][0] == listed["masters"]["white"][0] == "Richard Reti"
    assert (white["from_profile"], black["from_profile"]) == (True, False)
    await profiles.erase(redis, "Ann")
    assert not (await get(client, "games/AnnVsBob"))["plies"][-2]["mover"]["style"]["from_profile"]
