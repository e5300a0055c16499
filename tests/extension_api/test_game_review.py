import asyncio

import pytest

from insight.review.judge import review_plies
from tests.extension_api.helpers import PUBLIC, blitz, ended, get, put, signed_in

pytestmark = pytest.mark.usefixtures("worker")

TRAP = ("e2e4", "e7e5", "f1c4", "b8c6", "a2a3", "a7a6", "h2h3", "h7h6", "d1h5", "g8f6", "h5f7")


@pytest.fixture
def searched(monkeypatch):
    """The plies that have been searched, in order."""
    plies = []

    def noted(engine, predictor, game, run):
        plies.extend(run)
        return review_plies(engine, predictor, game, run)

    monkeypatch.setattr("worker.calls.review.review_plies", noted)
    return plies


async def whole(client, path, **options):
    while (review := await get(client, path, **options))["pending"]:
        pass
    return review


async def test_a_watched_game_is_searched_behind_the_delay_once_and_not_for_its_players(redis, serve_api, searched):
    game = await put(redis, blitz(moves=TRAP), behind=0)
    client, path = await serve_api(**PUBLIC), "games/AnnVsBob/review"
    ann, carl = [{"headers": await signed_in(redis, name)} for name in ("Ann", "Carl")]
    await get(client, path, 403, **ann)
    await get(client, path, 403)
    assert (await get(client, f"{path}?first=9&at=10", **carl))["plies"] == []
    assert searched == []

    first = await get(client, f"{path}?at=8", **carl)
    assert ([ply["ply"] for ply in first["plies"]], first["pending"], first["summary"]) == ([7, 8], 7, None)
    assert first["plies"][1]["played"] is None
    await asyncio.gather(*(whole(client, path, **carl) for _ in range(3)))
    assert sorted(searched) == list(range(9))

    await put(redis, ended(game))
    assert "Sign in" in (await get(client, path))["missing"]
    review = await whole(client, f"{path}?first=9", **ann)
    assert (await whole(client, path, **ann))["plies"][9:] == review["plies"]
    assert sorted(searched[9:]) == [8, 9, 10, 11]
    summary = (await get(client, path))["summary"]  # what is kept needs no sign-in
    assert (summary["moments"][-1]["ply"], summary["black"]["labels"]["blunder"]) == (9, 1)
    assert summary["black"]["accuracy"] < summary["black"]["expected_accuracy"] and summary["black"]["rating"] == 1600


async def test_a_line_is_reviewed_and_a_server_without_stockfish_says_so(serve_api, monkeypatch):
    client = await serve_api(me="Carl")

    async def review(moves):
        return await (await client.post("/api/v1/lines/review", json={"moves": moves, "at": len(moves)})).json()

    with monkeypatch.context() as patch:
        patch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
        without = await review(TRAP[:10])
        assert (without["plies"], without["pending"]) == ([], 0) and "no Stockfish" in without["missing"]
    blunder, after = (await review(TRAP[:10]))["plies"]
    assert (blunder["played"]["label"], after["best"]) == ("blunder", "h5f7")
    assert sum(after["odds"].values()) == pytest.approx(1, abs=1e-3)
