"""Runs `plyprint review`: a whole review in this process."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError
from rich.progress import Progress

from fairplay.intake.event import EventOptions
from fairplay.intake.submission import Event, Round, fetch_event
from fairplay.report.examine import examine, screen
from fairplay.report.record import assemble, find_player, opened
from fairplay.report.schema import Report
from fairplay.report.wording import progress_of
from fairplay.settings import ReviewSettings
from fairplay.stats.field import field_check
from fairplay.stats.judge import open_judge
from games.engine.engines import usable_cores
from games.engine.stockfish import find_stockfish
from games.errors import UserError
from games.formats.reader import ReadError, Skipped, read_games
from games.game import Game
from games.lichess.client import EVENTS, Lichess, LichessSettings, LocalLimiter
from games.lichess.targets import parse_target
from plyprint.cli.terminal import load_predictor, open_seekable, printable, progress_bar, remark, step

_REPORT_START = re.compile(rb'\s*\{\s*"format"\s*:\s*\d+\s*,\s*"event"')


def run_review(
    sources: Sequence[str], history: Sequence[Path], options: EventOptions, player: str, engines: int | None
) -> Report:
    """Review the event. A `player` who is not in it is refused before the analysis starts."""
    find_stockfish()
    with progress_bar() as progress, remarks(progress):
        with step(progress, "Reading the games"):
            event = Event(options=options)
            for source in sources:
                event.add(_round(source))
            summary, cases = event.prepare(games_in(history))
        if player:
            find_player({case.name: len(case.games) for case in cases}, player)
        for note in summary.notes:  # now, so that a wrong assumption need not be waited for
            remark(progress, note)
        predictor = load_predictor(progress)
        with open_judge(predictor, ReviewSettings(), engines or usable_cores()) as judge:
            deep = progress.add_task("", visible=False)
            judge.engines.on_progress = lambda search, done, total: progress.update(
                deep,
                description=progress_of(search, done, total),
                completed=done,
                total=total,
                visible=bool(search) and done < total,
            )
            players = progress.track(cases, description=f"Screening {len(cases)} players")
            field = field_check([screen(case, judge, predictor) for case in players])
            players = progress.track(cases, description="Examining them against the field")
            return assemble(summary, [examine(case, judge, predictor, field) for case in players], field)


def saved_report(source: str) -> Report | None:
    """Return the report in this file, or None if it holds something else, such as games."""
    if not os.path.isfile(source):
        return None
    with open(source, "rb") as stream:
        if not _REPORT_START.match(start := stream.read(200)):
            return None
        try:
            return opened(start + stream.read())
        except ValidationError:
            raise UserError(f"{source} is not a whole report, or a later release of plyprint made it.") from None


def games_in(files: Sequence[Path]) -> Iterator[Game | Skipped]:
    """Yield the files' games. Raises UserError, naming the file, if one cannot be read."""
    for file in files:
        try:
            with open_seekable(file) as stream:
                yield from read_games(stream)
        except ReadError as error:
            raise UserError(f"{file}: {error}") from None


@contextmanager
def remarks(progress: Progress) -> Iterator[None]:
    """Show what the review logs, such as a recalibration that will take a while."""

    class Remark(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            remark(progress, record.getMessage())

    log, handler = logging.getLogger("fairplay"), Remark()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _round(source: str) -> Round:
    """Return the games of a file or an address. A bare word is never sent to Lichess: it may be a mistyped file."""
    if os.path.exists(source):
        name = printable(os.fsencode(Path(source).name).decode(errors="replace"))
        return Round(source=name, games=list(games_in([Path(source)])))
    try:
        is_event = parse_target(source).kind in EVENTS
    except UserError:
        is_event = False
    if not is_event:
        raise UserError(f"{source} is neither a file nor the address of a Lichess arena, Swiss or broadcast.")

    async def fetch() -> Round:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            return await fetch_event(lichess, source)

    return asyncio.run(fetch())
