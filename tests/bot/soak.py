"""Many games at once against the stand-in, with real clocks and faults: python -m tests.bot.soak

The bot and the worker run as their users run them, each in its own process.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import aiohttp
import typer

from plyprint.up.private_redis import PrivateRedis, free_port
from store.connection import connect
from store.live import workers
from tests.bot.helpers import add_history
from tests.standin.bot import TOKEN, BotApi
from tests.standin.server import StandIn
from tests.waiting import until

CLOCKS = [((60, 0), "bullet"), ((60, 0), "bullet"), ((60, 1), "bullet"), ((120, 1), "bullet"), ((180, 0), "blitz")]
SAYINGS = ("!help", "!style", "!mirror", "!as Tal", "!as nobody", "!join", "!forget", "good luck")
GREETING = re.compile(r"(Hi|Hello|Welcome)\b")


class Soak:
    def __init__(self, api, folder, redis_url, *, at_once, most_plies, fault_plies, pause_seconds, clocks=CLOCKS):
        self.api, self.standin, self.folder, self.redis_url = api, api.standin, folder, redis_url
        self.at_once, self.most_plies, self.fault_plies, self.clocks = at_once, most_plies, fault_plies, clocks
        self.plies = 0
        self.rng, self.faults, self.processes, self.most_running = Random(1), Counter(), {}, 0
        self.metrics_port = free_port()
        self.environment = os.environ | {
            "PLYPRINT_REDIS_URL": redis_url,
            "PLYPRINT_LICHESS_URL": self.standin.url,
            "PLYPRINT_LICHESS_TOKEN": TOKEN,
            "PLYPRINT_LICHESS_PAUSE_SECONDS": str(pause_seconds),
            "PLYPRINT_BOT_GAMES": str(at_once),
            "PLYPRINT_WORKER_THREADS": "1",
        }
        self.standin.keep_alive = 7

    async def run(self, games):
        try:
            await self.start("worker")
            await self.start("bot", PLYPRINT_METRICS_PORT=str(self.metrics_port))
            async with connect(self.redis_url) as redis:
                await until(lambda: workers.alive(redis), 600)
            await until(lambda: self.standin.streams("/stream/event"), 600)
            began, numbers = time.monotonic(), iter(range(games))
            async with asyncio.TaskGroup() as tasks:
                faults = tasks.create_task(self.cause_faults(games))
                await asyncio.gather(*(self.challenger(numbers) for _ in range(self.at_once + 2)))
                faults.cancel()
            self.standin.mend()
            report = {"seconds": round(time.monotonic() - began), "moves by source": await self.moves_by_source()}
            self.processes["bot"].terminate()
            return report | {"exit status": await self.processes["bot"].wait()} | self.outcome()
        finally:
            for process in self.processes.values():
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()

    async def start(self, command, **environment):
        with (self.folder / f"{command}.log").open("a") as log:
            self.processes[command] = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "plyprint", command, env=self.environment | environment, stdout=log, stderr=log
            )

    async def challenger(self, numbers):
        for number in numbers:
            name, (clock, speed) = f"Player{number}", self.clocks[number % len(self.clocks)]
            if number % 3 == 0:
                add_history(self.api, name)
            game = self.api.challenge(name, self.rng.randrange(700, 2700), bot=number % 2, clock=clock, speed=speed)
            await until(lambda: game.id in self.api.games, 3600)  # noqa: B023
            self.most_running = max(self.most_running, sum(it.running for it in self.api.games.values()))
            await self.oppose(game, self.rng.randrange(self.most_plies // 4, self.most_plies))

    async def oppose(self, game, plies):
        """Quick, careless moves, and everything else that people do."""
        rng = self.rng
        while game.running:
            game.changed.clear()
            if game.bots_turn:
                await game.changed.wait()
                continue
            await asyncio.sleep(rng.uniform(0, 0.3))
            if not game.running or game.bots_turn:
                continue
            if len(game.written) >= plies:
                if rng.random() < 0.1:
                    game.leave(1)
                    await until(lambda: not game.running or game.bots_turn, 600)
                game.resign()
            elif (luck := rng.random()) < 0.01 and len(game.written) > 4:
                rng.choice((game.offer_draw, game.ask_takeback))()
            elif luck < 0.04:
                game.say(rng.choice(SAYINGS))
            else:
                self.plies += 2
                moves = list(game.board.legal_moves)
                game.move(rng.choice(list(game.board.generate_legal_captures()) or moves).uci())

    async def cause_faults(self, games):
        api, standin = self.api, self.standin

        def some_game():
            return self.rng.choice([game.id for game in api.games.values() if game.running] or ["none"])

        faults = {
            "all game streams cut": lambda: standin.cut_streams("/game/stream/"),
            "504 after a move was made": lambda: api.lose_answers.update(move=3, chat=1, accept=1),
            "429 on moves": lambda: standin.fail("/move/", 429, times=2, html=True),
            "a game stream gone silent": lambda: standin.silence_streams(some_game()),
            "504 on moves and chat": lambda: standin.fail("/move/|/chat", 504, times=4, html=True),
            "the event stream cut": lambda: standin.cut_streams("/stream/event"),
            "a move left unanswered": lambda: standin.hang("/move/"),
            "429 on chat": lambda: standin.fail("/chat", 429),
        }
        while True:
            for name, fault in faults.items():
                due = self.plies + self.fault_plies  # by progress, so that a slow machine gets no more of them
                await until(lambda: self.plies >= due, 3600)  # noqa: B023
                fault()
                self.faults[name] += 1
                if len(api.games) * 3 > games * (self.faults["worker killed"] + 1) and self.faults["worker killed"] < 2:
                    self.faults["worker killed"] += 1
                    self.processes["worker"].kill()
                    await self.processes["worker"].wait()
                    await self.start("worker")

    async def moves_by_source(self):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.metrics_port}/metrics") as response:
            counts = re.findall(r'plyprint_bot_moves_total\{source="(\w+)"\} ([\d.]+)', await response.text())
        return {source: int(float(count)) for source, count in counts}

    def outcome(self):
        games, log = self.api.games.values(), (self.folder / "bot.log").read_text()
        late = [game.id for game in games if game.status == "outoftime" and game.winner != ("white", "black")[game.bot]]
        greetings = [sum(bool(GREETING.match(line)) for line in game.lines_of_bot()) for game in games]
        return {
            "games": len(games),
            "most at once": self.most_running,
            "bullet": sum(game.speed == "bullet" for game in games),
            "endings": dict(Counter(game.status for game in games)),
            "chat lines": sum(len(game.lines_of_bot()) for game in games),
            "greeted": sum(map(bool, greetings)),
            "least seconds left in 1+0": min(
                (round(it.least_left) for it in games if it.clock == (60, 0)), default=None
            ),
            "faults": dict(self.faults),
            "failures": {
                "lost on time": len(late),
                "illegal moves": len(self.api.illegal),
                "refused chat lines": len(self.api.refused_chat),
                "greeted twice": sum(count > 1 for count in greetings),
                "tracebacks": log.count("Traceback"),
                "tokens logged": log.count(TOKEN),
            },
        }


async def soak(folder, redis_url, games, **options):
    standin = StandIn()
    api = BotApi(standin)
    async with standin:
        return await Soak(api, folder, redis_url, **options).run(games)


def main(games: int = 200, at_once: int = 16, most_plies: int = 120, fault_plies: int = 100, pause_seconds: float = 10):
    folder = Path(tempfile.mkdtemp(prefix="plyprint-soak-"))
    options = {"most_plies": most_plies, "fault_plies": fault_plies, "pause_seconds": pause_seconds}
    print(f"logs: {folder}", flush=True)
    with PrivateRedis(folder / "redis") as private:
        report = asyncio.run(soak(folder, private.url, games, at_once=at_once, **options))
    for name, value in report.items():
        print(f"{name}: {value}")
    sys.exit(1 if any(report["failures"].values()) or report["exit status"] else 0)


if __name__ == "__main__":
    typer.run(main)
