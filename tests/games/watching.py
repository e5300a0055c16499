"""A watcher on the stand-in, with a sink that remembers."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager

from games.classics import classic_games
from games.lichess.client import Lichess, LocalLimiter
from games.lichess.status import LichessStatus
from games.lichess.targets import parse_target
from games.watcher import watch
from store.live.queue import held_back
from tests.waiting import until

MOVES = classic_games()[-1].moves  # both sides castle long, at plies 20 and 25


class Recorder:
    def __init__(self):
        self.shown = defaultdict(list)  # each state of each game, as the queue would hold it
        self.sources, self.reasons, self.looked_at = {}, {}, []
        self.latest = LichessStatus()

    async def game(self, game, source, behind):
        self.shown[game.id].append(held_back(game, source, behind=behind).game)
        self.sources[game.id] = source

    async def skipped(self, game_id, reason, seconds):
        self.reasons[game_id] = reason

    async def status(self, status):
        self.latest = status

    async def wanted(self):
        return list(self.looked_at)

    def has(self, game):
        """Whether the stand-in's game is shown as it should be: three plies behind, or whole if over or broadcast."""
        moves = tuple(move.uci() for move in game.board.move_stack)
        states = self.shown.get(game.id)
        return bool(states) and (states[-1].moves, states[-1].finished) == (
            moves[:-3] if game.running and self.sources[game.id] != "broadcast" else moves,
            not game.running,
        )

    async def caught_up(self, *games):
        await until(lambda: all(map(self.has, games)), 60)

    async def noted(self, text):
        await until(lambda: any(text in note for note in self.latest.notes), 60)


@asynccontextmanager
async def running(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


@asynccontextmanager
async def watching(lichess, *targets, **settings):
    sink = Recorder()
    async with (
        Lichess(lichess.settings(**settings), LocalLimiter(), background=True) as client,
        running(watch(client, sink, [parse_target(target) for target in targets])),
    ):
        yield sink


def streamed(lichess):
    """The ids of the games with an open move stream."""
    return {outlet.path.rsplit("/", 1)[1] for outlet in lichess.streams("/api/stream/game/") if not outlet.silent}
