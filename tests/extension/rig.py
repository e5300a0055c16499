"""The real extension in Chromium, the real service, and a stand-in Lichess.

The browser resolves no name but lichess.org, which is the stand-in's pages, and PLAIN, which is the same pages where
the extension does not run. The extension's default server address leads to the service's port.
"""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import ClientSession, web
from aiohttp.test_utils import unused_port
from playwright.async_api import async_playwright, expect

from extension_api import add_on
from extension_api.app import create_app
from extension_api.live.sockets import OPEN
from extension_api.settings import ApiSettings
from games.classics import classic_games
from games.lichess.client import Lichess
from games.watcher import watch
from insight.live.step import analyse
from plyprint.up.watching import RedisSink
from store.limiter import RedisLimiter
from tests.standin.oauth import OAuth
from tests.standin.pages import Pages
from tests.standin.server import StandIn
from worker.service import serve

WEB = Path(__file__).parents[2] / "web"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DEFAULT_PORT = 8765
PLAIN = "plain.lichess.org"
PATIENCE_MS = 60_000


def build(folder):
    """The extension that the package ships, as `plyprint extension` writes it."""
    add_on.write(folder)
    return folder


class Service:
    """Keeps the address of each request in `asked`, and each message that it sends on a WebSocket in `sent`."""

    def __init__(self, redis, lichess, port):
        self.redis, self.lichess, self.port = redis, lichess, port
        self.asked, self.sent = [], []
        self._runner = None

    async def start(self, public=False):
        """It listens on loopback even where it keeps a public server's rules."""
        await self.stop()
        settings = ApiSettings(host="0.0.0.0" if public else "127.0.0.1", recheck_seconds=0.2)
        app = create_app(self.redis, settings, self.lichess.settings())
        app.on_response_prepare.append(self._note)
        await self.serve(app)

    @property
    def sockets(self):
        """How many are open."""
        return len(self._runner.app[OPEN])

    async def serve(self, app):
        await self.stop()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()

    async def stop(self):
        if self._runner:
            await self._runner.cleanup()
            self._runner = None

    def views(self):
        return [message for message in map(json.loads, self.sent) if message["type"] == "game"]

    async def get(self, path, body=None):
        """With a body, it is a POST."""
        url, method = f"http://127.0.0.1:{self.port}/api/v1/{path}", "POST" if body else "GET"
        async with ClientSession() as http, http.request(method, url, json=body) as response:
            return await response.json()

    async def _note(self, request, response):
        self.asked.append(request)
        if isinstance(response, web.WebSocketResponse):
            send = response.send_str

            async def send_and_note(text):
                self.sent.append(text)
                await send(text)

            response.send_str = send_and_note


@asynccontextmanager
async def running_service(redis, predictor, browser):
    """The API, a worker and a watcher, on a fresh stand-in whose pages the browser gets."""
    analyse(predictor, classic_games()[:1])  # the first use may compile for longer than a page waits
    lichess = browser.pages.standin = StandIn()
    lichess.oauth = OAuth(lichess)
    async with lichess, Lichess(lichess.settings(), RedisLimiter(redis), background=True) as client:
        tasks = [asyncio.create_task(job) for job in (serve(redis, predictor), watch(client, RedisSink(redis), []))]
        service = Service(redis, lichess, browser.service_port)
        await service.start()
        try:
            yield service
        finally:
            await service.stop()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)


class Browser:
    """`faults` collects script errors, and breaches of a page's CSP."""

    def __init__(self, context, worker, pages, service_port):
        self.context, self.pages, self.service_port = context, pages, service_port
        self.origin = worker.url.removesuffix("/background.js")
        self.faults = []
        context.on("weberror", lambda it: self.faults.append(it.error))
        context.on("console", lambda it: "Content Security Policy" in it.text and self.faults.append(it.text))

    async def open(self, path, user=None, theme="dark", zoom=80, host="lichess.org"):
        """A tab on Lichess, with this user logged in."""
        await self.context.clear_cookies()
        cookies = {"theme": theme, "zoom": str(zoom)} | ({"user": user.lower()} if user else {})
        await self.context.add_cookies([{"name": k, "value": v, "url": f"https://{host}"} for k, v in cookies.items()])
        page = await self.context.new_page()
        await page.goto(f"https://{host}{path}")
        return page

    async def options(self):
        page = await self.context.new_page()
        await page.goto(f"{self.origin}/options.html")
        return page

    async def sign_in(self, lichess, name):
        lichess.oauth.user = name
        options = await self.options()
        await options.get_by_role("button", name="Sign in with Lichess").click()
        await expect(options.get_by_text(f"Signed in as {name}")).to_be_visible()
        return options

    async def in_extension(self, script):
        """Evaluate in a page of the extension that has no script of its own."""
        home = self.context.pages[0]
        if not home.url.startswith(self.origin):
            await home.goto(f"{self.origin}/NOTICES.txt")
        return await home.evaluate(script)

    async def reset(self):
        for page in self.context.pages[1:]:
            await page.close()
        await self.in_extension("chrome.storage.local.clear()")


@asynccontextmanager
async def running_browser(built, folder):
    expect.set_options(timeout=PATIENCE_MS)
    port = unused_port()
    async with Pages(folder) as pages, async_playwright() as playwright:
        rules = [
            f"MAP lichess.org 127.0.0.1:{pages.port}",
            f"MAP {PLAIN} 127.0.0.1:{pages.port}",
            f"MAP 127.0.0.1:{DEFAULT_PORT} 127.0.0.1:{port}",
            "MAP 127.0.0.1 127.0.0.1",
            "MAP * ~NOTFOUND",
        ]
        context = await playwright.chromium.launch_persistent_context(
            folder / "chromium",
            executable_path=CHROMIUM,
            ignore_default_args=["--disable-extensions"],
            args=[
                f"--load-extension={built / 'chrome'}",
                f"--disable-extensions-except={built / 'chrome'}",
                f"--host-resolver-rules={','.join(rules)}",
                "--no-proxy-server",
            ],
            ignore_https_errors=True,
            viewport={"width": 1366, "height": 860},
            timeout=2 * PATIENCE_MS,
        )
        context.set_default_timeout(PATIENCE_MS)
        worker = (
            context.service_workers[0] if context.service_workers else await context.wait_for_event("serviceworker")
        )
        try:
            yield Browser(context, worker, pages, port)
        finally:
            await context.close()
