"""The Stockfish driver.

UCI is spoken directly: at our shallow depths, python-chess takes longer to parse the lines than the engine to search.
"""

import math
import os
import re
import selectors
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chess.engine import Limit

from games.errors import UserError

MATE = 10_000  # centipawns; a mate in n moves is worth MATE - n
WIN_SLOPE = 0.00368208  # per centipawn, of the curve by which Lichess marks blunders
_INFO = re.compile(r"info depth (\d+) .*?multipv (\d+) score (cp|mate) (-?\d+) (?:.* )?pv (.+)")


class NoStockfish(UserError):
    """Stockfish is not installed, or not where the user said."""


class EngineError(UserError):
    """The engine died, hung, or gave an answer that Stockfish would not."""


class EngineLine(NamedTuple):
    pv: list[str]  # UCI moves
    value: int  # centipawns, for the side to move

    @property
    def expected_score(self) -> float:
        return winning_chances(self.value)


def winning_chances(centipawns: float) -> float:
    """Return the expected score, from 0 to 1, by Lichess's curve."""
    return 1 / (1 + math.exp(-WIN_SLOPE * centipawns))


def find_stockfish() -> Path:
    """Return PLYPRINT_STOCKFISH if it is set, else `stockfish` on the PATH or in /usr/games, where Debian puts it."""
    if named := os.environ.get("PLYPRINT_STOCKFISH"):
        if found := shutil.which(os.path.expanduser(named)):
            return Path(found)
        raise NoStockfish(f"PLYPRINT_STOCKFISH is {named!r}, which is not a program that can be run.")
    if found := shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games"):
        return Path(found)
    raise NoStockfish(
        "Stockfish was not found. Install it (apt install stockfish, brew install stockfish) "
        "or set PLYPRINT_STOCKFISH to its path."
    )


class Stockfish:
    """One engine process, for one thread at a time.

    A call raises EngineError if the engine dies, or takes more than `timeout` seconds to answer. The process is then
    killed, and the next call starts another.
    """

    def __init__(self, program: Path, timeout: float, options: Mapping[str, object] | None = None) -> None:
        self._program, self._timeout, self._options = program, timeout, options or {}
        self._process: subprocess.Popen[bytes] | None = None
        self.name = self._start()

    def set_option(self, name: str, value: object) -> None:
        """Set an option of the running process. One that replaces it has the options that were given at first."""
        self._ask(f"setoption name {name} value {value}\nisready", "readyok")

    def new_game(self) -> None:
        """Clear the engine's memory, so that earlier searches do not affect the next."""
        self._ask("ucinewgame\nisready", "readyok")

    def analyse(
        self, fen: str, limit: Limit, moves: Sequence[str] = (), lines: int = 1, among: Sequence[str] = ()
    ) -> list[EngineLine]:
        """Return the best `lines` lines after `moves` from `fen`, best first, each starting with one of `among`."""
        by_depth = self.iterations(fen, limit, moves, lines, among)
        return by_depth[max(by_depth)]

    def iterations(
        self, fen: str, limit: Limit, moves: Sequence[str] = (), lines: int = 1, among: Sequence[str] = ()
    ) -> dict[int, list[EngineLine]]:
        """Search as `analyse` does, and return the lines of every depth on the way."""
        by_depth: dict[int, list[EngineLine]] = {}
        ranked: list[EngineLine] = []
        for line in self._search(fen, limit, moves, lines, among):
            if found := _INFO.match(line):
                depth, rank, kind, score, pv = found.groups()
                if rank == "1":  # a report starts, and replaces any earlier one of its depth
                    ranked = by_depth[int(depth)] = []
                value = int(score) if kind == "cp" else (MATE if int(score) > 0 else -MATE) - int(score)
                ranked.append(EngineLine(pv.split(), value))
        if not by_depth:
            raise EngineError(f"{self._program} gave no ranked moves. Is it Stockfish?")
        return by_depth

    def play(self, fen: str, limit: Limit, moves: Sequence[str] = ()) -> str:
        """Return the move that the engine plays. A weakened engine does not always play its best line."""
        return self._search(fen, limit, moves, 1, ())[-1].split()[1]

    def kill(self) -> None:
        """End the process at once. Unlike `close`, this is safe while another thread waits for an answer."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> str:
        """Start the process, and return the engine's name."""
        # In a process group of its own, or Ctrl-C would kill it while the bot finishes its games.
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [self._program], bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0
        )
        greeting = self._ask("uci", "uciok")
        options = "".join(f"setoption name {name} value {value}\n" for name, value in self._options.items())
        self._ask(f"{options}isready", "readyok")
        return next((line[8:].strip() for line in greeting if line.startswith("id name ")), self._program.name)

    def _search(self, fen: str, limit: Limit, moves: Sequence[str], lines: int, among: Sequence[str]) -> list[str]:
        position = " ".join([fen, "moves", *moves]) if moves else fen
        go = [f"depth {limit.depth}" if limit.depth else f"nodes {limit.nodes}"]
        if among:
            go += ["searchmoves", *among]
        return self._ask(
            f"setoption name MultiPV value {lines}\nposition fen {position}\ngo {' '.join(go)}", "bestmove"
        )

    def _ask(self, commands: str, until: str) -> list[str]:
        """Send the commands, and return the lines of output up to and including the one that starts with `until`."""
        if not self._process:
            self._start()
        assert self._process and self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # the read below reports it
            self._process.stdin.write(f"{commands}\n".encode())
        output, last, deadline = bytearray(b"\n"), f"\n{until}".encode(), time.monotonic() + self._timeout
        try:
            with selectors.PollSelector() as selector:
                selector.register(self._process.stdout, selectors.EVENT_READ)
                while not (output.endswith(b"\n") and last in output[-1000:]):
                    if time.monotonic() > deadline or not selector.select(deadline - time.monotonic()):
                        raise EngineError(f"{self._program} gave no answer in {self._timeout:g} s. Is it Stockfish?")
                    if not (chunk := self._process.stdout.read(65536)):
                        raise EngineError(f"{self._program} stopped without answering. Is it Stockfish?")
                    output += chunk
        except BaseException:  # what it says next would be taken for the answer to another question
            self.close()
            raise
        return output.decode(errors="replace").strip().splitlines()
