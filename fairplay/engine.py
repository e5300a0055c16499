"""Move values from one Stockfish process, the same on every run.

UCI is spoken directly: at these depths python-chess would take longer to parse the lines than the engine to search.
"""

import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MATE = 10_000
DECIDED = 300  # centipawns; beyond this a position is left out
PLAINLY_DECIDED = 400  # at a glance, which then saves the search
ALL_MOVES = 256
START_SECONDS = 300  # a review at the lowest priority may wait long for a busy machine

Values = dict[str, int]  # centipawns for the mover by UCI move, best first


class EngineError(ValueError):
    """The engine did not start, or stopped answering."""


class Search(NamedTuple):
    """The best `lines` moves are searched to `depth`, and all the others to `rest_depth` (0: not at all)."""

    depth: int
    lines: int
    rest_depth: int

    def __str__(self) -> str:
        return f"depth {self.depth}, MultiPV {self.lines}, other moves depth {self.rest_depth}"


class Engine:
    def __init__(self, program: Path) -> None:
        self._program = program
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        watchdog = threading.Timer(START_SECONDS, self._process.kill)
        watchdog.start()
        try:
            greeting = self._ask("uci", "uciok")
        except EngineError:
            self.close()
            raise
        finally:
            watchdog.cancel()
        self.name = next((line[8:].strip() for line in greeting if line.startswith("id name ")), program.name)
        self._ask("setoption name Threads value 1\nsetoption name Hash value 1\nisready", "readyok")

    def values(self, position: str, search: Search) -> Values:
        """The engine forgets all else first, so the answer depends on the position (an EPD) alone."""
        self._ask(f"ucinewgame\nposition fen {position} 0 1\nisready", "readyok")
        glance = self._search(search.rest_depth, ALL_MOVES) if search.rest_depth else {}
        if glance and abs(max(glance.values())) > PLAINLY_DECIDED:
            return glance
        values = self._search(search.depth, search.lines)
        ceiling = min(values.values()) - 1  # the deeper search found all the others to be worse
        return values | {move: min(value, ceiling) for move, value in glance.items() if move not in values}

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()

    def _search(self, depth: int, lines: int) -> Values:
        output = self._ask(f"setoption name MultiPV value {lines}\ngo depth {depth}", "bestmove")
        ranked = []
        for line in reversed(output):  # the last report lists the lines from the first down
            if " multipv " in line and " pv " in line:
                words = line.split()
                kind, score = words[words.index("score") + 1 :][:2]
                value = int(score) if kind == "cp" else MATE if int(score) > 0 else -MATE
                ranked.append((words[words.index("pv") + 1], value))
                if words[words.index("multipv") + 1] == "1":
                    return dict(sorted(reversed(ranked), key=lambda entry: -entry[1]))
        raise EngineError(f"{self._program} gave no ranked moves. Is it Stockfish?")

    def _ask(self, commands: str, until: str) -> list[str]:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(commands + "\n")
            self._process.stdin.flush()
        lines: list[str] = []
        for line in self._process.stdout:
            if line.startswith(until):
                return lines
            lines.append(line)
        raise EngineError(f"{self._program} stopped without answering. Is it Stockfish?")
