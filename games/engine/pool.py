"""Several engines that work at once behind a cache on disk, so no position is searched twice and any run can resume."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from games.engine.engines import Engines
from games.engine.move_values import DEPTHS, TIMEOUT_SECONDS, MoveValues, ValueEngine
from games.engine.stockfish import EngineError, EngineLine
from games.errors import UserError

CACHE_FILE = "engine-cache-2.sqlite"  # the number is the format's version
PV_PLIES = 12


class Search(NamedTuple):
    depth: int
    lines: int

    def __str__(self) -> str:
        return f"depth {self.depth}, MultiPV {self.lines}"


class EnginePool:
    """Runs up to `processes` engines for one calling thread, and caches their results in `data_dir`.

    Positions are EPDs. A result depends on nothing but the position and the engine's version. An engine that dies, or
    is silent for `timeout` seconds, is replaced once; a second failure raises EngineError.

    `on_progress` is told of the search (None for `values`), the positions done and their number, after each batch. It
    is called in the calling thread, and may use the pool itself.
    """

    def __init__(self, program: Path, data_dir: Path, processes: int = 1, timeout: float = TIMEOUT_SECONDS) -> None:
        self._path, self._processes = data_dir / CACHE_FILE, processes
        self._cache = _open_cache(self._path)
        self._engines = Engines(timeout, program)
        self._threads = ThreadPoolExecutor(processes)
        self.on_progress: Callable[[Search | None, int, int], None] = lambda *_: None
        self.engine_name = self._engines.run(lambda engine: engine.name)

    def values(self, positions: Sequence[str]) -> list[MoveValues]:
        """Return each position's `ValueEngine.move_values`."""
        return self._cached(None, positions, ValueEngine.move_values)

    def lines(self, positions: Sequence[str], search: Search) -> list[list[EngineLine]]:
        """Return each position's best lines, best first, in standard centipawns."""

        def best(engine: ValueEngine, position: str) -> list[tuple[str, int]]:
            return [(" ".join(pv[:PV_PLIES]), value) for pv, value in engine.best_lines(position, *search)]

        found = self._cached(search, positions, best)
        return [[EngineLine(pv.split(), value) for pv, value in each] for each in found]

    def close(self) -> None:
        with closing(self._cache):
            self._threads.shutdown(cancel_futures=True)
            self._engines.close()

    def _cached(
        self, search: Search | None, positions: Sequence[str], run: Callable[[ValueEngine, str], Any]
    ) -> list[Any]:
        """Search the positions that the cache lacks, in batches of a third of a second, or a second of deep search."""
        label, step = f"{self.engine_name}; {search or DEPTHS}", (2 if search else 40) * self._processes
        query = "SELECT result FROM analysis WHERE search = ? AND position = ?"
        try:
            rows = {each: self._cache.execute(query, (label, each)).fetchone() for each in positions}
            known = {position: row[0] for position, row in rows.items() if row}
            missing = [position for position in rows if position not in known]
            for start in range(0, len(missing), step):
                chosen = missing[start : start + step]
                known.update(zip(chosen, self._threads.map(self._run, [run] * step, chosen), strict=True))
                with self._cache:
                    insert = "INSERT OR IGNORE INTO analysis VALUES (?, ?, ?)"
                    self._cache.executemany(insert, [(label, each, known[each]) for each in chosen])
                self.on_progress(search, len(known), len(rows))
        except sqlite3.DatabaseError as error:
            raise _cache_error(self._path, error) from None
        return [json.loads(known[position]) for position in positions]

    @retry(retry=retry_if_exception_type(EngineError), stop=stop_after_attempt(2), reraise=True)
    def _run(self, run: Callable[[ValueEngine, str], Any], position: str) -> str:
        # An engine that failed starts again when it is next asked.
        return json.dumps(self._engines.run(run, position), separators=(",", ":"))


def _open_cache(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        cache = sqlite3.connect(path, timeout=120, check_same_thread=False)
        cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS analysis"
            "(search TEXT, position TEXT, result TEXT, PRIMARY KEY (search, position))"
        )
    except (sqlite3.DatabaseError, OSError) as error:
        raise _cache_error(path, error) from None
    return cache


def _cache_error(path: Path, error: Exception) -> UserError:
    return UserError(f"The engine cache {path} cannot be used ({error}). It is safe to delete it.")
