import re

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.extension.scenes import (
    CENTURY,
    HELP,
    LAST_MOVE,
    MAIN_ARROWS,
    PLAYERS,
    SMALL_BOARD,
    add_history,
    board_after,
    running,
    shows,
)
from tests.standin.model import seat
from tests.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_tv_moves_with_the_game_and_arrows_keep_to_their_position(browser, service, lichess):
    game = lichess.tv["best"] = running(lichess)
    page = await browser.open("/tv", "Cat")
    await shows(page, CENTURY[:21])
    game.play(CENTURY[24:28])
    await shows(page, CENTURY[:25])

    plies = (await service.get(f"games/{game.id}?viewer=cat"))["plies"]
    for block, side in zip(await page.locator(PLAYERS).all(), (plies[25]["mover"], plies[24]["mover"]), strict=True):
        await expect(block.locator(".master")).to_have_text(side["style"]["masters"][0]["name"])
        await expect(block.locator(".level")).to_have_count(0)  # one game does not tell a rating
        await expect(block.locator(".traits li")).to_have_text([trait["brief"] for trait in side["traits"][:3]])
    said = re.search(r"([\d.]+)%", await page.locator(LAST_MOVE).inner_text())
    assert float(said[1]) == pytest.approx(100 * plies[25]["last"]["p"], abs=1)

    await expect(page.locator(SMALL_BOARD)).to_have_attribute("data-fen", board_after(CENTURY[:25]).fen())
    await expect(page.locator(f"{SMALL_BOARD} path").first).to_have_attribute(
        "data-move", plies[25]["likely"][0]["uci"]
    )
    assert await page.locator(MAIN_ARROWS).count() == 0

    for _ in range(4):
        await page.keyboard.press("ArrowLeft")
    await shows(page, CENTURY[:24])
    await expect(page.locator(MAIN_ARROWS).first).to_have_attribute("data-move", plies[24]["likely"][0]["uci"])
    await expect(page.locator(SMALL_BOARD)).to_have_count(0)

    await page.keyboard.press("End")
    await shows(page, CENTURY[:25])
    await expect(page.locator(MAIN_ARROWS)).to_have_count(0)

    other = ["a7a6", "h2h3", "a6a5", "h3h4", "a5a4", "h4h5", "a8a7", "h1h2", "a7a8"]
    game.take_back(19).play(other)
    await shows(page, CENTURY[:9] + other[:-3])


async def test_it_outlives_the_background_script_and_the_server(browser, service, lichess):
    game = running(lichess)
    page = await browser.open(f"/game/{game.id}/black", "Cat")
    await shows(page, CENTURY[:21])

    before = len(service.asked)
    devtools = await browser.context.new_cdp_session(page)
    await devtools.send("ServiceWorker.enable")
    await devtools.send("ServiceWorker.stopAllWorkers")
    await until(lambda: any(request.path.endswith("/ws") for request in service.asked[before:]))
    game.play(CENTURY[24:26])
    await shows(page, CENTURY[:23])

    await service.stop()
    await expect(page.get_by_role("status")).to_contain_text("server at http://127.0.0.1:8765 does not answer")
    assert await page.locator(HELP).count() == 0
    await service.serve(web.Application())
    await expect(page.get_by_role("status")).to_contain_text("is not a plyprint server")
    game.play(CENTURY[26:28])
    await service.start()
    await shows(page, CENTURY[:25])


async def test_pages_that_it_cannot_use_get_a_plain_message_or_are_left_alone(browser, service, lichess):
    browser.pages.challenges.add("Chal1eng")
    left_alone = [await browser.open(path, "Cat") for path in ("/training", "/streamer", "/game/Chal1eng")]

    variant = running(lichess, variant="atomic", plies=2)
    page = await browser.open(f"/{variant.id}", "Cat")  # an old address
    await expect(page.get_by_role("status")).to_contain_text(re.compile("atomic|variant", re.IGNORECASE))
    assert {request.path for request in service.asked} == {f"/api/v1/games/{variant.id}/ws"}

    await page.evaluate("document.querySelector('main').className = 'redesigned'")
    tv = await browser.open("/@/Ann/tv", "Cat")
    await tv.evaluate("document.querySelector('bo3').remove()")
    await expect(page.get_by_role("status")).to_contain_text("could not read the layout of the game")
    await expect(tv.get_by_role("status")).to_contain_text("could not read the link to TV’s game")
    await until(lambda: service.sockets == 0)
    for other in left_alone:  # by now they too have had their time to settle
        assert await other.locator("#plyprint").count() == 0


async def test_an_answer_in_another_shape_gets_a_plain_message(browser, service):
    async def answer(_):
        return web.json_response({"access": "everything"})

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    await service.serve(app)
    page = await browser.open("/@/Bob", "Ann")
    await expect(page.get_by_role("status")).to_contain_text("could not show what the server sent")


async def test_names_stay_text(browser, lichess):
    name = "<img src=x onerror=alert(1)>"
    page = await browser.open(f"/game/{running(lichess, seat(name), {}).id}", "Cat")
    await expect(page.locator(f"{PLAYERS} h2")).to_have_text([name, "Anonymous"])
    assert await page.locator(".panel img").count() == 0


async def test_a_profile_has_its_card_but_not_for_an_opponent(browser, service, lichess):
    add_history(lichess, "Bob")
    for moves in ("e4 e5", "d4 d5", "c4 c5"):
        lichess.add_game("Bob", "Rival").play(moves).finish()
    page = await browser.open("/@/Bob", "Ann")
    await expect(page.locator(".user-show .summary h2")).to_contain_text("Bob")
    await expect(page.locator(".checking")).to_have_count(0)
    card = await service.get("players/Bob?viewer=ann")
    await expect(page.locator(".nearest")).to_have_text(card["masters"])
    level = card["profile"]["level"]
    shown = f"{level['low']} or more" if level["or_more"] else str(level["rating"])
    await expect(page.locator(".level b")).to_have_text(shown)
    await expect(page.locator(".habits h3")).to_have_text([trait["label"] for trait in card["traits"][:3]])

    game = running(lichess)
    await expect(page.get_by_role("status")).to_contain_text("You are in a running game")
    assert await page.locator(".card").count() == 0
    game.finish()
    await expect(page.locator(".summary")).to_be_visible()

    await page.goto("https://lichess.org/@/Nobody")
    await expect(page.get_by_role("status")).to_contain_text("no player named Nobody")
