import pytest

from tests.extension_api.helpers import CLASSICS, NOBODY, PUBLIC, blitz, ended, get, put, signed_in

pytestmark = pytest.mark.usefixtures("worker")

MOVES = CLASSICS[0].moves


async def line(client, status=200, path="lines", headers=None, **body):
    response = await client.post(f"/api/v1/{path}", json=body, headers=headers)
    assert response.status == status, await response.text()
    return await response.json()


async def test_a_line_gives_what_the_same_game_gives(redis, serve_api):
    client = await serve_api(me="Carl")
    white, black = (NOBODY.model_copy(update={"rating": rating}) for rating in (1200, 2400))
    game = await put(redis, ended(blitz(12, 0, white=white, black=black, base=None, speed=None)))
    whole = await line(client, moves=game.moves, white_rating=1200, black_rating=2400)
    end = await line(client, moves=game.moves, white_rating=1200, black_rating=2400, first=11)
    stored = (await get(client, f"games/{game.id}"))["plies"]
    assert end == {"first": 11, "plies": whole["plies"][11:]}
    for got, expected in zip(whole["plies"], stored, strict=True):
        assert got["fen"] == expected["fen"] and got["odds"] == pytest.approx(expected["odds"], abs=1e-3)
    master = await line(client, path="lines/masters/tal", moves=game.moves)
    assert master == await get(client, f"games/{game.id}/masters/tal?ply=12")


async def test_a_master_calculates(serve_api):
    opera = next(game.moves for game in CLASSICS if "Morphy" in game.white.name)
    odds = (await line(await serve_api(me="Carl"), path="lines/masters/tal", moves=opera[:30]))["odds"]
    assert max(odds, key=odds.get) == "b3b8"


async def test_the_start_castling_and_mate(serve_api):
    client = await serve_api(me="Carl")
    assert len((await line(client, moves=[]))["plies"][0]["odds"]) == 20
    castled = await line(client, moves=["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "g8f6", "e1h1"], first=7)
    assert castled["plies"][0]["last"]["uci"] == "e1g1"
    assert (await line(client, moves=["f2f3", "e7e5", "g2g4", "d8h4"], first=4))["plies"][0]["likely"] == []


async def test_bad_lines_are_named(serve_api):
    client = await serve_api(me="Carl")
    assert "Move 1 is illegal: e2e4" in (await line(client, 422, moves=["e2e4", "e2e4"]))["error"]
    assert "illegal: a1a1" in (await line(client, 422, moves=["a1a1"]))["error"]
    assert "only 1 plies" in (await line(client, 400, moves=["e2e4"], first=2))["error"]
    assert "moves" in (await line(client, 400, moves=["e2e4"] * 601))["error"]


async def test_stepping_through_a_game_needs_sign_in_and_is_not_costly(redis, serve_api):
    client, carl = await serve_api(**PUBLIC, costly_per_minute=1), await signed_in(redis, "Carl")
    await line(client, 401, moves=[])
    for ply in range(4):
        assert (await line(client, headers=carl, moves=MOVES[:ply], first=ply))["plies"][0]["ply"] == ply
