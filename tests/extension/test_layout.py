"""The panel displaces and covers nothing, and starts in the first screen, on every page and at every size."""

import pytest
from playwright.async_api import expect

from tests.extension.rig import PLAIN
from tests.extension.scenes import LAST_MOVE, OPERA, broadcast, finished, running
from tests.standin.pages import SECRETS

pytestmark = pytest.mark.asyncio(loop_scope="session")

THREE_COLUMNS = [(1600, 900), (1260, 650)]
TWO_COLUMNS = [(1259, 720), (1024, 768), (740, 360), (800, 1100)]
ONE_COLUMN = [(799, 1000), (360, 640)]
FIRST_LINES = 50  # pixels: the title and a line of text

# A few frames after a change of size, the page and the panel have both answered it.
BOXES = """async () => {
  document.documentElement.style.opacity = 0; // painting is most of the cost
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
  const boxes = (selector) => [...document.querySelectorAll(selector)]
    .map((it) => it.getBoundingClientRect())
    .map(({ left, top, right, bottom }) => [left, top, right, bottom].map(Math.round));
  const parts = boxes(".main-board, i5d, .rcontrols, .rclock, .analyse__moves, .analyse__controls");
  return { parts, panel: boxes("#plyprint") };
}"""


async def boxes_at(page, size):
    await page.set_viewport_size({"width": size[0], "height": size[1]})
    return await page.evaluate(BOXES)


def overlap(one, other):
    return min(one[2], other[2]) > max(one[0], other[0]) and min(one[3], other[3]) > max(one[1], other[1])


async def with_no_room_to_spare(page):
    """With no header and the largest board, the move list keeps its place and gives up its last lines."""
    await page.add_style_tag(content="#top { display: none } html { --board: min(100vw, 100vh) !important }")
    for width, height in ((1000, 700), (360, 580)):
        found = await boxes_at(page, (width, height))
        (board, moves, controls), (panel,) = found["parts"], found["panel"]
        assert not any(overlap(panel, part) for part in found["parts"])
        assert min(panel[3], height) - panel[1] >= FIRST_LINES
        await page.evaluate("document.querySelector('#plyprint').hidden = true")
        without = (await page.evaluate(BOXES))["parts"]
        await page.evaluate("document.querySelector('#plyprint').hidden = false")
        assert [board, moves[:3], controls] == [without[0], without[1][:3], without[2]]


async def test_the_board_the_moves_and_the_controls_stay_where_they_are(browser, lichess):
    live = lichess.tv["best"] = running(lichess)
    over, (address, _) = finished(lichess), broadcast(lichess, OPERA[:20])
    browser.pages.studies["study001"] = {"chapter1": "1. e4 e5 *"}
    visits = [
        (f"/game/{live.id}", "Cat", 80),
        ("/tv", "Cat", 100),
        (f"/game/{over.id}#10", "Cat", 80),
        (f"/game/{over.id}#10", "Cat", 100),
        ("/analysis", "Cat", 50),
        ("/study/study001", "Cat", 80),
        (f"{address}/chapter0", "Cat", 80),
        (f"/game/{live.id}{SECRETS['white']}", "Ann", 80),
    ]
    for number, (path, user, zoom) in enumerate(visits):
        # Resizing is slow, so each page gets every other size.
        sizes = [size for columns in (THREE_COLUMNS, TWO_COLUMNS, ONE_COLUMN) for size in columns[number % 2 :: 2]]
        plain = await browser.open(path, user, zoom=zoom, host=PLAIN)
        without = [await boxes_at(plain, size) for size in sizes]
        await plain.close()

        page = await browser.open(path, user, zoom=zoom)
        await expect(page.locator(LAST_MOVE if user == "Cat" else ".panel .player")).to_be_attached()
        for (width, height), expected in zip(sizes, without, strict=True):
            where = f"{path} at {width}×{height}, zoom {zoom}"
            found = await boxes_at(page, (width, height))
            assert len(expected["parts"]) >= 3
            assert expected["panel"] == []
            assert found["parts"] == expected["parts"], where
            assert not any(overlap(*found["panel"], part) for part in found["parts"]), where
            left, top, right, bottom = found["panel"][0]
            assert 0 <= left < left + 200 <= right <= width, where
            assert 0 <= top <= min(bottom, height) - (200 if width >= 1260 and user == "Cat" else FIRST_LINES), where
            if user == "Ann":
                assert await page.locator(":is(.round__app, .round__underboard) #plyprint").count() == 0, where
        if path == "/analysis":
            await with_no_room_to_spare(page)
        if user == "Cat":
            await page.close()

    # Where only the first lines fit, the rest is a tap away.
    await page.get_by_role("button", name="More").click()
    await expect(page.get_by_text("You are playing this game")).to_be_in_viewport(ratio=1)
