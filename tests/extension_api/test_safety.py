"""Each row of the table of who may see what, on each route that tells of a game, and the ways around it."""

import json
import logging

import pytest

from tests.extension_api.helpers import (
    AI,
    NOBODY,
    PUBLIC,
    add_history,
    blitz,
    checked_card,
    ended,
    get,
    message,
    pgn,
    put,
    signed_in,
)
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("worker")

POSTAL = {"base": None, "speed": "correspondence"}
ROWS = {  # who, what they claim, the game, its source, and what they get
    "a player": ("Ann", {}, {}, "lichess", "own"),
    "a player of the bot": ("Ann", {}, {}, "bot", "own"),
    "a player on their own TV page": ("Ann", {}, {}, "tv", "own"),
    "a player under a second account": ("Carl", {"playing": "AnnVsBob"}, {}, "lichess", "nothing"),
    "an anonymous player": (None, {"playing": "AnnVsBob"}, {"white": NOBODY}, "lichess", "own"),
    "a spectator": ("Carl", {}, {}, "lichess", "everything"),
    "a logged-out tab": (None, {}, {}, "lichess", "masters"),
    "a logged-out tab on TV": (None, {}, {}, "tv", "masters"),
    "a spectator of correspondence": ("Carl", {}, POSTAL, "lichess", "masters"),
    "a player of correspondence": ("Ann", {}, POSTAL, "lichess", "own"),
    "a player against the AI": ("Ann", {}, {"black": AI}, "lichess", "everything"),
    "a player afterwards": ("Ann", {"playing": "AnnVsBob"}, {"finished": True}, "lichess", "everything"),
    "anyone afterwards": (None, {}, {"finished": True}, "lichess", "everything"),
    "anyone in a replay": (None, {}, {}, "replay", "everything"),
}


async def look(client, game_id="AnnVsBob", **options):
    """The level of access, once the snapshot, the WebSocket, the list and the master's odds all agree on it."""
    view = await get(client, f"games/{game_id}", **options)
    async with client.ws_connect(f"/api/v1/games/{game_id}/ws", **options) as socket:
        assert await message(socket) == view
    listed = await get(client, "games", **options | {"params": {**options.get("params", {}), "detail": "true"}})
    (entry,) = [game for game in listed["games"] if game["id"] == view["game"]["id"]]
    assert [entry[field] for field in ("ply", "board", "masters")] == [view["ply"], view["board"], view["masters"]]
    master = (await get(client, "masters"))["masters"][0]["name"]
    odds = await client.get(f"/api/v1/games/{game_id}/masters/{master}?ply=4", **options)

    level, shown = view["access"], [names is not None for names in view["masters"].values()]
    if level == "everything":
        assert len(view["plies"]) == view["ply"] + 1 and view["plies"][-1]["odds"] and view["held_back"] is None
        assert odds.status in (200, 401)  # 401: it costs compute, and the viewer has not signed in
    else:
        assert view["plies"] == [] and view["held_back"]
        assert odds.status in (401, 403)
    assert shown == {"own": [True, False], "nothing": [False, False]}.get(level, [True, True])
    assert (view["board"] is None) == (view["ply"] is None) == (level in ("own", "nothing"))
    return level


@pytest.mark.parametrize("public", [False, True], ids=["loopback", "public"])
@pytest.mark.parametrize("row", ROWS)
async def test_each_row_holds_on_each_route(redis, serve_api, row, public):
    name, claims, fields, source, level = ROWS[row]
    await put(redis, blitz(**fields), source)
    client = await serve_api(**PUBLIC if public else {})
    headers = await signed_in(redis, name) if public and name else {}
    params = claims | ({"viewer": name} if name and not public else {})
    assert await look(client, headers=headers, params=params) == level


@pytest.mark.parametrize(
    ("settings", "params", "source", "level"),
    [
        ({}, {}, "tv", "masters"),
        ({}, {}, "broadcast", "everything"),
        ({}, {}, "lichess", "masters"),
        ({"me": "ann"}, {}, "tv", "own"),
        ({"me": "Carl"}, {}, "lichess", "everything"),
        ({"me": "Ann"}, {"viewer": "Carl"}, "lichess", "own"),
        (PUBLIC, {}, "broadcast", "masters"),
        (PUBLIC, {"viewer": "Carl"}, "lichess", "masters"),
        (PUBLIC | {"me": "Carl"}, {}, "lichess", "masters"),
    ],
)
async def test_only_a_loopback_server_takes_its_owners_word(redis, serve_api, settings, params, source, level):
    await put(redis, blitz(), source)
    assert await look(await serve_api(**settings), params=params) == level


@pytest.mark.parametrize("source", ["tv", "bot"])
async def test_a_running_game_is_three_plies_behind_on_every_route(redis, serve_api, source):
    await put(redis, blitz(27), source, behind=0)
    client = await serve_api(me="Carl")
    assert (await get(client, "games/AnnVsBob"))["ply"] == (await get(client, "games"))["games"][0]["ply"] == 24
    master = (await get(client, "masters"))["masters"][0]["name"]
    assert (await get(client, f"games/AnnVsBob/masters/{master}?ply=24"))["likely"]
    await get(client, f"games/AnnVsBob/masters/{master}?ply=25", 404)


async def test_nothing_in_a_players_payload_but_the_masters_names_depends_on_the_game(redis, lichess, serve_api):
    add_history(lichess, "Ann")
    client = await serve_api(me="Ann")
    payloads, names = set(), []
    for plies, classic in [(0, 0), (12, 0), (13, 0), (31, 2), (60, 5)]:
        await put(redis, blitz(plies, classic))
        async with client.ws_connect("/api/v1/games/AnnVsBob/ws") as socket:
            views = [await message(socket), await get(client, "games/AnnVsBob")]
        views += (await get(client, "games?detail=true"))["games"]
        names += [view["masters"].pop("white") for view in views]
        payloads.add(json.dumps([views, await get(client, "players/Ann"), await get(client, "me")]))
    assert len(payloads) == 1
    assert names[0] == [] and len(names[-1]) == 3


async def test_a_players_socket_is_silent_between_fifth_moves_and_opens_up_at_the_end(redis, serve_api):
    await put(redis, blitz(9))
    client = await serve_api(me="Ann")
    async with client.ws_connect("/api/v1/games/AnnVsBob/ws") as socket:
        assert (await message(socket))["access"] == "own"
        for plies in range(10, 19):
            await put(redis, blitz(plies))
        await put(redis, ended(blitz(22)))
        last = await message(socket)
    assert (last["access"], last["first"], len(last["plies"])) == ("everything", 0, 23)


async def test_a_twelve_character_id_is_cut_and_marks_a_player(redis, lichess, serve_api, caplog):
    caplog.set_level(logging.DEBUG, "extension_api")
    await put(redis, blitz())
    client = await serve_api(me="Carl")
    assert await look(client, "AnnVsBobWXYZ") == "nothing"
    await get(client, "games/Unknown1WXYZ", 404)
    redirect = await client.get("/games/AnnVsBobWXYZ", allow_redirects=False)
    assert redirect.headers["Location"] == "/games/AnnVsBob?playing=AnnVsBob"

    ours = [record.getMessage() for record in caplog.records if record.name != "aiohttp.access"]
    stored = [(name, await redis.dump(name)) for name in await redis.keys()]
    assert "Unknown1" in str(stored)
    assert "WXYZ" not in str([stored, ours, lichess.requests, await (await client.get("/metrics")).text()])


async def test_the_gate_follows_someone_whom_only_lichess_knows_to_be_playing(redis, lichess, serve_api):
    old = await put(redis, ended(blitz(id="OldGame1", white=NOBODY)))
    client = await serve_api(**PUBLIC)
    carl = {"headers": await signed_in(redis, "Carl")}
    async with client.ws_connect(f"/api/v1/games/{old.id}/ws", **carl) as socket:
        assert (await message(socket))["access"] == "everything"
        running = lichess.add_game("Carl", "Dora")
        assert (await message(socket))["access"] == "nothing"
        assert await look(client, old.id, **carl) == "nothing"
        for path, body in [("games", pgn(old)), ("profiles", pgn(old)), ("play/move", "{}"), ("play/comments", "{}")]:
            refusal = await client.post(f"/api/v1/{path}", data=body, **carl)
            assert (refusal.status, (await refusal.json())["code"]) == (403, "held_back")

        lichess.fail("/api/users/status", 500, times=10**6)
        asked = len(lichess.requests)
        await until(lambda: len(lichess.requests) > asked + 4)
        assert await look(client, old.id, **carl) == "nothing"  # its last word stands while it does not answer

        lichess.mend()
        running.finish()
        assert len((await message(socket))["plies"]) == len(old.moves) + 1


async def test_what_one_tab_gave_away_holds_for_the_others(redis, lichess, serve_api):
    lichess.add_account("Ann")
    await put(redis, blitz(), "tv")
    await put(redis, blitz(id="Nameless", white=NOBODY, black=NOBODY), "tv")
    client = await serve_api()
    await get(client, "games/AnnVsBob?viewer=Ann")
    assert await look(client) == "own"

    await put(redis, ended(blitz()), "tv")
    await client.put("/api/v1/me/owner", json={"name": "Ann"})
    assert await look(client, "Nameless") == "everything"
    await get(client, "games/Nameless?playing=Nameless")
    assert await look(client, "Nameless") == "nothing"


async def test_a_player_gets_their_own_traits_and_nothing_on_the_opponent(redis, lichess, serve_api):
    add_history(lichess, "Ann")
    add_history(lichess, "Bob", colour=1)
    client = await serve_api(**PUBLIC)
    ann, carl = await signed_in(redis, "Ann"), await signed_in(redis, "Carl")
    await get(client, "players/Ann", headers=ann)
    before = await checked_card(client, "Ann", headers=ann)
    await put(redis, ended(blitz(id="BobsPast", white=NOBODY)))
    await put(redis, blitz())

    own = await get(client, "players/ann", headers=ann)
    assert own == before | {"profile": None, "access": "own", "held_back": own["held_back"]} and own["held_back"]
    for path in ("players/Bob", "players/Bob?viewer=Bob", "me/similar"):
        assert (await get(client, path, 403, headers=ann))["code"] == "held_back"
    assert await look(client, "BobsPast", headers=ann) == "nothing"
    assert (await get(client, "players/Bob", headers=carl))["profile"]
    await get(client, "players/Bob", 401)


async def test_a_logged_out_tab_gets_only_the_masters_of_someone_who_is_playing(lichess, serve_api):
    add_history(lichess, "Bob")
    lichess.add_game("Ann", "Bob")
    card = await get(await serve_api(), "players/Bob")
    assert len(card["masters"]) == 3 and card["traits"] is card["profile"] is None


async def test_a_file_of_a_running_game_is_refused_whatever_result_it_claims(redis, lichess, serve_api):
    await put(redis, blitz(24))
    unseen = lichess.add_game("Eve", "Fay").play("e4 e5")
    client = await serve_api(me="Carl")
    files = [
        pgn(blitz(20, classic=0), result="*", site="https://lichess.org/Whatever"),
        pgn(blitz(27, white=NOBODY, black=NOBODY)),
        pgn(blitz(5, classic=1), site="https://lichess.org/AnnVsBob"),
        pgn(
            blitz(5, classic=1, white=NOBODY.model_copy(update={"name": "Eve"})),
            site=f"https://lichess.org/{unseen.id}",
        ),
    ]
    for file in files:
        response = await client.post("/api/v1/games", data=file)
        assert (response.status, (await response.json())["code"]) == (403, "held_back")
    assert (await client.post("/api/v1/games", data=pgn(blitz(27, classic=0)))).status == 201


async def test_a_running_game_leaves_no_trace_in_a_profile_from_a_file(redis, serve_api):
    await put(redis, blitz(24))
    client = await serve_api(me="Carl")
    past = pgn(blitz(40, classic=0), blitz(33, classic=1))
    running = pgn(blitz(27)) + b"\n\n" + pgn(blitz(30, classic=2), result="*", site="https://lichess.org/Whatever")
    clean = await (await client.post("/api/v1/profiles", data=past)).json()
    mixed = await (await client.post("/api/v1/profiles", data=past + b"\n\n" + running)).json()
    assert mixed["profile"] == clean["profile"] and mixed["games"] == 2
    assert [reason[:27] for reason in mixed["reasons"]] == [f"game {n}: it is still running" for n in (3, 4)]


async def test_an_earlier_upload_closes_while_its_owner_plays(redis, serve_api):
    client = await serve_api(me="Ann")
    upload = await (await client.post("/api/v1/games", data=pgn(blitz(20, classic=0)))).json()
    async with client.ws_connect(f"/api/v1/games/{upload['id']}/ws") as socket:
        assert (await message(socket))["access"] == "everything"
        await put(redis, blitz())
        assert (await message(socket))["access"] == "nothing"
