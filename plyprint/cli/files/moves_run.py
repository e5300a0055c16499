"""Runs `plyprint moves`, which prints a file's games ply by ply, in constant memory."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import chess
from pydantic_core import to_json
from rich.progress import Progress

from games.errors import UserError
from games.formats.movetext import move_label
from games.formats.reader import Skipped, read_games
from games.game import Game, Player
from games.stockfish import NoStockfish, Stockfish, find_stockfish
from insight.review.labels import MoveQuality, label_from_the_end
from insight.schema.game import RATINGS
from plyprint.cli import terminal

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

BATCH_PLIES = 2048
LIKELIEST = 3
ENGINE_SECONDS = 120
MARKS = {"brilliant": "!!", "inaccuracy": "?!", "mistake": "?", "blunder": "??"}

Probs = dict[str, float]
Batch = list[tuple[int, Game]]  # each with its index in the file


class AnalysedGame(NamedTuple):
    number: int  # its index in the file
    game: Game
    probs: list[Probs]
    qualities: list[MoveQuality] | None  # None without an engine


def print_moves(path: Path, as_json: bool, use_engine: bool) -> None:
    """Print the probability and the quality of every move of the file's games. Raises UserError if none can be used."""
    lines = _json_lines if as_json else _table_lines
    with (
        terminal.open_seekable(path) as file,
        terminal.progress_bar() as progress,
        terminal.reading(progress, file, "Weighing the moves") as stream,
        ExitStack() as stack,
    ):
        batches = _batches(read_games(stream), progress)
        first = next(batches, None)  # before the models load, so that a bad file is refused at once
        if first is None:
            raise UserError(f"no game in {path} could be used")
        predictor, engine = terminal.load_predictor(progress), None
        try:
            engine = stack.enter_context(closing(Stockfish(find_stockfish(), ENGINE_SECONDS))) if use_engine else None
        except NoStockfish as error:
            terminal.remark(progress, f"Giving the odds alone, without saying which moves were good. {error}")
        for batch in chain([first], batches):
            for (index, game), probs in zip(batch, predictor.game_probs([game for _, game in batch]), strict=True):
                qualities = _qualities(engine, predictor, game, f"Game {index + 1}", progress) if engine else None
                if sys.stdout.isatty():
                    progress.stop()  # or the bar would be drawn among the lines
                sys.stdout.writelines(f"{line}\n" for line in lines(AnalysedGame(index, game, probs, qualities)))


def _qualities(
    engine: Stockfish, predictor: "Predictor", game: Game, title: str, progress: Progress
) -> list[MoveQuality]:
    from insight.live.overlay import describe
    from insight.live.step import analyse

    sys.stdout.flush()
    progress.start()
    found = label_from_the_end(engine, game.moves, describe(game, analyse(predictor, [game])[0]))
    task = progress.add_task(f"{title}: asking Stockfish", total=len(game.moves))
    qualities = list(progress.track(found, len(game.moves), task_id=task))
    progress.remove_task(task)
    return qualities[::-1]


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
    index, game, probs, qualities = analysed
    for ply, played in enumerate(game.moves):
        quality = qualities[ply]._asdict() if qualities else {}
        yield to_json({"game": index, "ply": ply, "played": played, "odds": probs[ply], **quality}).decode()


def _table_lines(analysed: AnalysedGame) -> Iterator[str]:
    index, game, probs, qualities = analysed
    yield terminal.printable(f"Game {index + 1}: {_named(game.white)} v {_named(game.black)}, {game.result}")
    yield f"  {'Played':<15}{'Odds':>6}  {'Rank':>4}   Likeliest"
    board = chess.Board()
    for ply, (played, ply_probs) in enumerate(zip(game.moves, probs, strict=True)):
        ranked = sorted(ply_probs, key=ply_probs.__getitem__, reverse=True)
        likeliest = ", ".join(f"{board.san(chess.Move.from_uci(m))} {ply_probs[m]:.0%}" for m in ranked[:LIKELIEST])
        mark, comment = (
            (MARKS.get(qualities[ply].label, ""), _comment(board, qualities[ply])) if qualities else ("", "")
        )
        label = move_label(ply, board.san_and_push(chess.Move.from_uci(played)) + mark)
        yield f"  {label:<15}{ply_probs[played]:>6.1%}  {ranked.index(played) + 1:>4}   {likeliest}"
        if comment:
            yield f"      {comment}"
    yield ""


def _comment(board: chess.Board, quality: MoveQuality) -> str:
    """Return a sentence or two on an error or a brilliancy in this position, and "" on any other move."""
    if quality.label == "brilliant":
        return "Brilliant: hard to see, and clearly better than the natural moves."
    if quality.label not in MARKS:
        return ""
    best = board.san(chess.Move.from_uci(quality.best))
    text = f"{quality.label.capitalize()}: {quality.loss:.0%} of the winning chances; {best} was best."
    if quality.error == "natural":
        above = quality.found_from and quality.found_from > RATINGS[0]
        return f"{text} A natural error" + (f", which most avoid from {quality.found_from} up." if above else ".")
    if quality.error == "findable":
        return f"{text} Most players find something better."
    return text


def _named(player: Player) -> str:
    return f"{player.name} ({player.rating})" if player.rating else player.name
