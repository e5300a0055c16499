import bz2
import gzip
import io
import itertools
import subprocess
import sys
import tracemalloc

import pytest

from games.formats.containers import zstd
from games.formats.reader import UPLOAD_LIMITS, Limits, ReadError, read_raw
from games.scheduling import Scheduler, TooSlow
from tests.games.formats.test_reader import GAME, TAGS, read, zipped

PACK = {"gz": gzip.compress, "bz2": bz2.compress, "zst": zstd.compress}
CAPPED = """
import resource, sys
from pathlib import Path
from games.formats import reader
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
for name in sys.argv[1:]:
    for limits in (reader.FILE_LIMITS, reader.UPLOAD_LIMITS):
        try:
            print("read", next(reader.read_games(Path(name), limits)))
        except reader.ReadError as error:
            print(error)
"""


def test_bombs_are_refused_before_any_game_under_a_memory_cap(tmp_path):
    fillings = {"gz": b" " * 2_000_000, "bz2": b"\n" * 2_000_000, "zst": GAME.encode() * 15_000}
    for suffix, filling in fillings.items():
        (tmp_path / suffix).write_bytes(PACK[suffix](filling) * 2000)  # four gigabytes
    command = [sys.executable, "-c", CAPPED, *(tmp_path / suffix for suffix in fillings)]
    said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout.splitlines()
    assert all("more than 200 times its size" in line for line in said)
    assert len(said) == 6


def test_a_zip_past_the_limits_is_refused_before_its_first_game():
    bomb = zipped({"a.pgn": GAME, "b.pgn": bytes(33_000_000)})
    for limits, message in ((Limits(), "200 times"), (UPLOAD_LIMITS, "20 MB"), (Limits(max_members=1), "1 files")):
        with pytest.raises(ReadError, match=message):
            next(read_raw(io.BytesIO(bomb), limits))


@pytest.mark.parametrize("start", ["", TAGS + "1. e4 {", GAME, '{"id": "', '{"games": [{"pgn": "'])
@pytest.mark.parametrize("filling", ["x", "x\n"])
def test_text_without_end_is_refused(start, filling):
    if start.startswith("{") and filling == "x\n":
        filling = "\n"
    with pytest.raises(ReadError, match="5,000 characters"):
        read(start + filling * 6000, limits=Limits(max_game_chars=5000))


def test_the_limit_of_a_game_is_not_one_of_the_file():
    for game in (GAME, "1. e4 e5 1-0\n"):
        assert len(read(game * 200, limits=Limits(max_game_chars=500))) == 200


def test_too_many_games():
    limits = Limits(max_games=3)
    assert len(read(GAME * 3, limits=limits)) == 3
    with pytest.raises(ReadError, match="more than 3 games"):
        read(GAME * 4, limits=limits)


def test_an_oversized_upload_is_refused_before_its_first_game():
    with pytest.raises(ReadError, match="more than 20 MB"):
        next(read_raw(io.BytesIO(GAME.encode() * 150_000), UPLOAD_LIMITS))


def test_a_tiny_upload_cannot_unpack_to_a_lot_of_work():
    bomb = zstd.compress(f"{TAGS}1. e4 {'()' * 245_000} 1-0\n\n".encode() * 40)
    with pytest.raises(ReadError, match="200 times its size"):
        next(read_raw(io.BytesIO(bomb), UPLOAD_LIMITS))


@pytest.mark.parametrize("filling", ["()", "$1 ", "\n", "{é}", "<br>"])
async def test_the_reader_can_be_stopped_inside_one_game(filling):
    looks = itertools.count()
    scheduler = Scheduler(max_seconds=1000, clock=lambda: next(looks))
    with pytest.raises(TooSlow):
        await scheduler.run(read, f"{TAGS}1. e4 {filling * 2000} 1-0\n")


def test_a_result_is_found_behind_a_comment_full_of_braces():
    (game,) = read(f'[Result "0-0"]\n\n1. e4 e5 0-0 ; {"{" * 1_900_000}\n')
    assert (game.result, game.moves) == ("0-0", ("e2e4", "e7e5"))


def test_deep_variations():
    def nested(depth):
        return read(f"{TAGS}1. e4 {'(1. d4 ' * depth}{')' * depth} e5 1-0\n{GAME}")

    assert nested(100)[0].moves == ("e2e4", "e7e5")
    skipped, following = nested(50_000)
    assert "more than 100 deep" in skipped.reason
    assert following.moves


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.pgn": data})])
def test_memory_does_not_grow_with_the_file(pack):
    def peak(games):
        source = io.BytesIO(pack(GAME.replace("Club", "Club" * 200).encode() * games))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_raw(source)) == games
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < 1.5 * peak(300)
