from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class _Scale(StrEnum):
    LICHESS = "lichess"
    CHESS_COM = "chess.com"
    OTB = "otb"


def review(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE|URL...",
            help="An event's files of games, such as one for each round; a Lichess arena, Swiss or broadcast;"
            " or a report that was saved as JSON.",
        ),
    ],
    ratings: Annotated[
        Path | None, typer.Option(help="A list of ratings (CSV, .xlsx or TRF), to use instead of the games' own.")
    ] = None,
    rating_scale: Annotated[
        _Scale | None, typer.Option(help="Whose ratings they are.", show_default="what the games show")
    ] = None,
    time_control: Annotated[
        str, typer.Option(help="Such as 90+30, '3 min + 2 sec' or rapid.", show_default="what the games show")
    ] = "",
    history: Annotated[
        list[Path] | None, typer.Option(help="Players' earlier games, for the same-player test. May be repeated.")
    ] = None,
    title: Annotated[str, typer.Option(help="Of the report.", show_default="the event's name")] = "",
    player: Annotated[str, typer.Option(help="Give this player's case file in place of the whole report.")] = "",
    html: Annotated[Path | None, typer.Option(help="Save the full report as one printable file.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Save the ranking for a spreadsheet.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the full report as one JSON object.")] = False,
    engines: Annotated[int | None, typer.Option(min=1, help="Stockfish processes.", show_default="one a core")] = None,
) -> None:
    """Screen an event for engine assistance. It gives evidence to weigh, never a verdict."""
    from fairplay.intake.event import EventOptions
    from fairplay.intake.ratings import read_ratings
    from fairplay.report.export import WRITERS
    from fairplay.report.record import case_file
    from games.errors import UserError
    from plyprint.cli.files.review_print import print_record
    from plyprint.cli.files.review_run import run_review, saved_report

    supplied = read_ratings(ratings.read_bytes()) if ratings else {}
    scale = rating_scale and rating_scale.value
    options = EventOptions.model_validate(
        {"title": title[:200], "ratings": supplied, "rating_scale": scale, "time_control": time_control}
    )
    inputs = [*map(Path, sources), *(history or ()), *([ratings] if ratings else ())]
    for out in filter(None, (html, csv)):
        if out.is_dir() or not out.resolve().parent.is_dir():
            raise UserError(f"{out} cannot be written: give a file in a folder that exists.")
        if any(out.resolve() == other.resolve() for other in inputs):
            raise UserError(f"{out} is also read or written by this review, and would be overwritten.")
        inputs.append(out)
    if not (report := saved_report(sources[0])):
        report = run_review(sources, history or [], options, player, engines)
    elif sources[1:] or history or options != EventOptions():
        raise UserError(f"{sources[0]} is a finished report, which stays as it is. Give the event's games instead.")
    record = case_file(report, player) if player else report
    for path, form in ((html, "html"), (csv, "csv")):
        if path:
            path.write_bytes(WRITERS[form](record).encode())
    if as_json:
        print(WRITERS["json"](record))
    else:
        print_record(record, saved=bool(html))
