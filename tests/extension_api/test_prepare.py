"""Preparing for an opponent on chess.com, and sparring against their mirror."""

import chess
import pytest
from playwright.async_api import expect

from tests.extension_api.helpers import PUBLIC, get
from tests.standin import chesscom

pytestmark = pytest.mark.usefixtures("worker")

DUTCH = "d4 f5 g3 Nf6 Bg2 g6"
PREPARE = "profiles/bob@chess.com/preparation?against=Ann"


def uci(sans):
    board = chess.Board()
    return [board.push_san(san).uci() for san in sans.split()]


@pytest.fixture(autouse=True)
def _games(lichess):
    for last in ("c4 Bg7", "Nf3 Bg7", "Nh3 d6", "b3 Bg7", "c3 d6", "Nc3 d5"):
        chesscom.add_game(lichess, "Cy", "Bob", uci(f"{DUTCH} {last}"), result="0-1")
    for second in ("Bg5 h6", "Bg5 g6"):
        lichess.add_game("Ann", "Di").play(uci(f"d4 f5 {second}")).finish()


async def test_their_answers_to_my_openings_and_their_mirrors_where_they_have_none(lichess, serve_api):
    client = await serve_api(me="Ann")
    card = await get(client, "players/bob@chess.com")
    assert (card["player"], card["profile"]["repertoire"]["black"]["lines"][0]["name"][:5]) == ("Bob", "Dutch")
    found = await get(client, PREPARE)
    (line,) = found["white"]["lines"]
    assert (line["moves"]["san"], line["new_to"], line["results"]["wins"]) == (["d4", "f5", "Bg5"], "them", 6)
    assert len(line["guesses"]) == 2 and found["black"]["lines"] == []
    assert not any("bob" in f"{seen.query} {seen.body}".lower() for seen in lichess.seen("^/api"))
    assert "no player named eve" in (await get(client, "players/eve@chess.com", 404))["error"]


async def test_a_mirror_needs_a_card_a_sign_in_and_a_viewer_who_is_not_its_players_opponent(lichess, serve_api):
    client, public = await serve_api(me="Di"), await serve_api(**PUBLIC, open_play=True)
    body = {"json": {"colour": "black", "mirror": "Ann"}}
    assert (await client.post("/api/v1/play/move", **body)).status == 404
    await get(client, "players/Ann")
    assert (await (await client.post("/api/v1/play/move", **body)).json())["mirror"] == "Ann"
    assert (await public.post("/api/v1/play/move", **body)).status == 401
    lichess.add_game("Ann", "Di", clock=None).play("a3")
    fresh = await serve_api(me="Di")
    assert (await fresh.post("/api/v1/play/move", **body)).status == 403
    await get(fresh, "profiles/Ann/preparation?against=Di", 403)


async def test_from_a_name_on_the_home_page_to_a_game_against_the_mirror(serve_api, page):
    await page.goto(str((await serve_api(me="Ann")).make_url("/")))
    await page.get_by_label("A Lichess game or player").fill("https://www.chess.com/member/bob?ref=1")
    await page.keyboard.press("Enter")
    await expect(page.locator("#repertoire")).to_contain_text("6 games, scoring 100%")
    await page.get_by_role("button", name="Prepare").click()
    await expect(page.locator("#prepare")).to_contain_text("They have not met 2. Bg5")
    await page.get_by_role("link", name="Spar as White").click()
    await expect(page.locator("#status")).to_contain_text("1450, as the mirror of Bob")
    await page.locator("#move").fill("d4")
    await page.keyboard.press("Enter")
    await expect(page.locator("#moves span")).to_have_count(2)
    await page.reload()
    await expect(page.locator("#moves span")).to_have_count(2)
    await expect(page.locator("#mirror")).to_contain_text("Bob")
