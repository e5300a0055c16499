"""The one reader of game files. It streams, so its memory does not grow with the file."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import chess

from games.formats.containers import unpack
from games.formats.json_games import read_json, read_ndjson
from games.formats.limits import FILE_LIMITS, UPLOAD_LIMITS, Limits, RawGame, ReadError, Skipped
from games.formats.movetext import OPENING, move_label
from games.formats.pgn import TAG, read_pgn, without_markup
from games.formats.text import text_lines
from games.game import ONLINE, Game
from games.scheduling import with_checkpoints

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

_NO_GAMES = "no games found: expected PGN, or JSON from Lichess or chess.com"
_JSON_DOCUMENT = re.compile(r'\s*+(?:\{\s*+"games"\s*+:|\[\s*+\{\s*+(?:"|$)|[\[{]\s*+$)')
_JSON_LINE = re.compile(r'\s*+\{\s*+"\w++"\s*+:')
_CENTRE_KING_MOVES = ("Kd4", "Ke4", "Kd5", "Ke5")
_MAX_STRAY_PLIES, _MIN_SOUND_PLIES = 3, 10


class _NoGames(ReadError):
    """The text holds no games, which is no fault in a zip archive's other files."""


def read_games(source: Path | BinaryIO, limits: Limits = FILE_LIMITS) -> Iterator[Game | Skipped]:
    """Yield one item for each game, in the file's order. Raises ReadError where the file itself is at fault."""
    return map(check_moves, read_raw(source, limits))


def read_raw(source: Path | BinaryIO, limits: Limits = FILE_LIMITS) -> Iterator[RawGame | Skipped]:
    """Do as `read_games` does, but without trying the moves on a board, which is most of the work."""
    count, fault = 0, _NoGames(_NO_GAMES)
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as stream:
        for blocks in unpack(stream, limits):
            try:
                items = _from_first_game(text_lines(blocks, limits), limits, count + 1)
            except _NoGames as error:
                fault = error
                continue
            for item in with_checkpoints(items):
                count = item.number
                if limits.max_games is not None and count > limits.max_games:
                    raise ReadError(f"the file holds more than {limits.max_games:,} games, which is the limit")
                yield item
    if not count:
        raise fault


def check_moves(raw: RawGame | Skipped) -> Game | Skipped:
    """Play the moves on a board, and return the game with them or the reason why it cannot be used."""
    if isinstance(raw, Skipped):
        return raw
    game, board = raw.game, chess.Board()
    for ply, san in enumerate(with_checkpoints(raw.san)):
        try:
            move = board.parse_san(san)
        except chess.AmbiguousMoveError:
            return Skipped(raw.number, f"ambiguous move {move_label(ply, san)}")
        except ValueError:
            move = chess.Move.null()
        if not move:
            if not _are_stray_king_moves(raw.san, ply):
                return Skipped(raw.number, f"illegal move {move_label(ply, san)}")
            game = _without_stray_moves(game, raw.san, board)
            break
        board.push(move)
    # A running online game with a mate typed after it must not pass for a finished one.
    may_run = not game.finished and (game.site in ONLINE or "/game/" in game.url)
    if game.result == "*" and not may_run and board.is_checkmate():
        game = game.model_copy(update={"finished": True, "result": "0-1" if board.turn == chess.WHITE else "1-0"})
    return game.model_copy(update={"moves": tuple(move.uci() for move in board.move_stack)})


def _are_stray_king_moves(san: list[str], ply: int) -> bool:
    """Return whether only king moves remain. A DGT board records the kings being put in the centre after a game."""
    tail = san[ply:]
    return ply >= _MIN_SOUND_PLIES and len(tail) <= _MAX_STRAY_PLIES and all(move[0] == "K" for move in tail)


def _without_stray_moves(game: Game, san: list[str], board: chess.Board) -> Game:
    """Return the game without the times of its stray moves, and take back the first king if its move was legal."""
    if board.ply() == len(san) - 1 and san[-1] in _CENTRE_KING_MOVES and san[-2] in _CENTRE_KING_MOVES:
        board.pop()
    plies = board.ply()
    note = f"the stray king move {move_label(plies, san[plies])} at its end was left out"
    kept = {"clocks": game.clocks[:plies], "think_times": game.think_times[:plies]}
    return game.model_copy(update={**kept, "notes": (*game.notes, note)})


def _from_first_game(lines: Iterator[str], limits: Limits, first: int) -> Iterator[RawGame | Skipped]:
    """Pass over any text above the first game, whose first line tells the format."""
    size = 0
    for line in lines:
        rest = chain([line], lines)
        if _JSON_DOCUMENT.match(line):
            return read_json(rest, limits, first)
        size += len(line)
        if "\0" in line:
            raise _NoGames(
                "this is not a text file: export a database as PGN, unpack a .7z or .rar,"
                " or save the text again as UTF-8"
            )
        if size > limits.max_game_chars:
            raise _NoGames(f"no game starts in the first {limits.max_game_chars:,} characters, which is the limit")
        if _JSON_LINE.match(line):
            return read_ndjson(rest, limits, first)
        parts = without_markup(line)
        for at, part in enumerate(with_checkpoints(parts)):
            if TAG.match(part) or OPENING.match(part):
                return read_pgn(chain(parts[at:], lines) if at else rest, limits, first)
    raise _NoGames(_NO_GAMES if size else "the file is empty")
