import pytest
from aiohttp import web
from playwright.async_api import expect

from store import sessions
from store.people import enrolment, profiles
from tests.extension.scenes import CENTURY, add_history, held_back, running, shows

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def save(options, address):
    await options.get_by_label("Server address").fill(address)
    await options.keyboard.press("Enter")


async def test_the_servers_address(browser, service, lichess):
    options = await browser.sign_in(lichess, "Ann")
    await expect(options.get_by_text("Connected.", exact=True)).to_be_visible()
    token = (await browser.in_extension("chrome.storage.local.get()"))["session"]["token"]
    refusals = {
        "not an address": "not a web address",
        "http://chess.example": "needs https://",
        "ftp://chess.example": "not a web address",
        "https://ann:secret@chess.example": "Leave the name and password out",
        "*.example": "not a web address",
        "lichess.org": "not Lichess's",
    }
    for address, refusal in refusals.items():
        await save(options, address)
        await expect(options.get_by_role("alert")).to_contain_text(refusal)
    await expect(options.get_by_text("Signed in as Ann")).to_be_visible()

    await save(options, f"  127.0.0.1:{service.port}/games/opera ")
    await expect(options.get_by_label("Server address")).to_have_value(f"http://127.0.0.1:{service.port}")
    await expect(options.get_by_text("Connected.", exact=True)).to_be_visible()
    await expect(options.get_by_role("button", name="Sign in with Lichess")).to_be_visible()
    assert await sessions.name_of(service.redis, token) is None
    to_new = [request for request in service.asked if request.url.port == service.port]
    assert to_new
    assert not any("Authorization" in request.headers for request in to_new)
    assert await browser.in_extension("chrome.storage.local.get('version')") == {"version": 1}


async def test_enrolment_and_erasure_on_the_pages_word(browser, service, lichess):
    for name in ("Ann", "Bob"):
        add_history(lichess, name)
    options = await browser.options()
    await expect(options.get_by_text("Open lichess.org while logged in")).to_be_visible()
    await expect(options.get_by_role("button", name="Erase my data")).to_be_disabled()
    for name in ("bob", "ann"):
        await browser.open("/streamer", name)
        await expect(options.get_by_text(f"{name} is not enrolled")).to_be_visible()
        await options.get_by_role("button", name="Enrol").click()
        await expect(options.get_by_text(f"{name} is enrolled")).to_be_visible()
    await options.get_by_role("button", name="Find players like me").click()
    await expect(options.get_by_role("link")).to_have_text(["Bob"], ignore_case=True)

    options.once("dialog", lambda dialog: dialog.dismiss())
    await options.get_by_role("button", name="Erase my data").click()
    await options.get_by_role("button", name="Leave").click()
    await expect(options.get_by_text("ann is not enrolled")).to_be_visible()
    assert await profiles.load(service.redis, "ann")

    options.once("dialog", lambda dialog: dialog.accept())
    await options.get_by_role("button", name="Erase my data").click()
    await expect(options.get_by_text("has erased its data on ann")).to_be_visible()
    assert await profiles.load(service.redis, "ann") is None
    assert await enrolment.is_enrolled(service.redis, "bob")


async def test_a_session_that_the_server_ends_is_dropped(browser, service, lichess):
    await service.start(public=True)
    options = await browser.sign_in(lichess, "Cat")
    page = await browser.open(f"/game/{running(lichess).id}", "Cat")
    await shows(page, CENTURY[:21])
    await sessions.end_all(service.redis, "Cat")
    await held_back(page, "you could be one of its", ["Ann", "Bob"])

    lichess.oauth.user = None
    await options.get_by_role("button", name="Sign in with Lichess").click()
    await expect(options.get_by_role("alert")).to_have_text("Lichess did not sign you in.")


@pytest.mark.parametrize("url", ["https://lichess.org/oauth?scope=board:play", "https://lichess.example/oauth"])
async def test_only_a_plain_lichess_sign_in_is_opened(browser, service, url):
    async def start(_):
        return web.json_response({"url": url, "state": "s", "code_verifier": "v"})

    app = web.Application()
    app.router.add_post("/api/v1/sign-in", start)
    await service.serve(app)
    options = await browser.options()
    await options.get_by_role("button", name="Sign in with Lichess").click()
    await expect(options.get_by_role("alert")).to_contain_text("other than a plain Lichess sign-in")
