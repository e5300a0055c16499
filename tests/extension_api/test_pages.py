import chess
import pytest
from playwright.async_api import expect

from games.game import Player
from store import enrolment, profiles
from tests.extension_api.helpers import CLASSICS, PUBLIC, add_history, blitz, ended, get, pgn, put

pytestmark = pytest.mark.usefixtures("worker")

MARKUP = "<img src=x onerror=alert(1)>"
FITS = "document.documentElement.scrollWidth <= innerWidth"


def file_of(*games):
    return {"name": "games.pgn", "mimeType": "text/plain", "buffer": pgn(*games)}


async def test_from_the_list_to_a_live_game_and_through_it_by_keyboard(redis, serve_api, page):
    players = {"black": Player(name=MARKUP)}
    await put(redis, blitz(20, **players), "tv")
    client = await serve_api()
    await page.goto(str(client.make_url("/")))
    await expect(page.locator(".tile")).to_contain_text(MARKUP)
    await expect(page.locator(".tile .like").first).to_contain_text("closest to")
    await page.locator(".tile").press("Enter")

    await expect(page.locator("#last")).to_contain_text("10… Bg4")
    arrow = page.locator("#board .cg-shapes line").first
    assert await arrow.evaluate("line => line.getTotalLength()") > 0.5  # in squares
    await put(redis, blitz(22, **players), "tv")
    await expect(page.locator("#last")).to_contain_text("11… Na4")
    await expect(page.locator("#title")).to_have_text(f"Ann – {MARKUP}")
    await expect(page.locator("#graph title")).to_have_count(22)
    await expect(page.locator(".player .master")).to_have_count(2)

    await page.keyboard.press("ArrowLeft")
    await put(redis, blitz(23, **players), "tv")
    await expect(page.locator("#graph")).to_have_attribute("aria-valuemax", "23")
    await expect(page.locator("#last")).to_contain_text("11. Bg5")
    await expect(page.locator("#likely .played")).to_contain_text("Na4")

    await page.locator("#moves").get_by_text("2. c4").click()
    await expect(page.locator("#last")).to_contain_text("2. c4")
    await page.keyboard.press("Home")
    await expect(page.locator("#board piece:not(.fading, .ghost)")).to_have_count(32)
    own = await page.locator("#likely").inner_html()
    await page.locator("#rating").press("ArrowRight")
    await expect(page.locator("#odds-title")).to_contain_text("rated 800")
    assert await page.locator("#likely").inner_html() != own

    master = (await get(client, "masters"))["masters"][0]["name"]
    await page.locator("#master").fill(master)
    await page.locator("#master").press("Enter")
    await expect(page.locator("#odds-title")).to_contain_text(master.split(",")[0])
    await expect(page.locator("#likely .bar")).to_have_count(5)

    await page.get_by_label("Flip the board").click()
    await expect(page.locator("#top h2")).to_have_text("Ann")


async def test_a_player_sees_only_their_masters_until_the_game_ends(redis, serve_api, page):
    await put(redis, blitz())
    client = await serve_api(me="Ann")
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    await page.goto(str(client.make_url("/")))
    await expect(page.locator(".tile")).to_contain_text("Hidden while you play")
    await page.get_by_label("A Lichess game or player").fill("https://lichess.org/AnnVsBobWXYZ")
    await page.keyboard.press("Enter")

    await expect(page.locator("#status")).to_contain_text("You are playing this game")
    await expect(page.locator("#bottom .master")).to_be_visible()
    await expect(page.locator("#top")).to_contain_text("Held back")
    await expect(page.locator("#odds")).to_be_hidden()
    await put(redis, ended(blitz(30)))
    await expect(page.locator("#likely .bar")).to_have_count(5)
    await expect(page.locator("#board piece").first).to_be_visible()
    await expect(page.locator("#status")).to_be_hidden()
    assert "WXYZ" not in str(sent)


async def test_signing_in_enrolling_and_erasing(redis, lichess, serve_api, page):
    add_history(lichess, "Ann")
    client = await serve_api(**PUBLIC)
    await page.goto(str(client.make_url("/players/Ann")))
    await expect(page.locator("#problem")).to_contain_text("Sign in")
    await page.get_by_role("link", name="Sign in with Lichess").click()

    await expect(page.locator(".hero")).to_contain_text("From 3 games")
    await expect(page.locator(".map circle.near")).to_have_count(3)
    await expect(page.locator(".map text.you")).to_have_text("Ann")
    await page.get_by_role("button", name="Enrol").click()
    await expect(page.locator("#own")).to_contain_text("You are enrolled")
    assert await enrolment.is_enrolled(redis, "Ann")
    await expect(page.locator("#own")).to_contain_text("Nobody else")
    await page.get_by_role("button", name="Erase my data").click()
    await expect(page.locator("#status")).to_contain_text("erased")
    assert await profiles.load(redis, "Ann") is None


async def test_files_on_a_dark_phone(serve_api, page):
    client = await serve_api()
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(str(client.make_url("/players")))
    light = await page.evaluate("getComputedStyle(document.body).backgroundColor")
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate("getComputedStyle(document.body).backgroundColor") != light

    await page.locator("#file").set_input_files(file_of(*(blitz(99, n, white=Player(name=MARKUP)) for n in range(6))))
    await page.get_by_role("button", name="Read the file").click()
    await expect(page.locator(".hero h1")).to_contain_text(MARKUP)
    assert await page.evaluate(FITS)
    await page.locator("#player").fill("Dora")
    await page.keyboard.press("Enter")
    await expect(page.locator("#problem")).to_contain_text("Bob (6)")

    for path in ("/docs", "/"):
        await page.goto(str(client.make_url(path)))
        assert await page.evaluate(FITS)
    await page.get_by_label("A PGN or NDJSON file").set_input_files(file_of(CLASSICS[1]))
    await page.get_by_role("button", name="Analyse").click()
    await expect(page.locator("#last")).to_contain_text("17. Rd8#")
    assert await page.evaluate(FITS)

    board = chess.Board("r3k3/1P6/8/3pP3/1Q5Q/8/N3N3/R3K2Q w Qq d6 0 1")
    expected = {move.uci(): board.san(move).rstrip("+#") for move in board.legal_moves}
    script = """async ([fen, legal]) => {
        const { notation } = await import("/static/board.js");
        return Object.fromEntries(legal.map((uci) => [uci, notation(fen, uci, legal)]));
    }"""
    assert await page.evaluate(script, [board.fen(), list(expected)]) == expected
