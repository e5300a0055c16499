import signal
import socket

import aiohttp
import psutil
import pytest

from games.errors import UserError
from plyprint.settings import Settings
from store.connection import connect
from store.live import overlays
from tests.plyprint.running import run, up
from tests.standin.fixtures import lichess  # noqa: F401
from tests.waiting import until

GAME = '[White "Ann"]\n[Black "Bob"]\n[Result "1-0"]\n\n1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n'


async def listed(running):
    async with aiohttp.request("GET", f"{running.url}/api/v1/games") as response:
        return {game["id"]: game["ply"] for game in (await response.json())["games"]} if response.ok else {}


def gone(processes):
    return not psutil.wait_procs(processes, timeout=60)[1]


async def test_a_replay_shows_and_ctrl_c_stops_everything(tmp_path):
    (tmp_path / "game.pgn").write_text(GAME)
    async with up(tmp_path, "--replay", tmp_path / "game.pgn", "--speed", "100") as running:

        async def played_out():
            return list((await listed(running)).values()) == [7]

        await until(played_out, 300)
        children = running.children()
        assert len(children) == 2
        running.process.send_signal(signal.SIGINT)
        assert await running.process.wait() == 0
        assert gone(children)
        assert "Traceback" not in running.output()
    with pytest.raises(UserError, match="no Redis"):
        Settings().find_redis()


async def test_it_follows_tv_three_plies_behind_and_restarts_redis(tmp_path, lichess):  # noqa: F811
    game = lichess.tv["best"] = lichess.add_game().play("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7")
    await lichess.go_away()
    async with up(tmp_path) as running:
        await running.says("(?i)cannot.* reach|unreachable")
        await lichess.come_back()

        async def shown():
            return (await listed(running)).get(game.id) == len(game.san) - 3

        await until(shown, 300)
        next(child for child in running.children() if child.name() == "redis-server").kill()
        game.play("Re1 b5")
        await until(shown, 300)
        async with connect(Settings().find_redis()) as redis:
            assert len((await overlays.read(redis, game.id)).records) == 10


def test_slips_end_it_at_once_with_one_line(tmp_path, monkeypatch):
    def refusal(*arguments):
        result = run("up", *arguments)
        assert result.returncode == 1
        [line] = result.stderr.splitlines()
        return line

    assert "missing.pgn: No such file" in refusal("--replay", tmp_path / "missing.pgn")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("--port", taken.getsockname()[1])
    monkeypatch.setenv("PLYPRINT_REDIS_URL", "redis://:secret@127.0.0.1:9")
    line = refusal()
    assert "PLYPRINT_REDIS_URL" in line
    assert "secret" not in line
