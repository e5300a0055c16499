"""Runs `plyprint moves`, which prints a file's games ply by ply, in constant memory."""

import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import chess
from pydantic_core import to_json
from rich.progress import Progress

from games.engine.engines import Engines
from games.engine.stockfish import NoStockfish, find_stockfish
from games.errors import UserError
from games.formats.movetext import move_label
from games.formats.reader import Skipped, read_games
from games.game import Game, Player
from insight.review.comments import MARKS
from insight.review.summary import summarise
from insight.schema.game import ReviewedPly
from plyprint.cli import terminal

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

BATCH_PLIES = 2048
LIKELIEST = 3

Probs = dict[str, float]
Batch = list[tuple[int, Game]]  # each with its index in the file


class AnalysedGame(NamedTuple):
    number: int  # its index in the file
    game: Game
    probs: list[Probs]
    reviewed: list[ReviewedPly]  # empty without an engine


def print_moves(path: Path, as_json: bool, use_engine: bool) -> None:
    """Print the probability and the quality of every move of the file's games. Raises UserError if none can be used."""
    lines = _json_lines if as_json else _table_lines
    with (
        terminal.open_seekable(path) as file,
        terminal.progress_bar() as progress,
        terminal.reading(progress, file, "Weighing the moves") as stream,
        closing(Engines()) as engines,
    ):
        batches = _batches(read_games(stream), progress)
        first = next(batches, None)  # before the models load, so that a bad file is refused at once
        if first is None:
            raise UserError(f"no game in {path} could be used")
        predictor = terminal.load_predictor(progress)
        try:
            if use_engine:
                find_stockfish()
        except NoStockfish as error:
            terminal.remark(progress, f"Giving the odds alone, without saying which moves were good. {error}")
            use_engine = False
        for batch in chain([first], batches):
            if use_engine:
                games = _reviewed(engines, predictor, batch, progress)
            else:
                probs = predictor.game_probs([game for _, game in batch])
                games = (AnalysedGame(index, game, each, []) for (index, game), each in zip(batch, probs, strict=True))
            for analysed in games:
                if sys.stdout.isatty():
                    progress.stop()  # or the bar would be drawn among the lines
                sys.stdout.writelines(f"{line}\n" for line in lines(analysed))


def _reviewed(engines: Engines, predictor: "Predictor", batch: Batch, progress: Progress) -> Iterator[AnalysedGame]:
    from insight.review.judge import RUN, review_plies

    runs = engines.map(
        review_plies,
        (
            (predictor, game, range(len(game.moves))[first : first + RUN])
            for _, game in batch
            for first in range(0, len(game.moves), RUN)
        ),
    )
    for index, game in batch:
        sys.stdout.flush()
        progress.start()
        task = progress.add_task(f"Game {index + 1}: asking Stockfish", total=len(game.moves))
        plies: list[ReviewedPly] = []
        while len(plies) < len(game.moves):
            plies += next(runs)
            progress.update(task, completed=len(plies))
        progress.remove_task(task)
        yield AnalysedGame(index, game, [ply.odds for ply in plies], plies)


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


def _json_lines(analysed: AnalysedGame) -> Iterator[str]:
    index, game, probs, reviewed = analysed
    for ply, played in enumerate(game.moves):
        quality = {}
        if reviewed and (move := reviewed[ply].played):
            quality = {"best": reviewed[ply].best, **move.model_dump(exclude={"uci", "comment"})}
        yield to_json({"game": index, "ply": ply, "played": played, "odds": probs[ply], **quality}).decode()


def _table_lines(analysed: AnalysedGame) -> Iterator[str]:
    index, game, probs, reviewed = analysed
    yield terminal.printable(f"Game {index + 1}: {_named(game.white)} v {_named(game.black)}, {game.result}")
    yield f"  {'Played':<15}{'Odds':>6}  {'Rank':>4}   Likeliest"
    board = chess.Board()
    for ply, (played, ply_probs) in enumerate(zip(game.moves, probs, strict=True)):
        ranked = sorted(ply_probs, key=ply_probs.__getitem__, reverse=True)
        likeliest = ", ".join(f"{board.san(chess.Move.from_uci(m))} {ply_probs[m]:.0%}" for m in ranked[:LIKELIEST])
        quality = reviewed[ply].played if reviewed else None
        mark = MARKS.get(quality.label, "") if quality else ""
        label = move_label(ply, board.san_and_push(chess.Move.from_uci(played)) + mark)
        yield f"  {label:<15}{ply_probs[played]:>6.1%}  {ranked.index(played) + 1:>4}   {likeliest}"
        if quality and quality.comment:
            yield from textwrap.wrap(quality.comment, 100, initial_indent=6 * " ", subsequent_indent=6 * " ")
    summary = summarise(game, reviewed)
    for colour, side in (("White", summary.white), ("Black", summary.black)):
        if side:
            yield (
                f"  {colour}'s accuracy is {side.accuracy:.0f}%. "
                f"Players rated {side.rating} average {side.expected_accuracy:.0f}% in the same positions."
            )
    yield ""


def _named(player: Player) -> str:
    return f"{player.name} ({player.rating})" if player.rating else player.name
