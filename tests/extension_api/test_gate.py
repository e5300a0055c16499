"""The gate fails closed: every route that tells of chess, against each state that its viewer can be in."""

import asyncio
import math
from contextlib import asynccontextmanager

import chess
import pytest
from redis.exceptions import ConnectionError as RedisConnectionError

from extension_api.app import all_routes
from plyprint.up.watching import run_watcher
from store import api_keys, reviews
from store.limiter import RedisLimiter
from tests.extension_api.helpers import (
    CLASSICS,
    NOBODY,
    PUBLIC,
    add_history,
    blitz,
    ended,
    get,
    message,
    pgn,
    put,
    signed_in,
)
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("worker")

LIVE = CLASSICS[4].moves[:20]  # 1.Nf3 Nf6 2.c4 g6 3.Nc3 Bg7 4.d4 O-O 5.Bf4 d5 6.Qb3 dxc4 7.Qxc4 c6 8.e4 Nbd7 9.Rd1 Nb6
OTHER = CLASSICS[0].moves[:20]
OTHERS = {"white": NOBODY.model_copy(update={"name": "Cat"}), "black": NOBODY.model_copy(update={"name": "Dan"})}

POSITION_ROUTES = {"play", "comments", "line", "line review", "line master", "upload", "file card"}
OWN_FILES = {"upload", "file card", "report", "replay"}
ALL = POSITION_ROUTES | OWN_FILES | {"running", "socket", "finished", "game master", "card", "similar", "access"}
ALL |= {"running review", "finished review", "preparation"}

# A new route must be added to `open_routes`, or be named here as one that has nothing to hold back.
UNGATED = {"list_masters", "get_health", "get_openapi", "get_me", "set_owner", "enrol", "withdraw", "erase"}
UNGATED |= {"submit_review", "add_to_review", "list_reviews", "review_progress", "cancel_review", "delete_review"}
UNGATED |= {"start_sign_in", "create_session", "end_session", "list_file_games"}
GATED = {"get_game", "follow_game", "get_master_moves", "get_line", "get_line_master_moves", "get_access"}
GATED |= {"upload_game", "upload_profile", "get_player", "get_similar", "play_move", "play_comments", "review_report"}
GATED |= {"get_game_review", "get_line_review", "get_preparation"}
GATED |= {"get_kept_card", "get_card_image"}  # in test_cards.py
GATED |= {"review_case_file"}  # through the same steps as review_report
GATED |= {"list_games", "make_own_card"}  # as get_game, in test_safety.py, and as get_player


def test_every_route_is_accounted_for():
    assert {route.handler.__name__ for route in all_routes() if route.path.startswith("/api/")} == GATED | UNGATED


async def answers(response):
    """Whether the gate let it through. Any other kind of failure fails the test."""
    if response.status == 403:
        assert (await response.json())["code"] in ("held_back", "owner_unknown")
        return False
    assert response.ok, await response.text()
    return True


async def open_for(client, moves, **options):
    """Those of the POSITION_ROUTES that answer for the end of this line."""
    file = pgn(blitz(moves=tuple(moves), **OTHERS))
    play = {"moves": moves, "rating": 2600, "colour": "white" if len(moves) % 2 else "black"}
    requests = {
        "play": ("play/move", {"json": play}),
        "comments": ("play/comments", {"json": play | {"over": True}}),
        "line": ("lines", {"json": {"moves": moves, "first": len(moves)}}),
        "line review": ("lines/review", {"json": {"moves": moves, "first": len(moves)}}),
        "line master": ("lines/masters/tal", {"json": {"moves": moves}}),
        "upload": ("games", {"data": file}),
        "file card": ("profiles?player=Cat", {"data": file}),
    }
    found = set()
    for name, (path, body) in requests.items():
        response = await client.post(f"/api/v1/{path}", **body, **options)
        left_out = response.status == 422 and "still running" in await response.text()
        if not left_out and await answers(response):
            found.add(name)
    return found


@pytest.fixture
async def open_routes(redis, lichess):
    """Sets a scene in which nothing is wrong, and gives a function that names the routes which hold nothing back."""
    add_history(lichess, "Ann", (1,))
    add_history(lichess, "Cat", (1,))
    await put(redis, blitz(14, 2, id="Running1", **OTHERS))
    await put(redis, ended(blitz(8, 0, id="Finished", **OTHERS)))
    await put(redis, blitz(8, 0, id="a-replay", **OTHERS), "replay")
    secret = await api_keys.create(redis, "club")
    job = await reviews.submit(redis, (await api_keys.check(redis, secret)).id, "Open", [b""])
    await reviews.cancel(redis, job.id)

    async def find(client, **options):
        found = await open_for(client, OTHER, **options)
        views = {"running": "games/Running1", "finished": "games/Finished", "replay": "games/a-replay"}
        for name, path in {**views, "access": "access"}.items():
            found |= {name} if (await get(client, path, **options))["access"] == "everything" else set()
        async with client.ws_connect("/api/v1/games/Running1/ws", **options) as socket:
            found |= {"socket"} if (await message(socket))["plies"] else set()
        paths = {"game master": "games/Finished/masters/tal?ply=4", "card": "players/Cat", "similar": "me/similar"}
        paths |= {
            "running review": "games/Running1/review?first=14",
            "finished review": "games/Finished/review?first=8",
            "preparation": "profiles/Cat/preparation?against=Cat",
        }
        for name, path in paths.items():
            response = await client.get(f"/api/v1/{path}", **options)
            found |= {name} if response.status != 401 and await answers(response) else set()
        report = await client.get(f"/api/v1/reviews/{job.id}/report", headers={"Authorization": f"Bearer {secret}"})
        return found | ({"report"} if report.status == 409 else set())  # it is past the gate, and was cancelled

    return find


async def test_somebody_who_is_not_playing_gets_everything_and_a_player_nothing(lichess, serve_api, open_routes):
    client = await serve_api(me="Ann")
    assert await open_routes(client) == ALL
    lichess.add_game("Ann", "Bob")
    await until(lambda: playing(client))
    assert await open_routes(client) == set()


async def playing(client, expected=True):
    return (await get(client, "me"))["playing"] == expected


@pytest.mark.parametrize("public", [False, True], ids=["loopback", "public"])
@pytest.mark.parametrize("fault", [500, 429, "pause"])
async def test_an_unknown_status_counts_as_playing(redis, lichess, serve_api, open_routes, fault, public):
    if fault == "pause":  # as after a 429 from any other endpoint
        await RedisLimiter(redis).pause(600)
    else:
        lichess.fail("/api/users/status", fault, times=math.inf, headers={"Retry-After": "600"})
    client = await serve_api(**PUBLIC if public else {"me": "Ann"})
    options = {"headers": await signed_in(redis, "Ann")} if public else {}
    assert await open_routes(client, **options) == ({"report"} if public else set())  # a key is nobody's name
    reason = (await get(client, "access", **options))["held_back"]
    assert "you count as playing" in reason and ("answered 500" if fault == 500 else "slow down") in reason


async def test_an_earlier_all_clear_does_not_outlast_a_silent_lichess(lichess, serve_api, monkeypatch):
    client = await serve_api(me="Ann")
    assert await playing(client, False)
    monkeypatch.setattr("insight.gate.presence.PATIENCE_SECONDS", 0.1)
    lichess.hang("/api/users/status")
    await until(lambda: playing(client))
    assert await open_for(client, OTHER) == set()


async def test_without_the_list_of_her_games_no_position_is_answered_for(lichess, serve_api, open_routes):
    lichess.fail("/api/games/user/ann", 500, times=math.inf)
    client = await serve_api(me="Ann")
    assert await open_for(client, OTHER) == set()
    assert (await get(client, "games/Running1"))["access"] == "everything"


async def test_offline_only_the_owners_files_and_replays_are_served(lichess, serve_api, open_routes):
    await lichess.go_away()
    assert await open_routes(await serve_api(me="Ann")) == OWN_FILES


async def test_going_offline_does_not_end_a_game(lichess, serve_api):
    lichess.add_game("Ann", "Bob")
    client = await serve_api(me="Ann")
    assert await playing(client)
    await lichess.go_away()
    await asyncio.sleep(0.1)
    assert await open_for(client, OTHER) == set()


async def test_a_nameless_owner_is_asked_once_and_the_answer_is_remembered(redis, lichess, serve_api, open_routes):
    client = await serve_api()
    assert (await get(client, "me"))["owner_unknown"]
    # Cat is playing, perhaps against this owner, who so gets the names on her card and no preparation.
    assert await open_routes(client) == OWN_FILES | {"finished", "finished review", "game master", "card"}
    assert (await (await client.post("/api/v1/play/move", json={})).json())["code"] == "owner_unknown"

    assert (await client.put("/api/v1/me/owner", json={"name": "Annn"})).status == 422
    assert (await (await client.put("/api/v1/me/owner", json={"name": "ann"})).json())["name"] == "Ann"
    lichess.add_game("Ann", "Bob")
    restarted = await serve_api()
    assert await open_routes(restarted) == set()

    await restarted.put("/api/v1/me/owner", json={"name": None})
    assert not (await get(restarted, "me"))["owner_unknown"]
    assert await open_routes(restarted) == ALL - {"similar", "preparation"}
    await get(restarted, "me?viewer=Ann")  # the extension sees that they have an account after all
    assert await open_for(restarted, OTHER) == set()


@pytest.mark.parametrize(("settings", "status"), [(PUBLIC, 403), ({"me": "Ann"}, 409)])
async def test_only_a_nameless_loopback_server_takes_an_owner(redis, serve_api, settings, status):
    client, ann = await serve_api(**settings), await signed_in(redis, "Ann")
    assert (await client.put("/api/v1/me/owner", json={"name": None}, headers=ann)).status == status


async def test_a_correspondence_game_closes_its_positions_and_nothing_else(redis, lichess, serve_api, open_routes):
    add_history(lichess, "Bob", (1,))
    game = lichess.add_game("Ann", "Bob", clock=None).play(list(LIVE))
    client = await serve_api(me="Ann")
    for plies in (12, 20, 23):
        assert await open_for(client, CLASSICS[4].moves[:plies]) == set()
    await get(client, "players/Bob", 403)
    await put(redis, ended(blitz(id="Imported", moves=LIVE, **OTHERS)))
    assert (await get(client, "games/Imported"))["access"] == "nothing"

    await put(redis, blitz(17, id=game.id, base=None, speed="correspondence"))  # she opens it here
    assert (await get(client, f"games/{game.id}?playing={game.id}"))["access"] == "own"
    assert await open_routes(client) == ALL

    game.finish()
    await put(redis, ended(blitz(20, id=game.id, base=None, speed="correspondence")))
    assert await open_for(client, LIVE) == POSITION_ROUTES


async def test_a_correspondence_game_from_a_set_up_position_closes_its_positions(lichess, serve_api):
    board = chess.Board()
    for move in LIVE[:14]:
        board.push_uci(move)
    lichess.add_game("Ann", "Bob", clock=None, variant="fromPosition", initial_fen=board.fen()).play(list(LIVE[14:]))
    client = await serve_api(me="Ann")
    assert await open_for(client, LIVE) == set()
    assert await open_for(client, OTHER) == POSITION_ROUTES


async def test_a_game_against_the_ai_does_not_hide_one_against_a_person(redis, lichess, serve_api):
    client = await serve_api(me="Ann")
    games = [lichess.add_game("Ann", "Bob") for _ in range(3)]  # whichever of them the status shows, it is the AI's
    for game in games[::2]:
        game.black = {"aiLevel": 3}
        await put(redis, blitz(4, id=game.id, black=NOBODY.model_copy(update={"ai_level": 3})))
    assert await open_for(client, OTHER) == set()
    games[1].finish()
    await until(lambda: playing(client, False))
    assert await open_for(client, OTHER) == POSITION_ROUTES


def swapped(moves, one, other):
    moves = list(moves)
    moves[one], moves[other] = moves[other], moves[one]
    return moves


@pytest.mark.parametrize(
    "moves",
    [
        LIVE,
        swapped(LIVE, 0, 2),
        swapped(LIVE, 14, 16),
        swapped(swapped(LIVE, 17, 19), 15, 17),
        ["b1a3", "b8a6", "a3b1", "a6b8"] * 5 + list(LIVE),
        [move.replace("e8g8", "e8h8") for move in LIVE[:20]],
        [*LIVE, "h2h3", "h7h6"],
    ],
    ids=["as played", "2.Nf3", "8.Rd1", "around the known position", "padded", "king takes rook", "a move ahead"],
)
async def test_a_followed_games_position_is_refused_however_it_is_reached(redis, serve_api, moves):
    await put(redis, blitz(20), behind=0)
    assert await open_for(await serve_api(me="Carl"), moves) == set()


async def test_a_file_that_goes_on_past_the_live_position_is_refused(redis, serve_api):
    await put(redis, blitz(14), behind=0)
    client = await serve_api(me="Carl")
    assert not await answers(await client.post("/api/v1/games", data=pgn(blitz(80, **OTHERS))))
    assert not await answers(await client.post("/api/v1/lines", json={"moves": CLASSICS[4].moves}))
    assert not await answers(await client.post("/api/v1/play/comments", json={"earlier": [{"moves": LIVE[:14]}]}))


async def test_openings_broadcasts_and_games_against_the_ai_are_free(redis, serve_api):
    await put(redis, blitz(8))
    await put(redis, blitz(20, id="OverTheB", **OTHERS), "broadcast", behind=0)
    await put(redis, blitz(20, id="VersusAI", black=NOBODY.model_copy(update={"ai_level": 3})))
    client = await serve_api(me="Carl")
    assert await open_for(client, LIVE) == POSITION_ROUTES
    assert (await get(client, "games/OverTheB"))["ply"] == 20


@asynccontextmanager
async def watching(redis):
    task = asyncio.create_task(run_watcher(redis, tv=False))
    yield
    task.cancel()
    await asyncio.wait([task])


@pytest.mark.parametrize(("played", "taken_back"), [(20, 4), (10, 4)])
async def test_takebacks_do_not_eat_the_delay(redis, lichess, serve_api, played, taken_back):
    game = lichess.add_game("Ann", "Bob").play(list(LIVE[:played]))
    client = await serve_api(me="Carl")
    async with watching(redis), client.ws_connect(f"/api/v1/games/{game.id}/ws") as socket:
        await message(socket, lambda view: view["ply"] == played - 3)
        await until(lambda: lichess.streams("/api/stream/game"))
        game.take_back(taken_back)
        view = await message(socket, lambda view: view["ply"] <= played - taken_back - 3)
        assert view["first"] + len(view["plies"]) == view["ply"] + 1
        assert (await get(client, f"games/{game.id}"))["ply"] <= played - taken_back - 3


async def test_a_page_can_follow_the_gate_both_ways(lichess, serve_api):
    client = await serve_api(me="Ann")

    async def shows(*levels):
        queries = ("", "?player=Bob", "?player=ann", "?file=true")
        return tuple([(await get(client, f"access{query}"))["access"] for query in queries]) == levels

    assert await shows(*["everything"] * 4)
    game = lichess.add_game("Ann", "Bob")
    await until(lambda: shows("nothing", "nothing", "own", "nothing"))
    game.finish()
    await until(lambda: shows(*["everything"] * 4))


async def test_a_socket_takes_its_odds_back_while_the_viewer_cannot_be_checked(redis, serve_api, monkeypatch):
    async def redis_is_away(*_):
        raise RedisConnectionError

    await put(redis, blitz())
    async with (await serve_api(me="Carl")).ws_connect("/api/v1/games/AnnVsBob/ws") as socket:
        assert (await message(socket))["access"] == "everything"
        with monkeypatch.context() as patch:
            patch.setattr("store.viewers.remember", redis_is_away)
            assert (await message(socket))["access"] == "nothing"
        assert len((await message(socket))["plies"]) == 28
