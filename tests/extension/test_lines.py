"""Broadcasts, studies and the free analysis board, where positions come from the move list's path."""

import chess
import pytest
from playwright.async_api import expect

from tests.extension.scenes import (
    CENTURY,
    GRAPH,
    HELP,
    LAST_MOVE,
    MAIN_ARROWS,
    ODDS,
    OPERA,
    PLAYERS,
    broadcast,
    running,
    shows,
)
from tests.standin.model import seat

pytestmark = pytest.mark.asyncio(loop_scope="session")

SET_UP = "starts from a set-up position"


async def refuses(page, reason):
    await expect(page.get_by_role("status")).to_contain_text(reason)
    assert await page.locator(f"{HELP}, #plyprint-arrows").count() == 0


async def test_a_broadcast_is_followed_live_from_game_to_game_and_closes_to_a_player(browser, service, lichess):
    address, (century, opera) = broadcast(lichess, CENTURY[:20], OPERA[:23])
    opera.white, opera.black = seat("Morphy, Paul", 2690), seat("Isouard", 1900)
    page = await browser.open(address, "Ann")
    await expect(page.locator(".has-relay-tour")).to_be_visible()
    assert await page.locator("#plyprint").count() == 0

    await page.locator("[data-id=chapter0]").click()
    await shows(page, CENTURY[:20])
    century.play(CENTURY[20:])
    await shows(page, CENTURY)
    await expect(page.locator(f"{PLAYERS} .master")).to_have_count(2)
    await expect(page.locator(f"{GRAPH} .cell")).to_have_count(len(CENTURY))
    smallest = await page.locator(f"{GRAPH} .cell").first.bounding_box()
    assert smallest["width"] >= 12
    assert smallest["height"] >= 24

    await page.locator("[data-id=chapter1]").click()
    await shows(page, OPERA[:23])  # O-O-O, as the king taking its rook
    await page.keyboard.press("f")
    await expect(page.locator(f"{PLAYERS} .who")).to_have_text(["Paul Morphy2690", "Isouard1900"])
    await expect(page.get_by_text("Black at 1900 would play")).to_be_visible()
    line = {"moves": OPERA[:23], "white_rating": 2690, "black_rating": 1900, "site": "otb"}
    likeliest = (await service.get("lines?viewer=ann", line))["plies"][-1]["likely"][0]
    await expect(page.locator(f"{ODDS} b").first).to_have_text(likeliest["san"])
    await expect(page.locator(MAIN_ARROWS).first).to_have_attribute("data-move", likeliest["uci"])

    game = running(lichess, plies=2)
    await refuses(page, "You are in a running game")
    game.finish()
    await shows(page, OPERA[:23])
    await page.locator(".relay-tour__side__header").click()
    await expect(page.locator("#plyprint")).to_have_count(0)


async def test_a_study_with_variations_promotions_and_set_up_chapters(browser):
    start = chess.STARTING_BOARD_FEN
    browser.pages.studies["study001"] = {
        "opening1": "1. e4 e5 (1... d5 2. exd5 c6 3. dxc6 Nf6 4. cxb7 e5 5. bxa8=N e4 6. f4 exf3 7. a3 fxg2 "
        "8. a4 gxh1=R) 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *",
        # Their moves are legal from the usual start too, or their pieces stand as they do there.
        "withodds": '[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR w KQkq - 0 1"]\n\n1. e4 e5 *',
        "blackgo1": f'[FEN "{start} b KQkq - 0 1"]\n\n1... e5 *',
    }
    page = await browser.open("/study/study001", "Cat")
    await expect(page.locator(LAST_MOVE)).to_have_text("The starting position")
    await expect(page.locator(f"{ODDS}.played b")).to_have_text("e4")
    for san, said in {"O-O": "4. O-O", "bxa8=N": "5. bxa8=N", "gxh1=R": "8… gxh1=R", "d5": "1… d5"}.items():
        await page.locator(".tview2").get_by_text(san, exact=True).click()
        await expect(page.locator(LAST_MOVE)).to_contain_text(f"After {said}")
    await page.get_by_label("Rating").press("Home")
    await expect(page.get_by_text("White at 800 would play")).to_be_visible()
    await page.get_by_label("What would").select_option("Mikhail Tal")
    await expect(page.get_by_text("Mikhail Tal would play")).to_be_visible()
    await expect(page.locator(f"{ODDS}.played b")).to_have_text("exd5")

    for chapter in ("withodds", "blackgo1"):
        await page.locator("[data-id=opening1]").click()
        await expect(page.locator(LAST_MOVE)).to_have_text("The starting position")
        await page.locator(f"[data-id={chapter}]").click()
        await refuses(page, SET_UP)
    await page.locator("[data-id=withodds]").click()
    await page.locator("move").last.click()
    await expect(page.locator("cg-board piece.anim")).to_have_count(0)
    await refuses(page, SET_UP)

    # A study has no FEN box, so without the pieces the path is all that there is.
    await page.locator("[data-id=opening1]").click()
    await page.evaluate("document.querySelector('.main-board .cg-wrap').remove()")
    await page.locator(".tview2").get_by_text("O-O").click()
    await expect(page.get_by_role("status")).to_contain_text("could not read the board")
    await expect(page.locator(LAST_MOVE)).to_contain_text("After 4. O-O")


async def test_the_free_board_and_what_it_must_not_take_for_standard_chess(browser, lichess):
    page = await browser.open("/analysis", "Cat")
    await page.locator(".copyables input").fill("8/8/8/half-typed")
    await page.evaluate("async () => { await play('e2e4'); await play('c7c5') }")
    await shows(page, ["e2e4", "c7c5"])
    await expect(page.locator(MAIN_ARROWS).first).to_have_attribute("data-move", "g1f3")

    await page.goto(f"https://lichess.org/analysis/standard/{chess.STARTING_BOARD_FEN}_w_-_-_0_1")
    await refuses(page, SET_UP)
    await page.goto("https://lichess.org/analysis/atomic")
    await refuses(page, "variant (atomic)")
