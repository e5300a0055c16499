"""`python -m tests.games.formats.measure_reader FILE`: the reader's time and memory on a file, ten times it, and bombs.

Each case runs in a process of its own, and its time is CPU time.
"""

import bz2
import gzip
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import chess.pgn

from games.formats.containers import zstd
from games.formats.reader import FILE_LIMITS, UPLOAD_LIMITS, ReadError, Skipped, read_games, read_raw

GAME = b'[Event "?"]\n\n1. e4 e5 1-0\n\n'


def python_chess(path, _limits):
    with path.open(encoding="utf-8", errors="replace") as text:
        yield from iter(lambda: chess.pgn.read_game(text), None)


def measure(read, path, limits):
    started, games, said = time.process_time(), 0, ""
    try:
        for item in read(path, limits):
            games += not isinstance(item, Skipped)
            said = item.reason if isinstance(item, Skipped) else said
    except ReadError as error:
        said = str(error)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{games:7,} games {time.process_time() - started:7.3f} s {megabytes:5.0f} MB  {said[:60]}"


def write(path, piece, times):
    with path.open("wb") as file:
        for _ in range(times):
            file.write(piece)
    return path


def cases(sample, folder):
    text = sample.read_bytes() + b"\n"
    usual, tenfold = write(folder / "usual", text, 20), write(folder / "tenfold", text, 200)
    if sample.suffix == ".pgn":
        yield "python-chess, 20 copies", python_chess, usual, None
    for read in (read_games, read_raw):
        yield f"{read.__name__}, 20 copies", read, usual, FILE_LIMITS
        yield f"{read.__name__}, 200 copies", read, tenfold, FILE_LIMITS
    yield "30 MB upload", read_games, write(folder / "upload", GAME * 1000, 1100), UPLOAD_LIMITS
    for name, pack in (("gzip", gzip.compress), ("bzip2", bz2.compress), ("zstd", zstd.compress)):
        yield f"4 GB {name} bomb", read_games, write(folder / name, pack(GAME * 74_000), 2000), FILE_LIMITS
    deep = write(folder / "deep", b"1. e4 " + b"(1. d4 " * 100_000 + b")" * 100_000 + b" *", 1)
    yield "100,000 nested variations", read_games, deep, FILE_LIMITS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for label, *case in cases(Path(sys.argv[1]), Path(scratch)):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(f"{label:28}", process.submit(measure, *case).result(), flush=True)
