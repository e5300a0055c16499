"""Times the extension's first paint in Chromium: python -m tests.extension.first_paint

Each tab opens a finished game that the server has never seen. The times are the page's own, from its navigation.
"""

import asyncio
import sys
import tempfile
from pathlib import Path
from statistics import median

from models.inference.predictor import Predictor
from plyprint.evaluation.bench.clients import long_line
from plyprint.up.private_redis import PrivateRedis
from store.connection import connect
from tests.extension.rig import build, running_browser, running_service
from tests.extension.scenes import LAST_MOVE, finished

PLIES, TABS = (60, 600), 5
_NOTE_TIMES = """
const marks = {panel: ".panel", figures: "%s"}, times = {};
window.painted = new Promise((resolve) => (function look() {
  const roots = [...document.querySelectorAll("*")].flatMap((it) => it.shadowRoot ?? []);
  for (const [name, selector] of Object.entries(marks)) {
    if (roots.some((root) => root.querySelector(selector))) times[name] ??= performance.now();
  }
  if (!times.figures) return requestAnimationFrame(look);
  const page = performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd;
  resolve({page, ...times, heap: performance.memory.usedJSHeapSize / 1e6});
})());
"""


async def first_paint(browser, lichess, number, plies):
    """The milliseconds until the page, the panel and its figures are there, and the tab's JavaScript heap in MB."""
    game = finished(lichess, moves=long_line(number, plies).uci)
    page = await browser.open(f"/game/{game.id}", "Guest")
    times = await page.evaluate("window.painted")
    await page.close()
    return times


async def main(scratch, redis_url):
    async with (
        connect(redis_url) as redis,
        running_browser(build(scratch / "built"), scratch) as browser,
        running_service(redis, Predictor.load(), browser) as service,
    ):
        service.lichess.add_account("Guest")
        await browser.context.add_init_script(_NOTE_TIMES % LAST_MOVE)
        await first_paint(browser, service.lichess, TABS, PLIES[0])  # the browser and the worker have just started
        for plies in PLIES:
            tabs = [await first_paint(browser, service.lichess, number, plies) for number in range(TABS)]
            page, panel, figures, heap = (
                median(tab[name] for tab in tabs) for name in ("page", "panel", "figures", "heap")
            )
            print(
                f"{plies} plies: page {page:.0f} ms, panel {panel:.0f} ms, figures {figures:.0f} ms, heap {heap:.0f} MB"
            )


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)  # the stand-in's pages nest each move in the one before
    with tempfile.TemporaryDirectory() as temporary, PrivateRedis(Path(temporary)) as private:
        asyncio.run(main(Path(temporary), private.url))
