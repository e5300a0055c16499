import chess
import pytest

from store import viewers
from store.live import queue
from tests.extension_api.helpers import CLASSICS, PUBLIC, blitz, signed_in

LONG = list(max((game.moves for game in CLASSICS), key=len))
ROUTES = ("move", "comments")


async def post(client, route, status=200, headers=None, **body):
    response = await client.post(f"/api/v1/play/{route}", json=body, headers=headers)
    assert response.status == status, await response.text()
    return await response.json()


@pytest.fixture(autouse=True)
async def _owner_has_no_account(redis):
    await viewers.set_owner(redis, None)


async def test_the_bot_replies_only_on_its_turn(serve_api, worker):
    client = await serve_api()
    assert len((await post(client, "move"))["legal"]) == 20
    position = await post(client, "move", moves=["e2e4"], rating=1100, master="tal")
    assert (position["san"][0], len(position["moves"]), position["master"]) == ("e4", 2, "Mikhail Tal")
    assert set(position["legal"]) == {move.uci() for move in chess.Board(position["fen"]).legal_moves}


@pytest.mark.parametrize(
    ("moves", "result", "ending"),
    [("f2f3 e7e5 g2g4", "0-1", "checkmate"), ("g1f3 g8f6 f3g1 f6g8 " * 2, "1/2-1/2", "repetition")],
)
async def test_endings(serve_api, worker, moves, result, ending):
    position = await post(await serve_api(), "move", moves=moves.split())
    assert (position["result"], position["ending"], position["legal"]) == (result, ending, [])


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"moves": ["e2e4", "e2e4"]}, 422, "Move 1 is illegal: e2e4"),
        ({"moves": ["0000"]}, 400, "moves"),
        ({"rating": 5}, 400, "rating"),
        ({"master": "Kasparow"}, 422, "the nearest: Garry Kasparov"),
    ],
)
async def test_bad_input_is_named(serve_api, body, status, words):
    assert words in (await post(await serve_api(), "move", status, **body))["error"]


async def test_comments_grow_with_the_game(serve_api, worker):
    client = await serve_api()
    early, late = [await post(client, "comments", moves=LONG[:plies], seed="a") for plies in (20, 40)]
    assert (list(early["remarks"]), list(late["remarks"]), late["summary"]) == (["10"], ["10", "20"], [])
    assert (early["greeting"], early["remarks"]["10"]) == (late["greeting"], late["remarks"]["10"])
    assert (late["labels"], late["review"]) == ({}, None)


async def test_a_finished_game_gets_its_labels_and_its_key_moment(serve_api, worker):
    moves = ["e2e4", "e7e5", "d1h5", "b8c6", "f1c4", "g8f6", "h5f7"]
    over = await post(await serve_api(), "comments", moves=moves, earlier=[{"moves": LONG, "colour": "black"}])
    assert "one of your games" in over["greeting"] and "one of your games" in over["summary"][0]
    assert over["labels"]["5"] == "blunder" and 5 in [moment["ply"] for moment in over["review"]["moments"]]
    assert "The game turned on my 3...Nf6" in " ".join(over["summary"])


async def test_without_stockfish_it_still_plays_and_sums_up(serve_api, worker, monkeypatch):
    monkeypatch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
    client = await serve_api()
    assert len((await post(client, "move", moves=["e2e4"]))["moves"]) == 2
    over = await post(client, "comments", moves=LONG[:24], over=True)
    assert "nearest master" in over["summary"][0] and (over["labels"], over["review"]) == ({}, None)


async def test_somebody_in_a_running_game_cannot_play_here(serve_api, redis):
    await queue.submit(redis, blitz(), "lichess", behind=3)
    local, public = await serve_api(me="Ann"), await serve_api(**PUBLIC, open_play=True)
    for route in ROUTES:
        await post(local, route, 403, moves=["e2e4"])
        await post(public, route, 403, await signed_in(redis, "Ann"), moves=["e2e4"])


async def test_a_public_server_asks_for_sign_in_unless_its_operator_opens_it(serve_api, worker, redis):
    closed, opened = await serve_api(**PUBLIC), await serve_api(**PUBLIC, open_play=True)
    for route in ROUTES:
        await post(closed, route, 401)
        await post(closed, route, 200, await signed_in(redis, "Cy"))
        await post(opened, route)
