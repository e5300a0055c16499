import io
import json
import re
import zipfile

import pytest
from playwright.async_api import expect

from games.game import Player
from store.people import enrolment, profiles
from tests.extension_api.helpers import CLASSICS, PUBLIC, add_history, blitz, ended, pgn, put

pytestmark = pytest.mark.usefixtures("worker")

MARKUP = "<img src=x onerror=alert(1)>"
LONG = list(max((game.moves for game in CLASSICS), key=len))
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

    # Until it is known who the owner is, they could be playing this game.
    await expect(page.locator(".player .master")).to_have_count(2)
    await expect(page.locator("#odds")).to_have_count(0)
    await page.get_by_role("button", name="I have no Lichess account").click()
    await expect(page.locator("#owner")).to_have_count(0)
    await expect(page.locator("p.last-move")).to_contain_text("10… Bg4")
    await expect(page.locator("#board .arrows path").first).to_be_visible()
    await put(redis, blitz(22, **players), "tv")
    await expect(page.locator("p.last-move")).to_contain_text("11… Na4")
    await expect(page.locator("#title")).to_have_text(f"Ann – {MARKUP}")
    await expect(page.locator(".track .cell")).to_have_count(22)
    await expect(page.locator(".player .master")).to_have_count(2)

    await page.keyboard.press("ArrowLeft")
    await put(redis, blitz(23, **players), "tv")
    await expect(page.locator(".track")).to_have_attribute("aria-valuemax", "23")
    await expect(page.locator("p.last-move")).to_contain_text("11. Bg5")
    await expect(page.locator("#odds .played")).to_contain_text("Na4")

    await page.locator("#moves").get_by_text("2. c4").click()
    await expect(page.locator("p.last-move")).to_contain_text("2. c4")
    await page.keyboard.press("Home")
    await expect(page.locator("#board piece:not(.fading, .ghost)")).to_have_count(32)
    own = await page.locator("#odds ol").inner_html()
    await expect(page.locator(".lens b")).to_have_text("1500")
    await page.get_by_label("Rating").fill("800")
    await expect(page.locator("#odds h3")).to_contain_text("White at 800")
    assert await page.locator("#odds ol").inner_html() != own

    await page.get_by_label("Rating").press("ArrowRight")
    await expect(page.locator("p.last-move")).to_contain_text("1. Nf3")

    await page.get_by_label("What would").select_option("Mikhail Tal")
    await page.get_by_label("What would").press("ArrowRight")
    await page.wait_for_url("**/games/AnnVsBob?master=Mikhail+Tal#2")
    await page.reload()
    await expect(page.locator("p.last-move")).to_contain_text("1… Nf6")
    await expect(page.locator("#odds h3")).to_contain_text("Mikhail Tal")
    await expect(page.locator("#odds .bar")).to_have_count(5)
    await expect(page.locator("#owner")).to_have_count(0)

    await page.get_by_label("Flip the board").click()
    await expect(page.locator("#top h2")).to_have_text("Ann")

    await client.server.close()
    await expect(page.locator("#status")).to_contain_text("connection to the server is lost")
    await expect(page.locator("#odds, .arrows, .track, .level")).to_have_count(0)


async def test_a_player_sees_only_their_masters_until_the_game_ends(redis, serve_api, page):
    await put(redis, blitz())
    client = await serve_api(me="Ann")
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    await page.goto(str(client.make_url("/")))
    await expect(page.locator(".tile")).to_contain_text("Hidden while you play")
    target = page.get_by_label("A Lichess game or player")
    await target.fill("AnnVsBob")
    await target.press("Enter")
    await expect(page.get_by_role("link", name="a game")).to_have_attribute("href", "/games/AnnVsBob")
    await expect(page.get_by_role("link", name="a player")).to_have_attribute("href", "/players/AnnVsBob")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download it for Firefox").click()
    with zipfile.ZipFile(io.BytesIO((await (await download.value).path()).read_bytes())) as archive:
        assert "gecko" in json.loads(archive.read("manifest.json"))["browser_specific_settings"]

    await target.fill("https://www.lichess.org/game/AnnVsBobWXYZ?pov=Ann")
    await page.keyboard.press("Enter")

    await expect(page.locator("#status")).to_contain_text("You are playing this game")
    await expect(page.locator("#bottom .master")).to_be_visible()
    await expect(page.locator("#top")).to_contain_text("Held back")
    await expect(page.locator("#odds")).to_be_hidden()
    await put(redis, ended(blitz(30)))
    await expect(page.locator("#odds .bar")).to_have_count(5)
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
    await expect(page.locator("#own")).to_contain_text("Ann is enrolled")
    assert await enrolment.is_enrolled(redis, "Ann")
    await page.get_by_role("button", name="Find players like me").click()
    await expect(page.locator("#own")).to_contain_text("Nobody else")

    page.once("dialog", lambda dialog: dialog.dismiss())
    await page.get_by_role("button", name="Erase my data").click()
    page.once("dialog", lambda dialog: dialog.accept())
    await expect(page.get_by_role("button", name="Erase my data")).to_be_enabled()
    assert await profiles.load(redis, "Ann")
    await page.get_by_role("button", name="Erase my data").click()
    await expect(page.get_by_text("your sessions are erased")).to_be_visible()
    assert "/players" not in page.url

    await page.goto(str(client.make_url("/players/Ann")))
    await page.get_by_role("link", name="Sign in with Lichess").click()
    await expect(page.locator("#status")).to_contain_text("erased")
    assert await profiles.load(redis, "Ann") is None
    await page.get_by_role("button", name="Make my card again").click()
    await expect(page.locator(".hero")).to_contain_text("From 3 games")


async def test_a_card_and_the_play_page_follow_the_gate_both_ways(lichess, serve_api, page):
    add_history(lichess, "Bob")
    lichess.add_account("Ann")
    client = await serve_api()
    await page.goto(str(client.make_url("/play")))
    await page.get_by_label("Your Lichess name").fill("Anne")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("no player named Anne")
    await expect(page.locator("#board")).to_have_count(0)
    await page.get_by_label("Your Lichess name").fill("@ann")
    await page.keyboard.press("Enter")
    await expect(page.locator("#account a")).to_have_text("Ann")

    for path, shown in (("/play", "#board, #comments"), ("/players/Bob", ".hero, .map")):
        await page.goto(str(client.make_url(path)))
        await expect(page.locator(shown)).to_have_count(2)
        game = lichess.add_game("Ann", "Bob").play("e4")
        await expect(page.locator("#status")).to_contain_text("You are in a running game")
        await expect(page.locator(shown)).to_have_count(0)
        if path != "/play":
            await page.reload()  # opened during the game
            await expect(page.locator("#status")).to_contain_text("You are in a running game")
        game.finish()
        await expect(page.locator(shown)).to_have_count(2)


async def test_files_on_a_dark_phone(serve_api, page):
    client = await serve_api()
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(str(client.make_url("/players")))
    light = await page.evaluate("getComputedStyle(document.body).backgroundColor")
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate("getComputedStyle(document.body).backgroundColor") != light

    await page.locator("#file").set_input_files(file_of(*(blitz(99, n, white=Player(name=MARKUP)) for n in range(6))))
    await page.get_by_role("button", name="Read the file").click()
    await expect(page.locator(".hero h2")).to_contain_text(MARKUP)
    assert await page.evaluate(FITS)
    await page.locator("#player").fill("Dora")
    await page.keyboard.press("Enter")
    await expect(page.locator("#files").get_by_role("alert")).to_contain_text("Bob (6)")

    for path in ("/docs", "/"):
        await page.goto(str(client.make_url(path)))
        assert await page.evaluate(FITS)
    await page.get_by_label("A PGN or NDJSON file").set_input_files(file_of(CLASSICS[1]))
    await page.get_by_role("button", name="Analyse").click()
    await expect(page.locator("p.last-move")).to_contain_text("17. Rd8#")
    assert await page.evaluate(FITS)


async def click_squares(page, *squares):
    box = await page.locator("cg-board").bounding_box()
    for square in squares:
        file, rank = ord(square[0]) - 96.5, 8.5 - int(square[1])
        await page.mouse.click(box["x"] + file * box["width"] / 8, box["y"] + rank * box["height"] / 8)


async def load(page, moves):
    """Opens a game as release 0.3.0 saved one."""
    game = {"moves": moves, "colour": "white", "rating": 1500, "master": "", "seed": "a", "finished": False}
    saved = json.dumps({"version": 1, "game": game, "earlier": []})
    await page.evaluate("saved => localStorage.setItem('plyprint.play', saved)", saved)
    await page.reload()
    await expect(page.locator("#status")).to_contain_text("Your move")


async def type_move(page, move):
    await page.locator("#move").fill(move)
    await page.keyboard.press("Enter")


async def test_playing_the_bot(serve_api, page):
    await page.goto(str((await serve_api(me="Ann")).make_url("/play")))
    status, moves, comments = (page.locator(name) for name in ("#status", "#moves span", "#comments li"))
    new_game = page.get_by_role("button", name="New game")
    await expect(comments).to_have_count(1)
    await click_squares(page, "e2", "e4")
    await expect(moves).to_have_count(2)
    await type_move(page, "Ke3")
    await expect(status).to_contain_text("not a legal move")
    await type_move(page, "nf3")
    await expect(moves.nth(2)).to_have_text("2. Nf3")
    page.once("dialog", lambda dialog: dialog.dismiss())
    await new_game.click()
    await page.get_by_role("button", name="Take back").click()
    await expect(moves).to_have_count(2)

    await load(page, ["e2e4", "d7d5", "e4d5", "c7c6", "d5c6", "g8f6", "c6b7", "e7e6"])
    await click_squares(page, "b7", "a8")
    await page.get_by_role("button", name="Cancel").click()
    await expect(page.locator("cg-board piece.black.rook:not(.fading)")).to_have_count(2)
    await type_move(page, "bxa8")
    await page.get_by_role("button", name="Knight").click()
    await expect(moves.nth(8)).to_have_text("5. bxa8=N")

    await load(page, LONG[:40])
    await expect(comments).to_have_count(3)
    await page.get_by_role("button", name="Take back").click()
    await expect(comments).to_have_count(2)
    await page.get_by_role("button", name="Resign").click()
    await expect(page.locator("#comments .closing").last).to_contain_text(".")
    await page.locator("#master").fill("<b>nobody</b>")
    await new_game.click()
    await expect(page.locator("#trouble")).to_contain_text("no master has that name")
    await expect(moves).to_have_count(38)
    await page.locator("#master").fill("Tal")
    await page.locator("#colour").select_option("black")
    await new_game.click()
    await expect(status).to_contain_text("in the style of Mikhail Tal")
    await expect(comments).to_contain_text(["one of your games"])
    await page.get_by_role("button", name="Forget them").click()
    await expect(comments).to_contain_text(["early to tell"])


async def test_the_review_desk_keeps_the_readers_place(lichess, serve_api, page):
    """The jobs are made up, so that one can finish on cue. tests/fairplay has the page with a real review."""

    def job(name, state):
        fields = {"created": "2027-01-01T10:00:00Z", "players": 2, "players_done": 0, "notes": [MARKUP]}
        return {"id": name, "title": name, "state": state, "editions": int(state == "done")} | fields

    jobs = [job("first", "done")]

    async def answer(route):
        if found := re.search(r"(\w+)/report", route.request.url):
            await route.fulfill(body=f"<div class=report>The {found[1]} report</div>")
        elif route.request.method == "POST":
            jobs.append(job("second", "running"))
            await route.fulfill(json=jobs[-1])
        else:
            await route.fulfill(json={"reviews": jobs})

    async def use_key():
        await page.get_by_label("API key").fill("key")
        await page.keyboard.press("Enter")

    await page.route(re.compile("/api/v1/reviews"), answer)
    await page.goto(str((await serve_api(me="Ann")).make_url("/reviews")))
    await use_key()
    await page.get_by_role("button", name="Start the review").click()
    await expect(page.locator("#jobs")).to_contain_text(MARKUP)
    await page.get_by_role("button", name="Read").click()
    await expect(page.locator(".report")).to_have_text("The first report")
    jobs[1] = job("second", "done")
    await expect(page.get_by_role("button", name="Read")).to_have_count(2)

    game = lichess.add_game("Ann", "Bob").play("e4")
    await expect(page.locator("#status")).to_contain_text("You are in a running game")
    await expect(page.locator(".report")).to_have_count(0)
    game.finish()
    await expect(page.locator(".report")).to_have_text("The first report")

    await page.emulate_media(media="print")
    await expect(page.locator(".report")).to_be_visible()
    assert (await page.locator("body").inner_text()).strip() == ""  # all but the report's own shadow root
    await page.emulate_media(media="screen")

    await page.get_by_label("The address of").fill("https://lichess.org/swiss/Ab3dEf7h")
    await page.get_by_role("button", name="Forget the key").click()
    await use_key()
    await expect(page.get_by_label("The address of")).to_have_value("")
    await expect(page.locator(".report")).to_have_count(0)
