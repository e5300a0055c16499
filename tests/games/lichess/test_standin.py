"""The stand-in is only as good as its likeness to Lichess."""

import asyncio
import json
import re

import aiohttp
import berserk
import pytest
from jsonschema import ValidationError

from tests.games.watching import MOVES
from tests.standin.model import LiveGame
from tests.standin.spec import Spec
from tests.waiting import until

CHANNELS = """best bullet blitz rapid classical ultraBullet bot computer chess960 crazyhouse antichess atomic horde
    kingOfTheHill racingKings threeCheck"""
JSON, NDJSON, PGN = "application/json", "application/x-ndjson", "application/x-chess-pgn"
ASKED = [
    ("/game/export/Finished", JSON),
    ("/game/export/Running1", PGN),
    ("/api/user/ann/current-game", JSON),
    ("/api/games/user/ann?clocks=true&ongoing=true&max=5&perfType=blitz", NDJSON),
    ("/api/games/export/_ids?clocks=true", NDJSON),
    ("/api/tournament/Arena001/games", NDJSON),
    ("/api/swiss/Swiss001/games", NDJSON),
    ("/api/broadcast/round/Round001.pgn", PGN),
    ("/api/broadcast/Whole001.pgn", PGN),
    ("/api/tournament/Arena001", JSON),
    ("/api/swiss/Swiss001", JSON),
    ("/api/users/status?ids=ann,bob&withGameIds=true", JSON),
    ("/api/user/ann", JSON),
    ("/api/account", JSON),
    ("/api/token/test", JSON),
    ("/api/tournament", JSON),
    ("/api/team/ann/swiss?max=1", NDJSON),
    ("/api/broadcast/top", JSON),
    ("/api/broadcast/Whole001", JSON),
    ("/api/tv/channels", JSON),
    ("/api/tv/feed", NDJSON),
    ("/api/stream/game/Finished", NDJSON),
    ("/api/stream/broadcast/round/Round001.pgn", PGN),
    ("/api/stream/broadcast/tour/Whole001.pgn", PGN),
]


@pytest.fixture
def site(lichess):
    lichess.add_game(id="Finished", swiss="Swiss001").play(MOVES[:22]).finish()
    running = lichess.add_game(id="Running1", arena="Arena001").play(MOVES[:12])
    lichess.tv = dict.fromkeys(CHANNELS.split(), running)
    lichess.add_event("round", "Round001").games.append(LiveGame().play(MOVES[:4]))
    lichess.add_event("broadcast", "Whole001").games.append(LiveGame().play(MOVES[:4]))
    lichess.add_account("Ann", token="secret", scopes="study:read")
    return lichess


@pytest.fixture
async def http(site):
    async with aiohttp.ClientSession(
        site.url, headers={"User-Agent": "test", "Authorization": "Bearer secret"}
    ) as http:
        yield http


@pytest.fixture(scope="module")
def spec(shared):
    return Spec(shared / "lichess-openapi")


@pytest.mark.parametrize(("path", "accept"), ASKED)
async def test_replies_fit_the_spec(http, spec, path, accept):
    body = "Finished,Running1" if "_ids" in path else "secret" if "token" in path else None
    method = "POST" if body else "GET"
    async with http.request(method, path, data=body, headers={"Accept": accept}) as response:
        assert (response.status, response.content_type) == (200, accept)
        endless = re.search("feed|stream/broadcast", path)
        text = (await (response.content.readany() if endless else response.read())).decode()
    replies = [text] if accept == PGN else [json.loads(line) for line in text.splitlines() if line]
    assert replies and replies[0]
    for reply in [replies] if "/stream/game" in path else replies:
        spec.check_reply(method, path, accept, reply)


async def test_every_route_is_checked(site):
    for route in site.lichess_routes():
        pattern = re.sub(r"\{\w+\}", r"\\w+", route)
        assert any(re.fullmatch(pattern, path.partition("?")[0]) for path, _ in ASKED), pattern


def test_the_check_can_fail(spec):
    with pytest.raises(ValidationError, match="over"):
        spec.check_reply("GET", "/game/export/Finished", JSON, LiveGame().export() | {"status": "over"})


async def test_the_clients_requests_fit_the_spec(site, client, spec):
    site.cut_after("/api/games/user", 1)
    await client.user_games("Ann", 5)
    await client.export_game("Finished")
    await client.user_status(["Ann"])
    for event in ("arena:Arena001", "round:Round001", "broadcast:Whole001"):
        await client.event_games(event)
    site.events["Swiss001"].finished = True
    assert all([await client.recent_arena(), await client.recent_swiss(), await client.recent_broadcast()])
    assert await client.running_games("Ann")
    assert [game.id async for game in client.export_games(["Finished"])]
    for seen in site.requests:
        assert set(seen.query) <= spec.parameters(seen.method, seen.path), seen
        assert not {"True", "False"} & set(seen.query.values())


async def test_real_berserk_works_against_it(site):
    session = berserk.TokenSession("secret")
    session.trust_env = False
    client = berserk.Client(session, base_url=site.url)

    def use():
        with pytest.raises(berserk.exceptions.ResponseError, match="404"):  # as Lichess answers a default User-Agent
            list(client.games.export_by_player("Ann"))
        session.headers["User-Agent"] = "test"
        assert client.account.get()["username"] == client.users.get_public_data("ann")["username"] == "Ann"
        assert [game["id"] for game in client.games.export_by_player("Ann")] == ["Finished"]
        assert client.games.export("Finished")["createdAt"].year == 2025
        assert '[Result "1-0"]' in client.games.export("Finished", as_pgn=True)
        assert [len(game["moves"].split()) for game in client.games.export_multi("Running1", "Finished")] == [9, 22]
        assert len(list(client.tournaments.export_arena_games("Arena001"))) == 1
        assert len(list(client.tournaments.export_swiss_games("Swiss001", as_pgn=True))) == 1
        assert len(list(client.broadcasts.get_round_pgns("Round001"))) == 1
        assert client.users.get_realtime_statuses("ann")[0]["playing"]
        assert client.tv.get_current_games()["best"]["gameId"] == "Running1"
        assert next(client.tv.stream_current_game())["d"]["id"] == "Running1"
        lines = list(client.games.stream_game_moves("Finished"))
        assert (len(lines), lines[-3]["lm"], lines[-1]["status"]["name"]) == (25, "e1a1", "resign")

    with session:
        await asyncio.to_thread(use)


async def test_the_delay_the_keep_alives_and_the_ninth_stream(site, http):
    streams = [await http.get("/api/stream/game/Running1") for _ in range(9)]
    assert [stream.status for stream in streams] == [200] * 8 + [429]
    lines = []
    while line := (await streams[0].content.readline()).strip():
        lines.append(json.loads(line))
    assert [line["lm"] for line in lines[2:]] == list(MOVES[:9])
    streams[0].close()
    await until(lambda: site.open["moves"] == 7)


async def test_the_third_export_at_once(site, http):
    site.games_per_second = 0.001
    exports = [await http.get("/api/games/user/ann") for _ in range(3)]
    assert [export.status for export in exports] == [200, 200, 429]


async def test_broadcasts_refuse_a_token_without_their_scope_and_limit_anonymous_callers(site):
    site.add_account("PlyBot", token="bots", scopes="bot:play")
    site.games_per_second, download = 0.001, "/api/broadcast/round/Round001.pgn"
    async with aiohttp.ClientSession(site.url) as http:
        assert (await http.get(download, headers={"Authorization": "Bearer bots"})).status == 403
        assert [answer.status for answer in [await http.get(download) for _ in range(2)]] == [200, 429]
        assert [(await http.get("/api/broadcast/top")).status for _ in range(11)] == [200] * 10 + [429]
