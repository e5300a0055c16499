import shutil
from contextlib import AsyncExitStack

import aiohttp
import pytest
from aiohttp.test_utils import TestClient, TestServer
from playwright.async_api import async_playwright, expect

from extension_api.app import create_app
from extension_api.settings import ApiSettings
from tests.standin.fixtures import point_at
from tests.standin.oauth import OAuth
from tests.standin.server import StandIn


@pytest.fixture
async def lichess(monkeypatch):
    """The stand-in, where `lichess.oauth.user` approves every sign-in."""
    standin = StandIn()
    standin.oauth = OAuth(standin)
    async with standin:
        point_at(standin, monkeypatch)
        yield standin


@pytest.fixture
async def serve_api(redis, lichess):
    """Starts an API with these settings, and returns a client of it. It listens on loopback, whatever `host` says."""
    async with AsyncExitStack() as stack:

        async def serve(**settings):
            app = create_app(redis, ApiSettings(**{"recheck_seconds": 0.05} | settings))
            client = TestClient(TestServer(app), cookie_jar=aiohttp.CookieJar(unsafe=True))
            return await stack.enter_async_context(client)

        yield serve


@pytest.fixture
async def page():
    """A Chromium page. A script error, a broken CSP or a request that leaves this machine fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=60_000)
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(viewport={"width": 1200, "height": 860})
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        local = ("http://127.0.0.1:", "http://localhost:", "data:", "blob:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
        await browser.close()
    assert faults == []
