import asyncio
import logging
from dataclasses import replace

import chess
import pytest

from bot.game.move_selector import MoveSelector
from bot.service import serve
from bot.settings import BotSettings, Timing
from insight.play.chooser import Choice
from tests.bot.helpers import SCRIPT
from tests.standin.bot import TOKEN, BotApi
from tests.standin.fixtures import point_at
from tests.standin.server import StandIn
from tests.waiting import until

PATIENT = Timing(
    game_silence=60, event_silence=60, call=60, retry=0.02, reopen=0.02, chat_window=0, greeting=60, linger=0, lease=60
)


@pytest.fixture
async def api(monkeypatch):
    standin = StandIn()
    api = BotApi(standin)
    api.flood_seconds = 0
    async with standin:
        point_at(standin, monkeypatch)
        monkeypatch.setenv("PLYPRINT_LICHESS_TOKEN", TOKEN)
        yield api
    assert (api.illegal, api.refused_chat) == ([], [])


@pytest.fixture
def turns(monkeypatch):
    """The bot follows SCRIPT, so that a test knows the game. This lists the turns that it thought about."""
    asked = []

    async def choose(self, board, turn, clock):
        asked.append(turn)
        on_script = turn.moves == SCRIPT[: len(turn.moves)]
        return Choice(chess.Move.from_uci(SCRIPT[board.ply()]) if on_script else next(iter(board.legal_moves)), 0)

    monkeypatch.setattr(MoveSelector, "choose", choose)
    return asked


class Running:
    def __init__(self, task):
        self.task = task

    async def crash(self):
        """The second cancellation cuts short the finishing of its games."""
        while not self.task.done():
            self.task.cancel()
            await asyncio.wait([self.task], timeout=0.05)


@pytest.fixture
async def start_bot(api, redis, caplog):
    """An error in its log, or its token, fails the test."""
    caplog.set_level(logging.WARNING, "chess.engine")
    caplog.set_level(logging.DEBUG)
    bots = []

    async def start(timing=None, redis=redis, wait=True, **settings):
        opened = len(api.standin.seen("/stream/event"))
        settings = BotSettings(**{"pauses": False} | settings)
        task = asyncio.create_task(serve(redis, settings, timing=replace(PATIENT, **timing or {})))
        bots.append(Running(task))
        if wait:
            await until(lambda: task.done() or len(api.standin.seen("/stream/event")) > opened)
            assert not task.done(), task.result()
        return bots[-1]

    yield start
    for bot in bots:
        await bot.crash()
    records = caplog.get_records("call")
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []
    assert not any(TOKEN in logging.Formatter().format(record) for record in records)
