"""Takes the extension's screenshots in docs/images: python -m tests.extension.screenshots [FOLDER]

With a folder, it writes every view there instead, in both themes.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from playwright.async_api import expect

from models.inference.predictor import Predictor
from plyprint.up.private_redis import PrivateRedis
from store.connection import connect
from tests.extension.rig import build, running_browser, running_service
from tests.extension.scenes import CENTURY, CLASSICS, LAST_MOVE, MAIN_ARROWS, PLAYERS, finished, running
from tests.standin.model import seat

IMAGES = Path(__file__).parents[2] / "docs" / "images"
IN_DOCS = {"analysis": "dark", "watching": "light", "playing": "dark", "profile": "light", "options": "light"}
WINNERS = "ClassicWinners"


class Views:
    """Each method opens a view, and returns what to photograph."""

    def __init__(self, browser, service):
        self.browser, self.service, self.lichess = browser, service, service.lichess
        players = seat("Byrne", 2400), seat("Fischer", 2300)
        self.over = finished(self.lichess, *players, CENTURY, clock=(1800, 30), speed="classical").finish(
            winner="black"
        )
        self.live = self.lichess.tv["best"] = running(self.lichess, *players, 38, clock=(1800, 30), speed="classical")
        for game in CLASSICS.values():
            names = (WINNERS, "Rival") if game.result == "1-0" else ("Rival", WINNERS)
            finished(self.lichess, *names, list(game.moves))

    async def analysis(self, theme):
        page = await self.browser.open(f"/{self.over.id}/black#33", "Guest", theme)
        await page.get_by_label("What would").select_option("Mikhail Tal")
        await expect(page.get_by_text("Mikhail Tal would play")).to_be_visible()
        await page.locator(MAIN_ARROWS).first.wait_for()
        return page

    async def watching(self, theme):
        page = await self.browser.open("/tv", "Guest", theme)
        await expect(page.locator(LAST_MOVE)).to_contain_text("Bxb6")
        return page

    async def narrow(self, theme):
        page = await self.watching(theme)
        await page.set_viewport_size({"width": 1260, "height": 790})
        await page.add_style_tag(content=".round { grid-template-columns: 250px auto }")
        return page

    async def profile(self, theme):
        page = await self.browser.open(f"/@/{WINNERS}", "Guest", theme)
        await page.locator(".summary").wait_for()
        return page.locator(".user-show")

    async def options(self, theme):
        page = await self.browser.sign_in(self.lichess, "Guest")
        await page.emulate_media(color_scheme=theme)
        await page.set_viewport_size({"width": 680, "height": 830})
        await expect(page.get_by_text("Guest is not enrolled")).to_be_visible()
        return page

    async def playing(self, theme):
        game = running(self.lichess, "Rival", WINNERS, 38)
        page = await self.browser.open(f"/{game.id}", WINNERS, theme)
        await page.locator(".past").wait_for()
        return page.locator(".panel")

    async def unknown_viewer(self, theme):
        await self.service.redis.delete(*await self.service.redis.keys("plyprint:claimed:*"), "none")
        page = await self.browser.open("/tv", None, theme)
        await page.locator(PLAYERS).first.wait_for()
        return page.locator(".panel")

    async def server_down(self, theme):
        await self.service.stop()
        page = await self.browser.open("/tv", "Guest", theme)
        await page.get_by_text("does not answer").wait_for()
        return page.locator(".panel")

    async def unknown_page(self, theme):
        page = await self.browser.open("/tv", "Guest", theme)
        await page.evaluate("document.querySelector('main').className = 'redesigned'")
        await page.get_by_text("does not recognise").wait_for()
        return page


async def main(folder, redis_url, everything):
    built = build(folder / "built")
    async with (
        connect(redis_url) as redis,
        running_browser(built, folder) as browser,
        running_service(redis, Predictor.load(), browser) as service,
    ):
        views = Views(browser, service)
        for name in (name for name in vars(Views) if not name.startswith("_")):
            for theme in ("light", "dark"):
                if everything or IN_DOCS.get(name) == theme:
                    path = everything / f"{name}-{theme}.png" if everything else IMAGES / f"extension-{name}.png"
                    await (await getattr(views, name)(theme)).screenshot(path=path)
                    await browser.reset()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, PrivateRedis(Path(scratch)) as private:
        asyncio.run(main(Path(scratch), private.url, Path(sys.argv[1]) if sys.argv[1:] else None))
