"""Prints a review's ranking, or the heart of a case file, on a terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from fairplay.report.schema import Assumptions, CaseFile, PlayerReport, Record, Report
from fairplay.report.wording import STATUS_WORDS, TEST_WORDS, chance, counted, signed
from games.players import listing
from plyprint.cli.terminal import console, printable


def print_record(record: Report | CaseFile, saved: bool) -> None:
    out, event = console(), record.event
    players = record.players if isinstance(record, Report) else [record.player]
    tested = [player for player in players if player.checks]
    out.print(printable(event.title) + " (still running)" * event.running, style="bold")
    if isinstance(record, Report):
        out.print(f"{event.games} games, {len(players)} players, {record.tested} with enough data.")
    if tested:
        out.print("", _table(tested, record), sep="\n")
        out.print(
            "Scores are standard deviations above honest players; +200 is the score were the player that much stronger."
            " A dash is not tested: Same player needs --history, and Think time needs clocks.\n"
        )
    for line in _on_event(record) if isinstance(record, Report) else _on_player(record.player):
        out.print(printable(line))
    out.print(printable(f"{record.method.engine}, calibration {record.method.calibration}."))
    if tested and not saved:
        out.print("Add --html report.html for the evidence, with boards.")


def _table(players: Sequence[PlayerReport], record: Record) -> Table:
    thresholds = record.method.thresholds
    table = Table("Player", box=None, pad_edge=False, collapse_padding=True)
    table.add_column("Status", no_wrap=True)
    for heading in (*(TEST_WORDS[test].replace(" ", "\n") for test in thresholds), "+200", "Rating", "IPR", "Games"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_row("", "Review from", *map(signed, thresholds.values()), style="dim")
    for player in players:
        scores = {check.test: check.z for check in player.checks}
        table.add_row(
            printable(player.name),
            STATUS_WORDS[player.status],
            *(signed(z) for z in (*map(scores.get, thresholds), player.score_if_stronger)),
            "?" * bool(player.rating.question) + str(player.rating.assumed),
            f"{player.ipr.rating}±{player.ipr.high - player.ipr.rating}" if player.ipr else "",
            str(player.games_used),
            style="bold" if player.status == "review" else None,
        )
    return table


def _on_event(report: Report) -> Iterator[str]:
    yield from (f"{player.name}: {player.summary}" for player in report.players if player.status == "review")
    if report.tested:
        yield (
            f"{report.for_review} for review. By chance, an honest field of this size yields one or more in"
            f" {chance(report.chance_of_any)} of events. A review is evidence to weigh, never a verdict."
        )
    if (field := report.field) and field.players >= 5:
        after = f"after correction, {signed(field.shift_after)} ± {field.spread_after:.2f}"
        yield (
            f"The field scores {signed(field.shift)} ± {field.spread:.2f}, where honest play gives 0 ± 1;"
            f" {after if field.corrected else 'it is too small to correct by'}. {field.cause}"
        )
    if few := [f"{each.name} ({each.games_used})" for each in report.players if each.status == "too_little_data"]:
        yield f"Too little data, with the games that count: {listing(few)}. The report gives each one's reason."
    yield from _assumed(report.event.assumptions)
    if report.event.rating_sources:
        yield f"Players' ratings ({counted(report.event.rating_sources)})."
    if report.event.games_left_out:
        yield f"Games left out ({counted(report.event.games_left_out)})."
    yield from report.event.notes


def _on_player(player: PlayerReport) -> Iterator[str]:
    yield f"{player.name}: {player.summary}"
    yield f"Rating: {player.rating.assumed} ({player.rating.basis}). {player.rating.question}"
    yield from _assumed(player.assumptions)
    yield from player.notes


def _assumed(assumptions: Assumptions) -> Iterator[str]:
    for label, found in (("Time control", assumptions.time_control), ("Rating scale", assumptions.rating_scale)):
        if found:
            yield f"{label}: {listing([f'{each.value} ({each.source})' for each in found], 5)}."
