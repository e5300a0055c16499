"""Who may see what, as a user meets it. What the server sent is checked too: hiding it would not be enough."""

import pytest
from playwright.async_api import expect

from tests.extension.scenes import (
    CENTURY,
    MAIN_ARROWS,
    OPERA,
    PLAYERS,
    SMALL_BOARD,
    add_history,
    finished,
    held_back,
    running,
    shows,
)
from tests.standin.pages import SECRETS
from tests.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")

PLAYING, ELSEWHERE, UNKNOWN = "You are playing this game", "You are in a running game", "you could be one of its"
IN_BOARDS_COLUMN = ":is(.round__app, .round__underboard) [id^=plyprint]"


def levels(service):
    views = service.views()
    assert all(view["access"] == "everything" or not view["plies"] for view in views)
    return {view["access"] for view in views}


async def test_a_player_gets_their_own_match_and_past_traits_then_all_at_the_end(browser, service, lichess):
    add_history(lichess, "Ann")
    game = running(lichess, plies=6)
    page = await browser.open(f"/game/{game.id}{SECRETS['white']}", "Ann")
    await held_back(page, PLAYING, ["Ann"])
    await expect(page.locator(PLAYERS)).to_contain_text("Too early to tell")
    await expect(page.locator(".past h3")).to_have_text("From 2 earlier games")
    card = await service.get("players/Ann?viewer=ann")
    await expect(page.locator(".past li")).to_have_text([trait["brief"] for trait in card["traits"][:3]])

    game.play(CENTURY[6:16])
    await expect(page.locator(".master")).to_have_count(1)
    await expect(page.locator(".master")).to_have_text(service.views()[-1]["masters"]["white"][0])
    for _ in range(4):  # back to a position that the server has
        await page.keyboard.press("ArrowLeft")
    await held_back(page, PLAYING, ["Ann"])
    assert await page.locator(IN_BOARDS_COLUMN).count() == 0
    assert levels(service) == {"own"}
    assert len({str(view | {"masters": None}) for view in service.views()}) == 1

    await page.evaluate("window.sameLoad = true")
    game.finish()
    await shows(page, CENTURY[:12])
    await expect(page.locator(f"{PLAYERS} h2")).to_have_text(["Ann", "Bob"])
    await expect(page.locator(MAIN_ARROWS).first).to_be_attached()
    assert await page.evaluate("window.sameLoad")

    heard = [f"{request.url} {request.headers}" for request in service.asked] + list(map(str, lichess.requests))
    assert not any(SECRETS["white"] in text for text in heard)
    assert SECRETS["white"] not in str(await browser.in_extension("chrome.storage.local.get()"))


async def test_a_player_gets_no_more_by_another_door(browser, service, lichess):
    game = lichess.tv["blitz"] = running(lichess)
    page = await browser.open("/@/Ann/tv", "Ann")
    await held_back(page, PLAYING, ["Ann"])
    for path in ("/@/Bob/tv", "/tv/blitz", f"/game/{game.id}/black", f"/game/{game.id}/white/analysis#10"):
        await page.goto(f"https://lichess.org{path}")
        await held_back(page, PLAYING, ["Ann"])

    for other in (finished(lichess), running(lichess, "Cat", "Dan")):
        await page.goto(f"https://lichess.org/game/{other.id}")
        await held_back(page, ELSEWHERE, [])

    await browser.context.clear_cookies()
    await page.goto(f"https://lichess.org/game/{game.id}")
    await held_back(page, PLAYING, ["Ann"])
    assert levels(service) == {"own", "nothing"}


async def test_a_file_handed_in_during_a_game_is_refused(browser, service, lichess):
    game = running(lichess)
    await held_back(await browser.open(f"/game/{game.id}", "Ann"), PLAYING, ["Ann"])
    page = await browser.context.new_page()
    await page.goto(f"http://127.0.0.1:{service.port}/api/v1/health")
    upload = "pgn => fetch('/api/v1/games', { method: 'POST', body: pgn }).then(answer => answer.json())"
    assert (await page.evaluate(upload, "1. e4 e5 2. Nf3 Nc6 1-0"))["code"] == "held_back"


async def test_an_anonymous_players_folded_tab_closes_up_their_other_tabs(browser, service, lichess):
    study = await browser.open(f"/game/{finished(lichess).id}#10")
    await shows(study, OPERA[:10])
    await study.get_by_role("button", name="plyprint").click()
    await until(lambda: service.sockets == 0)

    game = running(lichess, "Ann", {})
    page = await browser.open(f"/game/{game.id}{SECRETS['black']}")
    await until(lambda: service.views()[-1]["access"] == "own")
    await page.get_by_role("button", name="plyprint").click()
    await held_back(page, PLAYING, ["Anonymous"])
    await held_back(study, ELSEWHERE, [])


async def test_what_is_on_show_goes_when_the_viewer_starts_a_game(browser, lichess):
    page = await browser.open(f"/game/{finished(lichess).id}#10", "Ann")
    await page.get_by_label("What would").select_option("Mikhail Tal")
    await expect(page.locator(MAIN_ARROWS).first).to_be_attached()
    game = running(lichess, plies=2)
    await held_back(page, ELSEWHERE, [])
    game.finish()
    await expect(page.get_by_text("Mikhail Tal would play")).to_be_visible()


async def test_a_logged_out_tab_and_correspondence_get_names_only(browser, service, lichess):
    await held_back(await browser.open(f"/game/{running(lichess, 'Cat', 'Dan').id}"), UNKNOWN, ["Cat", "Dan"])
    slow = running(lichess, clock=None)
    for user, path, reason, players in (
        ("Eve", "", "This game has no clock", ["Ann", "Bob"]),
        ("Ann", "/white/analysis", PLAYING, ["Ann"]),
    ):
        page = await browser.open(f"/game/{slow.id}{path}", user)
        await held_back(page, reason, players)
        await expect(page.locator(".master")).to_have_count(len(players))
        await page.close()
    assert "everything" not in levels(service)


async def test_a_player_against_the_lichess_ai_gets_everything_but_not_on_the_board(browser, lichess):
    page = await browser.open(f"/game/{running(lichess, 'Ann', {'aiLevel': 3}).id}{SECRETS['white']}", "Ann")
    await shows(page, CENTURY[:21])
    await expect(page.locator(f"{PLAYERS} h2")).to_have_text(["Ann", "Lichess AI level 3"])
    await page.set_viewport_size({"width": 1100, "height": 900})  # where a spectator's panel goes under the board
    for _ in range(4):
        await page.keyboard.press("ArrowLeft")
    await expect(page.locator("aPp .a1t")).to_have_text("Bg4")
    await expect(page.locator("body > #plyprint, .round__side > #plyprint").locator(SMALL_BOARD)).to_be_attached()
    assert await page.locator(IN_BOARDS_COLUMN).count() == 0


async def test_a_public_server_takes_a_sign_in_and_not_the_pages_word(browser, service, lichess):
    await service.start(public=True)
    game = running(lichess)
    page = await browser.open(f"/game/{game.id}", "Cat")
    await expect(page.get_by_role("button", name="Go to sign-in")).to_be_visible()
    assert lichess.seen(game.id) == []

    options = await browser.sign_in(lichess, "Cat")
    await shows(page, CENTURY[:21])
    token = (await browser.in_extension("chrome.storage.local.get()"))["session"]["token"]
    assert not any(token in str(request.url) for request in service.asked)
    assert lichess.tokens == {}

    await options.get_by_role("button", name="Sign out").click()
    await held_back(page, UNKNOWN, ["Ann", "Bob"])
    await page.close()

    # Somebody else's sign-in does not help a player.
    await options.get_by_role("button", name="Sign in with Lichess").click()
    await expect(options.get_by_text("Signed in as Cat")).to_be_visible()
    await held_back(await browser.open("/@/Ann/tv", "Ann"), PLAYING, ["Ann"])
