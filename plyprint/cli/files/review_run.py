"""Runs `plyprint review`: a whole review in this process."""

import asyncio
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.progress import Progress
from rich.table import Table

from fairplay.intake.event import EventOptions, prepare
from fairplay.report.examine import examine
from fairplay.report.export import STATUS_WORDS, as_csv, as_html
from fairplay.report.schema import Report, TestResult, assemble
from fairplay.settings import ReviewSettings
from fairplay.stats.judge import open_judge
from games.errors import UserError
from games.formats.reader import ReadError, Skipped, read_games
from games.game import Game
from games.lichess.client import EVENTS, Lichess, LichessSettings, LocalLimiter
from games.lichess.targets import parse_target
from games.stockfish import find_stockfish
from plyprint.cli.terminal import console, load_predictor, open_seekable, printable, progress_bar, remark, step


def print_review(
    source: str,
    history: Sequence[Path],
    options: EventOptions,
    html: Path | None,
    csv: Path | None,
    as_json: bool,
    engines: int | None,
) -> None:
    """Review the event, save the files that were asked for, and print the ranking or the whole report as JSON."""
    find_stockfish()
    with progress_bar() as progress, remarks(progress):
        with step(progress, "Reading the games"):
            event, cases = prepare(*_event(source), games_in(history), options)
        for note in event.notes:  # now, so that a wrong assumption need not be waited for
            remark(progress, note)
        predictor = load_predictor(progress)
        with open_judge(predictor, ReviewSettings(), engines or cores()) as judge:
            players = progress.track(cases, description=f"Reviewing {len(cases)} players")
            report = assemble(event, [examine(case, judge, predictor) for case in players])
    for path, written in ((html, as_html), (csv, as_csv)):
        if path:
            path.write_bytes(written(report).encode())
    if as_json:
        print(report.model_dump_json())
    else:
        _print(report, saved=bool(html))


def cores() -> int:
    """Return the number of cores that this process may use, up to 16."""
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 16)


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


def _event(source: str) -> tuple[str, Iterator[Game | Skipped]]:
    """Return the event's name and games. A bare word is never sent to Lichess: it may be a mistyped file."""
    if os.path.exists(source):
        return printable(os.fsencode(Path(source).name).decode(errors="replace")), games_in([Path(source)])
    try:
        is_event = parse_target(source).kind in EVENTS
    except UserError:
        is_event = False
    if not is_event:
        raise UserError(f"{source} is neither a file nor the address of a Lichess arena, Swiss or broadcast.")

    async def fetch() -> list[Game | Skipped]:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            return await lichess.event_games(source)

    return source, iter(asyncio.run(fetch()))


def _print(report: Report, saved: bool) -> None:
    out, event = console(), report.event
    out.print(printable(event.title), style="bold")
    out.print(f"{event.games} games, {len(report.players)} players, {report.tested} with enough data.\n")
    table = Table("Player", "Status", box=None, pad_edge=False, collapse_padding=True)
    for heading in ("Score", "+200", "Regan", "Style", "Time", "Rating", "IPR", "Games"):
        table.add_column(heading, justify="right")
    tested = [player for player in report.players if player.screening and player.ipr]
    for player in tested:
        assert player.screening and player.ipr
        table.add_row(
            printable(player.name),
            STATUS_WORDS[player.status],
            *(f"{z:+.1f}" for z in (player.score, player.score_if_stronger)),
            *map(_z, (player.screening.tests["regan"], player.same_player, player.think_time)),
            *map(str, (player.rating.assumed, player.ipr.rating, player.games_used)),
            style="bold" if player.status == "review" else None,
        )
    lines = [f"{player.name}: {player.summary}" for player in tested if player.status == "review"]
    if tested:
        out.print(table)
        out.print(
            "Scores are standard deviations above honest players; +200 is the score were the player that much stronger."
            " A dash is not tested: Style needs --history, and Time needs clocks.\n"
        )
        lines.append(
            f"{report.for_review} for review. By chance, an honest field of this size yields about "
            f"{report.expected_by_chance:.2f}. A review is evidence to weigh, never a verdict."
        )
    if few := [player for player in report.players if player.status == "too_little_data"]:
        more = f"; and {len(few) - 30} more" if len(few) > 30 else ""
        lines.append(f"Too little data: {'; '.join(player.name for player in few[:30])}{more}. {few[0].summary}")
    if event.games_left_out:
        lines.append("Games left out: " + ", ".join(f"{n} {why}" for why, n in event.games_left_out.items()) + ".")
    lines += event.notes
    lines.append(f"{report.method.engine}, calibration {report.method.calibration}.")
    for line in lines if saved or not tested else [*lines, "Add --html report.html for the evidence, with boards."]:
        out.print(printable(line))


def _z(result: TestResult) -> str:
    return f"{result.z:+.1f}" if result.tested else "–"
