"""Takes the screenshots in docs/images from the built-in classic games: python -m tests.extension_api.screenshots"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright

from extension_api.app import create_app
from extension_api.settings import ApiSettings
from models.inference.predictor import Predictor
from plyprint.up.private_redis import PrivateRedis
from store.connection import connect
from tests.extension_api.helpers import CLASSICS, pgn, put
from tests.standin.server import StandIn
from worker.service import serve

IMAGES = Path(__file__).parents[2] / "docs" / "images"
WIDTH = 1140
GAME, PLY = "century", 33  # before 17... Be6


async def take(page, server):
    await page.goto(f"{server.make_url(f'/games/{GAME}')}#{PLY}")
    await page.locator("#board .cg-shapes line").first.wait_for(state="attached")
    view = await page.locator("#view").bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": view["y"] + view["height"] + 11}
    await page.screenshot(path=IMAGES / "game.png", full_page=True, clip=clip)

    winners = []
    for game in CLASSICS:
        colour = "white" if game.result == "1-0" else "black"
        winners.append(game.model_copy(update={colour: game.white.model_copy(update={"name": "The winning side"})}))
    await page.emulate_media(color_scheme="dark")
    await page.goto(str(server.make_url("/players")))
    await page.locator("#file").set_input_files(
        {"name": "games.pgn", "mimeType": "text/plain", "buffer": pgn(*winners)}
    )
    await page.get_by_role("button", name="Read the file").click()
    await page.locator("#card").screenshot(path=IMAGES / "profile.png")


async def main(redis_url):
    async with connect(redis_url) as redis, StandIn() as lichess, async_playwright() as playwright:
        worker = asyncio.create_task(serve(redis, Predictor.load()))
        await put(redis, next(game for game in CLASSICS if game.id == GAME), "replay")
        async with TestServer(create_app(redis, ApiSettings(), lichess.settings())) as server:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            await take(
                await browser.new_page(viewport={"width": WIDTH, "height": 800}, reduced_motion="reduce"), server
            )
            await browser.close()
        worker.cancel()
        await asyncio.wait([worker])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, PrivateRedis(Path(folder)) as private:
        asyncio.run(main(private.url))
