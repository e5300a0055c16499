import pytest
from playwright.async_api import expect

from games.game import Player
from tests.extension_api.helpers import ANN, blitz, pgn
from tests.extension_api.test_game_review import TRAP

pytestmark = pytest.mark.usefixtures("worker")

MARKUP = "<img src=x onerror=alert(1)>"


async def test_from_a_files_list_to_a_reviewed_game_and_the_next_on_a_phone(serve_api, page):
    games = (
        pgn(blitz(moves=TRAP)),
        b'[Variant "Atomic"]\n\n1. e4 1-0',
        pgn(blitz(2, white=Player(name=MARKUP), black=ANN)),
    )
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(str((await serve_api(me="Carl")).make_url("/")))
    file = {"name": "games.pgn", "mimeType": "text/plain", "buffer": b"\n\n".join(games)}
    await page.get_by_label("A PGN or NDJSON file").set_input_files(file)
    await page.get_by_role("button", name="Analyse").click()
    rows = page.locator(".file-games button")
    await expect(rows.locator("b")).to_contain_text(["Bob", MARKUP])
    await expect(rows.nth(1)).to_be_disabled()
    await rows.first.click()

    await expect(page.locator("#moves .blunder").last).to_have_text("Nf6??")
    await expect(page.locator(".chances b")).to_have_text("100%")
    await expect(page.locator(".accuracy.black")).to_contain_text("in the same positions")
    await page.locator(".moments button").last.click()
    await expect(page.locator("#odds .played .cost")).to_contain_text("−")
    await expect(page.locator("#board")).to_be_in_viewport()
    await page.keyboard.press("ArrowRight")
    await expect(page.locator("#odds .comment")).to_contain_text("It allows Qxf7#")
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    await expect(page.get_by_role("button", name="Previous game")).to_be_disabled()
    await page.get_by_role("button", name="Next game").click()
    await expect(page.locator("#title")).to_have_text(f"{MARKUP} – Ann")
    await page.reload()
    await expect(page.locator("#file-steps summary")).to_have_text("Game 3 of 3")
    await expect(page.get_by_role("button", name="Next game")).to_be_disabled()
