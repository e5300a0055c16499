"""Gets Stockfish's value of every legal move, reproducibly.

Several engines work at once behind a cache on disk, so no position is searched twice and any run can resume.
"""

import queue
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from chess.engine import Limit
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from games.errors import UserError
from games.stockfish import MATE, EngineError, Stockfish

DECIDED = 300  # centipawns; beyond this a position is left out
PLAINLY_DECIDED = 400  # at the shallow search, which then saves the deep one
ALL_MOVES = 256
TIMEOUT_SECONDS = 300  # a review at the lowest priority may wait long for a busy machine
CACHE_FILE = "engine-cache-1.sqlite"  # the number is the format's version
CACHE_BATCH = 200

Values = dict[str, int]  # centipawns for the mover by UCI move, best first


class Search(NamedTuple):
    """The best `lines` moves are searched to `depth`, and all the others to `rest_depth` (0: not at all)."""

    depth: int
    lines: int
    rest_depth: int
    cutoff: int = PLAINLY_DECIDED  # in the engine's own centipawns

    def __str__(self) -> str:
        cutoff = "" if self.cutoff == PLAINLY_DECIDED else f", cut-off {self.cutoff}"
        return f"depth {self.depth}, MultiPV {self.lines}, other moves depth {self.rest_depth}{cutoff}"


SCREEN = Search(depth=8, lines=4, rest_depth=2)
DEEP = Search(depth=10, lines=4, rest_depth=2)
ASSISTANT = Search(depth=10, lines=1, rest_depth=0)  # stands for an engine that a player consults; it never judges


@retry(retry=retry_if_exception_type(EngineError), stop=stop_after_attempt(2), reraise=True)
def move_values(engine: Stockfish, position: str, search: Search) -> Values:
    """Value the moves of a position (an EPD). The result depends on nothing else, even if the engine has to restart."""

    def values(depth: int, lines: int) -> Values:
        found = engine.analyse(f"{position} 0 1", Limit(depth=depth), lines=lines)
        pairs = ((pv[0], value if abs(value) < MATE - 300 else MATE if value > 0 else -MATE) for pv, value in found)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))  # all mates count alike

    engine.new_game()
    shallow = values(search.rest_depth, ALL_MOVES) if search.rest_depth else {}
    if shallow and abs(max(shallow.values())) > search.cutoff:
        return shallow
    deep = values(search.depth, search.lines)
    ceiling = min(deep.values()) - 1  # the deeper search found all the others to be worse
    return deep | {move: min(value, ceiling) for move, value in shallow.items() if move not in deep}


class EnginePool:
    """Runs up to `processes` engines, and caches their results in `data_dir`."""

    def __init__(self, program: Path, data_dir: Path, processes: int = 1) -> None:
        data_dir.mkdir(parents=True, exist_ok=True)
        self._cache = _open_cache(data_dir / CACHE_FILE)
        self._program, self._data_dir = program, data_dir
        self._threads = ThreadPoolExecutor(processes)
        self._idle: queue.SimpleQueue[Stockfish] = queue.SimpleQueue()
        first = self._start()
        self.engine_name = first.name
        self._idle.put(first)

    def values(self, positions: Sequence[str], search: Search) -> list[Values]:
        """Return the values of each position's moves, searching only those that the cache lacks."""
        label = f"{self.engine_name}; {search}"
        known: dict[str, Values] = {}
        missing = []
        for position in dict.fromkeys(positions):
            query = "SELECT moves FROM analysis WHERE search = ? AND position = ?"
            if row := self._cache.execute(query, (label, position)).fetchone():
                words = row[0].split()
                known[position] = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            else:
                missing.append(position)
        for start in range(0, len(missing), CACHE_BATCH):
            batch = missing[start : start + CACHE_BATCH]
            known.update(zip(batch, self._threads.map(lambda each: self._search(each, search), batch), strict=True))
            rows = [(label, each, " ".join(f"{move} {cp}" for move, cp in known[each].items())) for each in batch]
            try:
                with self._cache:
                    self._cache.executemany("INSERT OR IGNORE INTO analysis VALUES (?, ?, ?)", rows)
            except sqlite3.OperationalError as error:
                raise UserError(f"The engine cache in {self._data_dir} cannot be written: {error}.") from None
        return [known[position] for position in positions]

    def close(self) -> None:
        with closing(self._cache):
            self._threads.shutdown(cancel_futures=True)
            while not self._idle.empty():
                self._idle.get().close()

    def _start(self) -> Stockfish:
        return Stockfish(self._program, TIMEOUT_SECONDS, {"Threads": 1, "Hash": 1})

    def _search(self, position: str, search: Search) -> Values:
        try:
            engine = self._idle.get_nowait()
        except queue.Empty:
            engine = self._start()
        try:
            values = move_values(engine, position, search)
        except BaseException:
            engine.close()
            raise
        self._idle.put(engine)
        return values


def _open_cache(path: Path) -> sqlite3.Connection:
    try:
        cache = sqlite3.connect(path, timeout=120)
        cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS analysis"
            "(search TEXT, position TEXT, moves TEXT, PRIMARY KEY (search, position)) WITHOUT ROWID"
        )
    except sqlite3.DatabaseError as error:
        raise UserError(f"The engine cache {path} cannot be used ({error}). It is safe to delete it.") from None
    return cache
