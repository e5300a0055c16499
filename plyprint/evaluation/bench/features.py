"""Times each feature through its own interface, on an input of the usual size and on one ten times as large."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import aiohttp
import chess
import chess.pgn
import psutil
from aiohttp.test_utils import TestServer
from rich.progress import Progress
from rich.table import Table

from games.errors import UserError
from games.game import Game
from models.inference.predictor import Predictor
from plyprint.cli.terminal import console, load_predictor, progress_bar, step
from plyprint.evaluation.bench.clients import Client, long_line
from plyprint.evaluation.bench.load import distinct_games
from plyprint.evaluation.bench.rig import Rig
from plyprint.evaluation.bench.shares import idle_lichess
from store.connection import connect
from store.live import queue

SAMPLE_SECONDS = 0.1
_READ = "import pathlib, sys; from games.formats.reader import read_games; all(read_games(pathlib.Path(sys.argv[1])))"

Action = Callable[[], Awaitable[object]]


@dataclass
class Workbench:
    """An installation, a client of its API once that runs, and games that nothing has seen before."""

    rig: Rig
    predictor: Predictor
    client: Client = field(init=False)
    games_made: int = 0

    def file(self, games: int, copies: int = 1) -> Path:
        """Write a PGN file of new games, in which Ann plays ten against each rival."""
        path = self.rig.log.with_name(f"{self.games_made}.pgn")
        made = distinct_games(self.predictor, games, seed=self.games_made)
        path.write_text("".join(_pgn(game, number) for number, game in enumerate(made)) * copies)
        self.games_made += games
        return path

    def command(self, *arguments: str | Path, program: Sequence[str] = ("-m", "plyprint")) -> Action:
        async def run() -> None:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", *program, *arguments),
                env=self.rig.environment,
                stdout=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.PIPE,
            )
            _, errors = await process.communicate()
            if process.returncode:
                raise ChildProcessError(f"{arguments[0]} failed:\n{errors.decode()[-2000:]}")

        return run

    async def first_view(self, plies: int) -> Action:
        async def stored() -> bool:
            return not await queue.backlog(self.client.redis)

        game = Game(id=f"game{plies}", moves=tuple(long_line(0).uci[:plies]))
        await queue.submit(self.client.redis, game, "replay", behind=0)
        await self.rig.until(stored)
        return lambda: self.client.ask("GET", f"games/{game.id}")

    async def play_move(self, plies: int) -> Action:
        body = {"moves": long_line(0).uci[:plies]}
        await self.client.ask("POST", "play/move", json={"moves": []})  # which starts the worker's Stockfish
        return lambda: self.client.ask("POST", "play/move", json=body)

    async def card(self, games: int) -> Action:
        body = self.file(games).read_bytes()
        return lambda: self.client.ask("POST", "profiles", data=body)


class Feature(NamedTuple):
    usual: int
    unit: str
    prepare: Callable[[Workbench, int], Action | Awaitable[Action]]
    served: bool = False


FEATURES = {
    "reader": Feature(1000, "games", lambda it, n: it.command(it.file(20, n // 20), program=("-c", _READ))),
    "style": Feature(100, "games", lambda it, n: it.command("style", it.file(n))),
    "moves": Feature(1, "games", lambda it, n: it.command("moves", it.file(n))),
    "identify": Feature(
        100, "games", lambda it, n: it.command("identify", "--reference", it.file(n), "--query", it.file(n // 5))
    ),
    "review": Feature(10, "games", lambda it, n: it.command("review", it.file(n))),
    "first-view": Feature(65, "plies", Workbench.first_view, served=True),
    "play-move": Feature(40, "plies", Workbench.play_move, served=True),
    "card": Feature(30, "games", Workbench.card, served=True),
}


def print_figures(features: str, *, as_json: bool) -> None:
    """Print the wall time, CPU time and peak memory of these features."""
    names = list(FEATURES) if features == "all" else features.split(",")
    if unknown := set(names) - set(FEATURES):
        raise UserError(f"There is no feature {min(unknown)!r}. There are: {', '.join(FEATURES)}.")
    with progress_bar() as progress, TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        figures = asyncio.run(measure(Workbench(rig, load_predictor(progress)), names, progress))
    if as_json:
        print(json.dumps(figures))
        return
    table = Table("", "Seconds", "CPU seconds", "MB", box=None)
    for title, each in figures.items():
        table.add_row(title, *map(str, each.values()))
    console().print(table)


async def measure(bench: Workbench, names: Sequence[str], progress: Progress) -> dict[str, dict[str, float]]:
    """Run the commands first, and then start the servers for the rest."""
    figures = {}

    async def time_each(*, served: bool) -> None:
        for name, feature in ((name, FEATURES[name]) for name in names if FEATURES[name].served == served):
            for size in (feature.usual, 10 * feature.usual):
                with step(progress, title := f"{name}, {size:,} {feature.unit}"):
                    action = feature.prepare(bench, size)
                    figures[title] = await _timed(await action if isinstance(action, Awaitable) else action)

    async def start_servers() -> None:
        bench.rig.environment["PLYPRINT_TRUSTED_PROXIES"] = "1"  # as a Client names its address
        bench.rig.environment["PLYPRINT_LICHESS_URL"] = str(lichess.make_url("")).rstrip("/")
        bench.rig.start_worker()
        _, url = await bench.rig.start_api()
        await bench.rig.until_sharing(redis, 1)
        bench.client = await Client.sign_in(redis, session, url, 0)

    await time_each(served=False)
    if any(FEATURES[name].served for name in names):
        async with (
            connect(bench.rig.redis.url) as redis,
            aiohttp.ClientSession() as session,
            TestServer(idle_lichess()) as lichess,
        ):
            figures["start of a worker and the API"] = await _timed(start_servers)
            await time_each(served=True)
    return figures


async def _timed(action: Action) -> dict[str, float]:
    """Run the action. The CPU time and the memory are those of all our child processes, Redis and engines included."""
    began, cpu_before, peak = time.perf_counter(), _usage()[0], 0
    task = asyncio.ensure_future(action())
    while not task.done():
        await asyncio.wait([task], timeout=SAMPLE_SECONDS)
        seconds, (cpu, memory) = time.perf_counter() - began, _usage()
        peak = max(peak, memory)
    task.result()
    return {"seconds": round(seconds, 2), "cpu_seconds": round(cpu - cpu_before, 2), "memory_mb": round(peak / 1e6)}


def _usage() -> tuple[float, int]:
    """Return the CPU seconds of our children, running or ended, and the bytes that they hold."""
    ours = psutil.Process()
    cpu, memory = sum(ours.cpu_times()[2:4]), 0
    for child in ours.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            cpu, memory = cpu + sum(child.cpu_times()[:4]), memory + child.memory_info().rss
    return cpu, memory


def _pgn(game: Game, number: int) -> str:
    names = ["Ann", f"Rival{number // 10}"][:: -1 if number % 2 else 1]
    tags = {"White": names[0], "Black": names[1], "Result": "1/2-1/2", "Site": "https://lichess.org/"}
    written = chess.pgn.Game({**tags, "WhiteElo": "1700", "BlackElo": "1700", "TimeControl": "300+0"})
    node: chess.pgn.GameNode = written
    for ply, move in enumerate(game.moves):
        node = node.add_variation(chess.Move.from_uci(move))
        node.set_clock(round(300 * 0.98**ply))
    return f"{written}\n\n"
