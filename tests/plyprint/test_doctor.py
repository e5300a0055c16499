import asyncio
import math
import os
import re
from contextlib import AsyncExitStack

import pytest

from games.lichess.limiter import LocalLimiter
from plyprint.doctor.checklist import Checklist
from plyprint.doctor.lichess import check_lichess
from plyprint.doctor.machine import check_machine
from store.limiter import RedisLimiter
from tests.games.watching import MOVES
from tests.plyprint.running import run
from tests.standin.fixtures import lichess  # noqa: F401
from tests.standin.model import LiveGame


@pytest.fixture
def site(lichess):  # noqa: F811
    lichess.add_game(swiss="Swiss001").play(MOVES[:22]).finish()
    lichess.events["Swiss001"].finished = True
    lichess.tv["best"] = lichess.add_game(arena="Arena001").play(MOVES[:12])
    for kind, event_id in (("round", "Round001"), ("broadcast", "Whole001")):
        lichess.add_event(kind, event_id).games.append(LiveGame().play(MOVES[:4]))
    return lichess


def by_verdict(lines):
    found = {"ok": {}, "skip": {}, "FAIL": {}}
    for line in lines:
        found[line[:5].strip()][line[5:29].strip()] = line[29:]
    return found


async def lichess_checks():
    lines = []
    await check_lichess(Checklist(lines.append), LocalLimiter())
    return by_verdict(lines)


async def machine_checks():
    lines = []
    async with AsyncExitStack() as stack:
        limiter = await check_machine(Checklist(lines.append), stack)
    return by_verdict(lines), limiter


async def test_a_sound_lichess_passes_and_every_endpoint_is_asked_within_its_limits(site):
    found = await lichess_checks()
    assert (found["FAIL"], found["skip"], site.over_limit) == ({}, {}, 0)
    unasked = {
        route for route in site.lichess_routes() if not site.seen("^" + re.sub(r"\{\w+\}", r"[\\w-]+", route) + "$")
    }
    assert unasked == {"/api/token/test", "/api/account", "/api/user/{name}/current-game"}  # the last is never used


def moved_games(site, monkeypatch):
    pgn = LiveGame.pgn
    monkeypatch.setattr(LiveGame, "pgn", lambda *it: pgn(*it).replace("lichess.org/game/", "lichess.org/play/g/"))


def renamed_last_move(site, monkeypatch):
    for game in site.games.values():
        game.frames = [{key.replace("lm", "move"): value for key, value in it.items()} for it in game.frames]


def status_hides_games(site, monkeypatch):
    site.tv["best"].clock = None


def private_round(site, monkeypatch):
    site.events["Whole001"].private = True


@pytest.mark.parametrize(
    ("change", "failed", "words"),
    [
        (moved_games, ["A game's PGN"], "files would be misread"),
        (renamed_last_move, ["Move stream"], "Lichess has changed"),
        (status_hides_games, ["User status"], "does not show that Ann is playing"),
        (private_round, ["Broadcast stream", "Broadcast games"], "study:read"),
        (lambda site, _: site.fail("/api/swiss/Swiss001$", 200, math.inf), ["Swiss"], "id: Field required"),
        (lambda site, _: site.fail("/api/tv/channels", 404), ["TV channels"], "Lichess has changed"),
    ],
)
async def test_a_change_on_lichess_fails_its_own_check_and_no_other(site, monkeypatch, change, failed, words):
    change(site, monkeypatch)
    found = await lichess_checks()
    assert (list(found["FAIL"]), found["skip"]) == (failed, {})
    assert words in found["FAIL"][failed[0]]


@pytest.mark.parametrize(
    ("account", "verdict", "words"),
    [
        (None, "FAIL", "mistyped, expired or revoked"),
        ({"scopes": "bot:play"}, "FAIL", "plyprint bot upgrade"),
        ({"scopes": "bot:play", "title": "BOT"}, "ok", "as PlyBot; broadcasts are anonymous without study:read"),
        ({"scopes": "study:read"}, "ok", "the bot is off without the scope bot:play"),
    ],
)
async def test_the_token(site, monkeypatch, account, verdict, words):
    monkeypatch.setenv("PLYPRINT_LICHESS_TOKEN", "lip_secret")
    if account:
        site.add_account("PlyBot", token="lip_secret", **account)
    found = await lichess_checks()
    assert words in found[verdict]["Token"]
    assert set(found["FAIL"]) <= {"Token"} and "lip_secret" not in str(found)


async def test_nothing_more_is_asked_after_a_429(site):
    site.fail("/api/tv/feed", 429)
    found = await lichess_checks()
    assert list(found["FAIL"]) == ["TV feed"] and site.requests[-1].path == "/api/tv/feed"


async def test_being_offline_is_said_once(site):
    await site.go_away()
    (line,) = (await lichess_checks())["FAIL"].values()
    assert "Check the network" in line


async def test_each_fault_of_the_machine_has_its_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("PLYPRINT_REDIS_URL", f"unix://{tmp_path}/no.sock")
    monkeypatch.setenv("PLYPRINT_STOCKFISH", str(tmp_path / "none"))
    monkeypatch.setenv("PLYPRINT_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("PLYPRINT_BOT_GAMES", "many")
    found, _ = await machine_checks()
    assert {name: re.search(r"PLYPRINT_\w+", text)[0] for name, text in found["FAIL"].items()} == {
        "Settings": "PLYPRINT_BOT_GAMES",
        "Redis": "PLYPRINT_REDIS_URL",
        "Stockfish": "PLYPRINT_STOCKFISH",
        "Weights": "PLYPRINT_WEIGHTS",
    }


async def test_it_takes_turns_with_a_running_plyprint(monkeypatch, tmp_path, redis_url):
    monkeypatch.setenv("PLYPRINT_REDIS_URL", redis_url)
    found, limiter = await machine_checks()
    assert found["FAIL"] == {} and isinstance(limiter, RedisLimiter)


async def test_the_command_exits_with_1_if_a_check_fails(site, tmp_path):
    site.fail("/api/tv/channels", 404)
    environment = os.environ | {"PLYPRINT_DATA_DIR": str(tmp_path), "PLYPRINT_REDIS_URL": ""}
    done = await asyncio.to_thread(run, "doctor", env=environment)
    *lines, summary = done.stdout.splitlines()
    assert (done.returncode, summary, list(by_verdict(lines)["FAIL"])) == (
        1,
        "1 of the checks failed.",
        ["TV channels"],
    )
    assert list(tmp_path.iterdir()) == []
