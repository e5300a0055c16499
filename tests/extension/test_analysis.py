import re

import chess
import pytest
from playwright.async_api import expect

from insight.schema.game import RATINGS
from tests.extension.scenes import (
    GRAPH,
    LAST_MOVE,
    MAIN_ARROWS,
    ODDS,
    OPERA,
    SMALL_BOARD,
    TRAP,
    board_after,
    finished,
    held_back,
    running,
    shows,
)
from tests.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")

# Which piece of the page's own board lies under the tail of an arrow.
UNDER_TAIL = """(path) => {
  const tail = new DOMPoint(0, 0).matrixTransform(path.getScreenCTM());
  const piece = [...document.querySelectorAll("cg-board piece")].find((piece) => {
    const box = piece.getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - tail.x, box.y + box.height / 2 - tail.y) < 2;
  });
  return piece?.cgKey;
}"""


async def lists(page, ply, odds):
    """The four likeliest of these odds head the list, and the likeliest has an arrow."""
    board, ranked = board_after(OPERA[:ply]), sorted(odds, key=lambda uci: -odds[uci])
    for row, uci in enumerate(ranked[:4]):
        await expect(page.locator(f"{ODDS} b").nth(row)).to_have_text(board.san(chess.Move.from_uci(uci)))
    said = await page.locator(f"{ODDS} .figure").first.inner_text()
    assert int(said.strip(">%")) == pytest.approx(100 * odds[ranked[0]], abs=1)
    await expect(page.locator(MAIN_ARROWS).first).to_have_attribute("data-move", ranked[0])


async def test_odds_by_step_by_rating_and_by_master(browser, service, lichess):
    game = finished(lichess)
    page = await browser.open(f"/game/{game.id}#17")
    await shows(page, OPERA[:17])
    plies = (await service.get(f"games/{game.id}"))["plies"]
    await page.keyboard.press("ArrowRight")
    await shows(page, OPERA[:18])
    await lists(page, 18, plies[18]["odds"])
    await expect(page.get_by_text("has no Stockfish")).to_have_count(1)
    await expect(page.locator(f"{ODDS}.played b")).to_have_text("Nxb5")

    # The slider keeps its keys from the page, whose board would move.
    await page.get_by_label("Rating").press("Home")
    await page.keyboard.press("ArrowRight")
    await expect(page.get_by_text(f"White at {RATINGS[1]} would play")).to_be_visible()
    await lists(page, 18, {uci: odds[1] for uci, odds in plies[18]["by_rating"].items()})

    await page.get_by_label("What would").select_option("Mikhail Tal")
    await expect(page.get_by_text("Mikhail Tal would play")).to_be_visible()
    await lists(page, 18, (await service.get(f"games/{game.id}/masters/tal?ply=18"))["odds"])

    # After a click, the keys are the page's again.
    await page.get_by_label("Rating").click()
    await page.keyboard.press("ArrowRight")
    await shows(page, OPERA[:19])
    await page.get_by_role("button", name="Reset").click()
    await lists(page, 19, plies[19]["odds"])

    cells = page.locator(f"{GRAPH} .cell")
    heights = await cells.evaluate_all("cells => cells.map(cell => parseFloat(cell.firstChild.style.height) / 10)")
    assert heights == pytest.approx([min(max(ply["last"]["surprise"], 0.3), 10) for ply in plies[1:]], abs=1e-3)
    await cells.nth(30).click()
    await shows(page, OPERA[:31])
    await page.locator(GRAPH).press("End")
    await expect(page.get_by_text("No legal moves")).to_be_visible()
    await expect(page.locator(SMALL_BOARD)).to_have_attribute("data-fen", board_after(OPERA).fen())
    assert await page.locator(MAIN_ARROWS).count() == 0
    await page.get_by_role("button", name="Follow the board").click()
    await shows(page, OPERA[:19])


async def test_the_engine_judges_a_game_and_a_variation_until_the_viewer_plays(browser, lichess, stockfish):
    page = await browser.open(f"/game/{finished(lichess, moves=TRAP).id}#10", "Ann")
    await expect(page.locator(LAST_MOVE)).to_contain_text("5… Nf6?? a blunder")
    await expect(page.locator(".comment")).to_contain_text("It allows Qxf7#")
    await expect(page.locator(".accuracy.black")).to_contain_text("1 blunder")
    await page.locator(".moments button").last.click()
    await shows(page, TRAP[:9])
    await expect(page.locator(f"{SMALL_BOARD} [data-move=g8f6]")).to_have_attribute("fill-opacity", "0.2")
    await expect(page.locator(f"{ODDS} .cost").get_by_text("best")).to_have_count(1)

    await page.evaluate("play('h5e5')")
    await expect(page.locator(LAST_MOVE)).to_contain_text("6. Qxe5+?? a blunder")
    await expect(page.locator(".accuracy.white")).not_to_contain_text("blunder")
    running(lichess, plies=2)
    await held_back(page, "You are in a running game", [])


async def test_arrows_follow_the_board_and_take_no_clicks(browser, lichess):
    page = await browser.open(f"/game/{finished(lichess).id}#23", "Eve")  # after O-O-O, highlighted from king to rook
    await shows(page, OPERA[:23])
    arrow = page.locator(f"{MAIN_ARROWS}[data-move=a8d8]")
    changes = (
        "0",
        "ground.toggleOrientation()",
        "document.documentElement.style.setProperty('--board', '403px')",
        "ground.redrawAll()",
        "ground.set({ highlight: { lastMove: false } })",
        "ground.set({ highlight: { lastMove: true } })",
    )
    for change in changes:
        await page.evaluate(f"async () => {{ {change}; await new Promise(requestAnimationFrame) }}")

        async def in_place():
            return await arrow.evaluate(UNDER_TAIL) == "a8"

        await until(in_place)

    box = await arrow.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert await page.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", middle) == "CG-BOARD"

    await page.evaluate("play('h7h5')")
    await shows(page, [*OPERA[:23], "h7h5"])
    await expect(page.get_by_text("A variation")).to_be_visible()
    await expect(page.locator(MAIN_ARROWS).first).to_have_attribute("data-move", re.compile("^(b5|d1|b3|g5)"))
    await expect(page.locator(f"{ODDS}.played")).to_have_count(0)

    # Without the move list, it says so, and still finds the game's own positions by the pieces.
    await page.keyboard.press("ArrowLeft")
    await page.evaluate("document.querySelector('.tview2').className = 'redesigned'")
    await expect(page.get_by_role("status")).to_contain_text("could not read the move list")
    await page.keyboard.press("End")
    await shows(page, OPERA)


async def test_a_repeated_position_is_told_apart_and_a_promotion_is_named(browser, lichess):
    shuffle = ["g1f3", "g8f6", "f3g1", "f6g8"]
    moves = [*shuffle, *shuffle[:1], "h7h5", "g2g4", "h5g4", "h2h3", "g4h3", "a2a3", "h3h2", "a3a4", "a7a6", "h1g1"]
    moves.append("h2g1n")
    page = await browser.open(f"/game/{finished(lichess, moves=moves).id}#0")
    await expect(page.locator(LAST_MOVE)).to_have_text("The starting position")
    for ply in range(1, 6):
        await page.keyboard.press("ArrowRight")
        await shows(page, moves[:ply])
    await page.keyboard.press("End")
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator(f"{ODDS}.played b")).to_have_text("hxg1=N")


async def test_themes_and_folding_by_keyboard(browser, service, lichess):
    page = await browser.open(f"/game/{finished(lichess).id}#10", theme="light")
    await page.get_by_text("has no Stockfish").wait_for()
    panel, fold = page.locator(".panel"), page.get_by_role("button", name="plyprint")
    await expect(page.locator(MAIN_ARROWS).first).to_be_attached()
    await expect(panel).to_have_css("background-color", "rgb(255, 255, 255)")
    await expect(panel).to_have_css("color-scheme", "light")
    await page.evaluate("document.documentElement.className = 'dark'")
    await expect(panel).to_have_css("background-color", "rgb(38, 36, 33)")
    await expect(panel).to_have_css("color-scheme", "dark")

    await fold.focus()
    reached = []
    for _ in range(6):
        await page.keyboard.press("Tab")
        reached.append(await panel.locator(":focus").evaluate("it => it.role ?? it.type"))
    assert reached == ["button", "checkbox", "range", "button", "select-one", "slider"]
    await page.get_by_label("Arrows").press("Space")
    await expect(page.locator(SMALL_BOARD)).to_be_visible()
    assert await page.locator(MAIN_ARROWS).count() == 0

    await fold.press("Space")
    await expect(page.locator(LAST_MOVE)).to_have_count(0)
    await until(lambda: service.sockets == 0)
    await page.reload()
    await expect(fold).to_have_attribute("aria-expanded", "false")
    await fold.press("Enter")
    await shows(page, OPERA[:10])
