"""`plyprint bot` and `plyprint bot upgrade`, as their user runs them."""

import asyncio
import signal
import subprocess
import sys

import pytest

from tests.bot.helpers import begin, reply
from tests.plyprint.running import run
from tests.standin.bot import TOKEN
from tests.waiting import until


@pytest.mark.parametrize(("typed", "title"), [("y\n", None), ("plybot\n", "BOT")])
async def test_upgrade_warns_and_wants_the_name_typed(api, typed, title):
    del api.account["title"]
    done = await asyncio.to_thread(run, "bot", "upgrade", input=typed)
    assert "This cannot be undone: PlyBot" in done.stdout
    assert (api.account.get("title"), done.returncode) == (title, 0 if title else 1)


async def test_an_account_with_games_is_not_upgraded(api):
    api.account |= {"title": None, "count": {"all": 3}}
    done = await asyncio.to_thread(run, "bot", "upgrade", "--yes")
    assert "PlyBot has played games" in done.stderr
    assert api.standin.seen("upgrade") == []


def test_without_a_token_it_says_how_to_make_one():
    done = run("bot")
    assert done.returncode == 1
    assert done.stderr.startswith("plyprint: The bot needs a token in PLYPRINT_LICHESS_TOKEN.")


async def test_sigterm_lets_a_game_go_on_and_ctrl_c_then_leaves_it(api, redis, redis_url, monkeypatch, tmp_path):
    for name, value in {"REDIS_URL": redis_url, "BOT_PAUSES": "false", "LOG_LEVEL": "DEBUG"}.items():
        monkeypatch.setenv(f"PLYPRINT_{name}", value)
    log = tmp_path / "log"
    with log.open("w") as output:
        bot = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "plyprint", "bot", stdout=output, stderr=subprocess.STDOUT
        )
    try:
        game = await begin(api)
        bot.terminate()
        await until(lambda: "Finishing the bot's games (1)" in log.read_text())
        await reply(game, "e4")
        await until(lambda: bot.returncode is not None or bot.send_signal(signal.SIGINT))
        assert game.running
    finally:
        if bot.returncode is None:
            bot.kill()
        await bot.wait()
    assert TOKEN not in log.read_text()
