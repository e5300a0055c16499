"""Takes the screenshots in docs/images: python -m tests.extension.screenshots [FOLDER]

With a folder, it writes every view there instead, in one, two and three columns.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from playwright.async_api import expect

from models.inference.predictor import Predictor
from plyprint.up.private_redis import PrivateRedis
from store import api_keys
from store.connection import connect
from tests.extension.rig import DEFAULT_PORT, build, running_browser, running_service
from tests.extension.scenes import CENTURY, CLASSICS, LAST_MOVE, MAIN_ARROWS, broadcast, finished, running
from tests.extension_api.helpers import put
from tests.standin.model import seat

IMAGES = Path(__file__).parents[2] / "docs" / "images"
# Each view's file there, and the part of it that is shown.
IN_DOCS = {
    "game": ("game", "main"),
    "card": ("profile", "#card"),
    "play": ("play", "main"),
    "analysis": ("extension-analysis", None),
    "watching": ("extension-watching", None),
    "profile": ("extension-profile", ".panel"),
    "options": ("extension-options", "main"),
    "playing": ("extension-playing", ".panel"),
}
SIZES = [(1366, 860), (1100, 760), (390, 800)]
WINNERS = "ClassicWinners"


class Views:
    """Each method opens a view, and returns its tab."""

    def __init__(self, browser, service):
        self.browser, self.service, self.lichess = browser, service, service.lichess
        players, pace = (seat("Byrne", 2400), seat("Fischer", 2300)), {"clock": (1800, 30), "speed": "classical"}
        self.over = finished(self.lichess, *players, CENTURY, **pace).finish(winner="black")
        self.lichess.tv["best"] = running(self.lichess, *players, 38, **pace)
        self.lichess.add_account("Guest")
        for game in CLASSICS.values():
            names = (WINNERS, "Rival") if game.result == "1-0" else ("Rival", WINNERS)
            finished(self.lichess, *names, list(game.moves))

    async def _own_page(self, path, ready, theme="light"):
        page = await self.browser.context.new_page()
        await page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        await page.goto(f"http://127.0.0.1:{DEFAULT_PORT}{path}")
        await page.locator(ready).first.wait_for()
        return page

    async def _answer_owner(self):
        page = await self._own_page("/", "#owner, #account button")
        if await page.locator("#owner").count():
            await page.get_by_role("button", name="I have no Lichess account").click()
            await page.locator("#owner").wait_for(state="detached")

    async def home(self):
        for name in ("opera", "century", "immortal"):
            await put(self.service.redis, CLASSICS[name], "replay")
        return await self._own_page("/", ".tile")

    async def game(self):
        await self._answer_owner()
        await put(self.service.redis, CLASSICS["century"], "replay")
        return await self._own_page("/games/century#33", ".moments")  # before 17... Be6

    async def card(self):
        return await self._own_page(f"/players/{WINNERS}", "#retry", "dark")

    async def play(self):
        await self._answer_owner()
        page = await self._own_page("/play", "#comments li")
        for number, move in enumerate(("Nf3", "g3", "Bg2"), 1):
            await page.locator("#move").fill(move)
            await page.keyboard.press("Enter")
            await expect(page.locator("#moves span")).to_have_count(2 * number)
        return page

    async def reviews(self):
        page = await self._own_page("/reviews", "form")
        secret = await api_keys.create(self.service.redis, "organiser")
        await page.get_by_label("API key").fill(secret)
        await page.keyboard.press("Enter")
        await page.locator("summary").click()
        return page

    async def analysis(self):
        page = await self.browser.open(f"/game/{self.over.id}/black#33", "Guest")
        await page.get_by_label("What would").select_option("Mikhail Tal")
        await expect(page.get_by_text("Mikhail Tal would play")).to_be_visible()
        await page.locator(".moments").wait_for()
        return page

    async def watching(self):
        page = await self.browser.open("/tv", "Guest", "light")
        await expect(page.locator(LAST_MOVE)).to_contain_text("Bxb6")
        await page.locator(".moments").wait_for()
        return page

    async def relay(self):
        address, _ = broadcast(self.lichess, list(CLASSICS["immortal"].moves[:34]))
        page = await self.browser.open(f"{address}/chapter0", "Guest")
        await page.locator(MAIN_ARROWS).first.wait_for()
        return page

    async def profile(self):
        page = await self.browser.open(f"/@/{WINNERS}", "Guest", "light")
        await page.locator(".summary").wait_for()
        return page

    async def options(self):
        page = await self.browser.sign_in(self.lichess, "Guest")
        await expect(page.get_by_text("Guest is not enrolled")).to_be_visible()
        return page

    async def playing(self):
        game = running(self.lichess, "Rival", WINNERS, 38)
        page = await self.browser.open(f"/game/{game.id}", WINNERS)
        await page.locator(".past").wait_for()
        return page


async def main(scratch, redis_url, folder):
    async with (
        connect(redis_url) as redis,
        running_browser(build(scratch / "built"), scratch) as browser,
        running_service(redis, Predictor.load(), browser) as service,
    ):
        views = Views(browser, service)
        for name in [name for name in vars(Views) if not name.startswith("_")] if folder else IN_DOCS:
            page = await getattr(views, name)()
            if folder:
                for width, height in SIZES:
                    await page.set_viewport_size({"width": width, "height": height})
                    await page.wait_for_timeout(300)
                    await page.screenshot(path=folder / f"{name}-{width}.png", full_page="lichess" not in page.url)
            else:
                file, part = IN_DOCS[name]
                await page.set_viewport_size({"width": 1366 if "lichess" in page.url else 1140, "height": 860})
                await (page.locator(part) if part else page).screenshot(path=IMAGES / f"{file}.png")
            await browser.reset()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, PrivateRedis(Path(temporary)) as private:
        asyncio.run(main(Path(temporary), private.url, Path(sys.argv[1]) if sys.argv[1:] else None))
