"""For a longer run: FUZZ_ROUNDS=5000 pytest tests/games/formats/test_reader_fuzz.py"""

import json
import os
import random
from contextlib import suppress

import chess
import chess.pgn
from hypothesis import given, settings
from hypothesis import strategies as st

from games.formats.reader import ReadError, Skipped
from games.game import Game
from tests.games.formats.test_reader import EXPORT, GAME, SAVED, read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
TIMED = (
    '[Site "https://lichess.org/Ab3dEf7h"]\n[TimeControl "60+0"]\n[WhiteElo "1500"]\n[UTCDate "2020.01.02"]\n\n'
    "1. e4 {[%clk 0:01:00]} (1. d4) e5 *\n"
)
SEEDS = [(GAME + TIMED).encode(), (json.dumps(EXPORT) + "\n").encode() * 2]
SEEDS += [SAVED[kind](GAME * 2) for kind in ("gzip", "bzip2", "zstd", "zip", "utf-16")]
OVER_THE_BOARD = '[TimeControl "2/90+30:30"]\n\n1. e4 {[%clk 1:30]} e5 {[%emt 0:00:05]} 2. d4 {[%clk 2:00:09]} -- 0-0\n'
SEEDS += [OVER_THE_BOARD.encode(), json.dumps({"games": [{"pgn": TIMED}] * 2}).encode()]
PIECES = [
    *'{}()[]";%$\\\n\r\0.-*',
    '[Event "',
    '"]',
    "1-0",
    "O-O",
    "e8=K",
    "9" * 5000,
    "²",
    "٣",
    "½",
    "\ufeff",
    "1e999",
]
edits = st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["white", "user", "name", "rating", "initial", "increment"]), inner)
    ),
    max_leaves=6,
)


def assert_sound(data):
    """Whatever the bytes: legal games that survive the queue, numbered reasons, or one refusal."""
    with suppress(ReadError):
        for number, item in enumerate(read(data), 1):
            if isinstance(item, Skipped):
                assert item.number == number and item.reason.isprintable() and len(item.reason) < 300
                continue
            board = chess.Board()
            assert all(board.push_uci(move) for move in item.moves)
            assert len(item.clocks) in (0, len(item.moves))
            assert Game.model_validate_json(item.model_dump_json()) == item


@settings(max_examples=ROUNDS * 2)
@given(st.sampled_from(SEEDS), st.lists(edits, max_size=5))
def test_damaged_files(data, edits):
    for where, removed, added in edits:
        at = int(where * len(data))
        data = data[:at] + added + data[at + removed :]
    assert_sound(data)


@settings(max_examples=ROUNDS)
@given(st.lists(st.sampled_from([*"0/:+ 'hd-", "1", "40", "90", "9999999", "min", "sec", " moves "]), max_size=9))
def test_any_time_control(parts):
    for moves in ("1. e4 {[%emt 0:00:09]} e5 1-0", "1. e4 {[%clk 1:30]} e5 2. d4 {[%clk 2:00:00]} 1-0"):
        assert_sound(f'[TimeControl "{"".join(parts)}"]\n\n{moves}\n')


@settings(max_examples=ROUNDS)
@given(st.dictionaries(st.sampled_from([*EXPORT, "initialFen", "arenaTour"]), json_values, max_size=2))
def test_any_json(changes):
    assert_sound(json.dumps(EXPORT | changes))


@settings(max_examples=ROUNDS // 5)
@given(st.integers(), st.text(max_size=30), st.integers(20, 200))
def test_what_python_chess_writes_is_read_back(seed, comment, columns):
    rng = random.Random(seed)
    node = written = chess.pgn.Game()
    board, clocks = chess.Board(), []
    while len(clocks) < 120 and (legal := list(board.legal_moves)):
        main, side = rng.choice(legal), rng.choice(legal)
        parent, node = node, node.add_variation(main, nags=[rng.randrange(1, 140)] * rng.randrange(2))
        if rng.random() < 0.1:
            parent.add_variation(side, comment=comment)
        clocks.append(rng.randrange(10_000))
        node.set_clock(clocks[-1])
        board.push(main)
    (game,) = read(written.accept(chess.pgn.StringExporter(columns=columns)))
    assert game.moves == tuple(move.uci() for move in board.move_stack)
    assert game.clocks == tuple(clocks)
