"""Several engines at once, behind a cache on disk, so that no position is searched twice and any run can resume."""

import queue
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from fairplay.engine import Engine, Search, Values

SCREEN = Search(depth=8, lines=4, rest_depth=2)
DEEP = Search(depth=10, lines=4, rest_depth=2)
ASSISTANT = Search(depth=10, lines=1, rest_depth=0)  # stands for an engine that a player consults; it never judges

CACHE_FILE = "engine-cache-1.sqlite"  # the number is the format's version
SAVED_TOGETHER = 200


class EnginePool:
    def __init__(self, program: Path, data_dir: Path, processes: int = 1) -> None:
        data_dir.mkdir(parents=True, exist_ok=True)
        self._cache = _open_cache(data_dir / CACHE_FILE)
        self._program = program
        self._threads = ThreadPoolExecutor(processes)
        self._idle: queue.SimpleQueue[Engine] = queue.SimpleQueue()
        first = Engine(program)
        self.engine_name = first.name
        self._idle.put(first)

    def values(self, positions: Sequence[str], search: Search) -> list[Values]:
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
        for start in range(0, len(missing), SAVED_TOGETHER):
            batch = missing[start : start + SAVED_TOGETHER]
            known.update(zip(batch, self._threads.map(lambda each: self._search(each, search), batch), strict=True))
            rows = [(label, each, " ".join(f"{move} {cp}" for move, cp in known[each].items())) for each in batch]
            with self._cache:
                self._cache.executemany("INSERT OR IGNORE INTO analysis VALUES (?, ?, ?)", rows)
        return [known[position] for position in positions]

    def close(self) -> None:
        with closing(self._cache):
            self._threads.shutdown(cancel_futures=True)
            while not self._idle.empty():
                self._idle.get().close()

    def _search(self, position: str, search: Search) -> Values:
        try:
            engine = self._idle.get_nowait()
        except queue.Empty:
            engine = Engine(self._program)
        try:
            values = engine.values(position, search)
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
        raise ValueError(f"The engine cache {path} cannot be used ({error}). It is safe to delete it.") from None
    return cache
