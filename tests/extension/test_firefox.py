import pytest

from tests.extension.firefox import FIREFOX, running_firefox
from tests.extension.scenes import CENTURY, OPERA, add_history, finished, move_name, running
from tests.waiting import until

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.skipif(FIREFOX is None, reason="Firefox is not on the PATH"),
]


async def test_the_zip_works_in_firefox(chromium, service, lichess, tmp_path):
    add_history(lichess, "Bob")
    game, over = running(lichess), finished(lichess)
    hasty = {"extensions.background.idle.timeout": 3000}  # well under the time between two pings
    async with running_firefox(tmp_path, chromium.pages.port, service.port, **hasty) as firefox:
        tab = await firefox.open(f"https://lichess.org/game/{over.id}#18")
        await firefox.says(tab, move_name(OPERA[:18]))
        assert await firefox.evaluate(tab, "document.querySelectorAll('#plyprint-arrows [data-move=c3b5]').length") == 1

        await firefox.evaluate(tab, "document.cookie = 'user=cat'")
        await firefox.go(tab, f"https://lichess.org/game/{game.id}")
        await firefox.says(tab, move_name(CENTURY[:21]))
        before = len(service.asked)
        await until(lambda: any(request.path.endswith("/ws") for request in service.asked[before:]))  # suspended
        game.play(CENTURY[24:26])
        await firefox.says(tab, move_name(CENTURY[:23]))

        profile = await firefox.open("https://lichess.org/@/Bob")
        await firefox.says(profile, "From 2 games")
        # A tab out of sight holds nothing and follows nothing.
        assert await firefox.panel_text(tab) == ""
        await until(lambda: service.sockets == 0)
