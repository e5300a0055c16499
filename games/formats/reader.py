"""The one reader: PGN and Lichess NDJSON, plain or compressed, in constant memory."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import chess

from games.formats.lichess_json import read_ndjson
from games.formats.limits import FILE_LIMITS, UPLOAD_LIMITS, Limits, RawGame, ReadError, Skipped
from games.formats.movetext import OPENING, move_label
from games.formats.pgn import TAG, read_pgn
from games.formats.text import lines_of
from games.game import Game

__all__ = [
    "FILE_LIMITS",
    "UPLOAD_LIMITS",
    "Limits",
    "RawGame",
    "ReadError",
    "Skipped",
    "check_moves",
    "read_games",
    "read_raw",
]

_JSON_LINE = re.compile(r'\s*+\{\s*+"\w++"\s*+:')
_OTHER_JSON = re.compile(r'\s*+(?:\[\s*+\{\s*+)?"\w++"\s*+:')


def read_games(source: Path | BinaryIO, limits: Limits = FILE_LIMITS) -> Iterator[Game | Skipped]:
    """One item for each game, in the file's order. Raises ReadError where the file itself is at fault."""
    return map(check_moves, read_raw(source, limits))


def read_raw(source: Path | BinaryIO, limits: Limits = FILE_LIMITS) -> Iterator[RawGame | Skipped]:
    """As `read_games`, without trying the moves on a board, which is most of the work."""
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as stream:
        for item in _from_first_game(lines_of(stream, limits), limits):
            if limits.max_games is not None and item.number > limits.max_games:
                raise ReadError(f"the file holds more than {limits.max_games:,} games, which is the limit")
            yield item


def check_moves(raw: RawGame | Skipped) -> Game | Skipped:
    if isinstance(raw, Skipped):
        return raw
    board = chess.Board()
    for ply, san in enumerate(raw.san):
        try:
            move = board.parse_san(san)
        except chess.AmbiguousMoveError:
            return Skipped(raw.number, f"ambiguous move {move_label(ply, san)}")
        except ValueError:
            move = chess.Move.null()
        if not move:
            return Skipped(raw.number, f"illegal move {move_label(ply, san)}")
        board.push(move)
    return raw.game.model_copy(update={"moves": tuple(move.uci() for move in board.move_stack)})


def _from_first_game(lines: Iterator[str], limits: Limits) -> Iterator[RawGame | Skipped]:
    """Passes over any text above the first game, whose first line tells the format."""
    size = 0
    for line in lines:
        size += len(line)
        if size > limits.max_game_chars:
            raise ReadError(f"no game starts in the first {limits.max_game_chars:,} characters, which is the limit")
        if _JSON_LINE.match(line):
            return read_ndjson(chain([line], lines), limits)
        if TAG.match(line) or OPENING.match(line):
            return read_pgn(chain([line], lines), limits)
        if _OTHER_JSON.match(line):
            raise ReadError("JSON must have one game on each line, as Lichess exports it; `jq -c` can rewrite it so")
    raise ReadError("no games found: expected PGN or Lichess NDJSON" if size else "the file is empty")
