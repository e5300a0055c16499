"""Makes the record of a review, opens one that was stored, and takes one player's case file from it."""

from collections.abc import Iterable, Mapping
from datetime import date

import numpy as np

from fairplay.report.describe import deciding
from fairplay.report.schema import CaseFile, Check, EventSummary, FieldCheck, Finding, PlayerReport, Report, Trigger
from fairplay.report.wording import first_wording, wording_now
from games.errors import UserError
from games.person import Person
from games.players import Roster


def assemble(event: EventSummary, findings: Iterable[Finding], field: FieldCheck | None = None) -> Report:
    """Rank the findings into a report. Raises UserError if they were not all made by the same method."""
    findings = list(findings)
    if any(finding.method != findings[0].method for finding in findings):
        raise UserError(
            "The players were judged with different engines, weights or calibrations, so they cannot be ranked "
            "together. Give every worker the same ones and submit the event again."
        )
    players = [finding.player for finding in findings]
    players.sort(key=lambda each: (each.status != "review", each.score is None, -(each.score or 0), each.name))
    games = [player.games_used for player in players if player.status != "too_little_data"]
    rates = findings[0].method.chance_rates
    chances = np.interp(games, list(rates), list(rates.values()))
    return Report(
        event=event,
        method=findings[0].method,
        field=field,
        made=date.today(),
        wording=wording_now(),
        tested=len(games),
        for_review=sum(player.status == "review" for player in players),
        expected_by_chance=round(chances.sum(), 3),
        chance_of_any=round(1 - np.prod(1 - chances), 3),
        players=players,
    )


def opened(stored: bytes) -> Report:
    """Return the report in this JSON, which any release may have written. Raises ValidationError."""
    report = Report.model_validate_json(stored)
    return report if report.wording else _completed(report)


def from_findings(summary: bytes, findings: Iterable[bytes]) -> Report:
    """Return the report of a job that a release up to 0.3.0 finished, which stored only its parts."""
    report = assemble(EventSummary.model_validate_json(summary), map(Finding.model_validate_json, findings))
    return _completed(report.model_copy(update={"made": None}))


def find_player(games: Mapping[str, int], name: str) -> str:
    """Return the player whom a user means, given each one's number of games. Raises UnknownPlayer."""
    people = [Person.named(each) for each in games]
    for person in people:
        person.entries[person.fullest] = games[person.name]
    return name if name in games else Roster(people).pick(name).name


def case_file(report: Report, name: str) -> CaseFile:
    """Return all that concerns one player. Of others it has only their opponents' names. Raises UnknownPlayer."""
    name = find_player({each.name: each.games_played or each.games_used for each in report.players}, name)
    return CaseFile(
        **{field: getattr(report, field) for field in CaseFile.model_fields.keys() - {"event", "player"}},
        event=report.event.model_copy(update={"notes": [], "notes_in_full": {}}),
        player=next(player for player in report.players if player.name == name),
    )


def _completed(report: Report) -> Report:
    """Add what an early report implies but does not hold: its wording, and the figures that decided each status."""
    report.wording = first_wording()
    for player in report.players:
        if player.screening:
            player.checks = _first_checks(player, report.method.thresholds)
            player.decided_by = deciding(player.checks)
    return report


def _first_checks(player: PlayerReport, thresholds: Mapping[Trigger, float]) -> list[Check]:
    regan = [look.tests["regan"] for look in (player.screening, player.deep) if look]
    scores = {
        "likelihood": (player.score, player.score_if_stronger),
        "regan": tuple(np.mean([(each.z or 0, each.z_if_stronger or 0) for each in regan], axis=0)),
        "same_player": (player.same_player.z, player.same_player.z),
        "think_time": (player.think_time.z, player.think_time.z_if_stronger),
    }
    checks = []
    for test, threshold in thresholds.items():
        if (z := scores[test][0]) is not None:
            # They were compared before they were rounded, so rounding must not carry one across its threshold.
            z = max(z, threshold) if test in player.triggers else min(z, round(threshold, 2) - 0.01)
            checks.append(Check(test=test, z=z, threshold=threshold, z_if_stronger=scores[test][1]))
    return checks
