"""Runs `plyprint moves`, which prints a file's games ply by ply, in constant memory."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import chess
from pydantic_core import to_json
from rich.progress import Progress

from games.errors import UserError
from games.formats.movetext import move_label
from games.formats.reader import Skipped, read_games
from games.game import Game, Player
from plyprint.cli import terminal

BATCH_PLIES = 2048
LIKELIEST = 3

Probs = dict[str, float]
Batch = list[tuple[int, Game]]  # each with its index in the file


def print_moves(path: Path, as_json: bool) -> None:
    """Print the probability of every move of the file's games. Raises UserError if none can be used."""
    lines = _json_lines if as_json else _table_lines
    with (
        terminal.open_seekable(path) as file,
        terminal.progress_bar() as progress,
        terminal.reading(progress, file, "Weighing the moves") as stream,
    ):
        batches = _batches(read_games(stream), progress)
        first = next(batches, None)  # before the models load, so that a bad file is refused at once
        if first is None:
            raise UserError(f"no game in {path} could be used")
        predictor = terminal.load_predictor(progress)
        for batch in chain([first], batches):
            probs = predictor.game_probs([game for _, game in batch])
            if sys.stdout.isatty():
                progress.stop()  # from here on the lines show the progress
            for (index, game), game_probs in zip(batch, probs, strict=True):
                sys.stdout.writelines(f"{line}\n" for line in lines(index, game, game_probs))


def _batches(items: Iterable[Game | Skipped], progress: Progress) -> Iterator[Batch]:
    """Yield the games in batches of about BATCH_PLIES, and remark on those that were left out or cut."""
    batch: Batch = []
    plies = 0
    for index, item in enumerate(items):
        if isinstance(item, Skipped):
            terminal.remark(progress, f"Left out {item}")
            continue
        for note in item.notes:
            terminal.remark(progress, f"Game {index + 1}: {note}.")
        batch.append((index, item))
        plies += len(item.moves) + 1
        if plies >= BATCH_PLIES:
            yield batch
            batch, plies = [], 0
    if batch:
        yield batch


def _json_lines(index: int, game: Game, probs: list[Probs]) -> Iterator[str]:
    for ply, (played, ply_probs) in enumerate(zip(game.moves, probs, strict=True)):
        yield to_json({"game": index, "ply": ply, "played": played, "odds": ply_probs}).decode()


def _table_lines(index: int, game: Game, probs: list[Probs]) -> Iterator[str]:
    yield terminal.printable(f"Game {index + 1}: {_named(game.white)} v {_named(game.black)}, {game.result}")
    yield f"  {'Played':<15}{'Odds':>6}  {'Rank':>4}   Likeliest"
    board = chess.Board()
    for ply, (played, ply_probs) in enumerate(zip(game.moves, probs, strict=True)):
        ranked = sorted(ply_probs, key=ply_probs.__getitem__, reverse=True)
        likeliest = ", ".join(f"{board.san(chess.Move.from_uci(m))} {ply_probs[m]:.0%}" for m in ranked[:LIKELIEST])
        label = move_label(ply, board.san_and_push(chess.Move.from_uci(played)))
        yield f"  {label:<15}{ply_probs[played]:>6.1%}  {ranked.index(played) + 1:>4}   {likeliest}"
    yield ""


def _named(player: Player) -> str:
    return f"{player.name} ({player.rating})" if player.rating else player.name
