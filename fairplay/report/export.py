"""Writes a report or a case file as one HTML file that needs nothing else, as CSV or as JSON."""

import csv
import io
import re
from collections.abc import Callable

import chess.svg
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairplay.report import diagrams
from fairplay.report.schema import CaseFile, PlayerReport, Report
from fairplay.report.wording import STATUS_WORDS, TEST_WORDS, chance, counted, signed

MAX_GAMES_PRINTED = 60

_templates = Environment(
    loader=PackageLoader("fairplay.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "signed": signed,
    "chance": chance,
    "counted": counted,
    "share": lambda share: f"{share.hits / share.of:.0%}" if share.of else "–",
}
_templates.globals |= {
    "statuses": STATUS_WORDS,
    "tests": TEST_WORDS,
    "diagrams": diagrams,
    "pieces": Markup("".join(chess.svg.PIECES.values())),
}


def as_html(record: Report | CaseFile) -> str:
    """Return a printable page that loads nothing else."""
    if isinstance(record, Report):
        return _templates.get_template("report.html").render(record=record)
    rates = record.method.chance_rates
    rate = np.interp(record.player.games_used, list(rates), list(rates.values()))
    games = sorted((game for game in record.player.games if game.moves), key=lambda game: -(game.z or 0))
    return _templates.get_template("case.html").render(record=record, rate=rate, printed=games[:MAX_GAMES_PRINTED])


def as_csv(record: Report | CaseFile) -> str:
    """Return one row for each player, after a byte-order mark, without which Excel misreads names."""
    shared = {"engine": record.method.engine, "calibration": record.method.calibration}
    field = {
        f"field_{name}": record.field and getattr(record.field, name)
        for name in ("shift", "spread", "shift_after", "spread_after", "cause")
    }
    rows = [
        _figures(player) | shared | _grounds(player, record) | field
        for player in (record.players if isinstance(record, Report) else [record.player])
    ]
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]))
    writer.writeheader()
    writer.writerows({column: _inert(value) for column, value in row.items()} for row in rows)
    return "\ufeff" + out.getvalue()


WRITERS: dict[str, Callable[[Report | CaseFile], str]] = {
    "html": as_html,
    "csv": as_csv,
    "json": lambda record: record.model_dump_json(),
}


def file_name(record: Report | CaseFile, suffix: str) -> str:
    """Return a name to save it under, which is safe on any system."""
    kind = "review" if isinstance(record, Report) else f"case {record.player.name[:40]}"
    return "-".join(re.findall(r"\w+", f"{kind} {record.event.title[:60]}".lower())) + f".{suffix}"


def _inert(value: object) -> object:
    """Return the value, with a quote before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _figures(player: PlayerReport) -> dict[str, object]:
    look, ipr = player.screening, player.ipr
    row: dict[str, object] = {
        "name": player.name,
        "status": player.status,
        "score": player.score,
        "score_if_200_stronger": player.score_if_stronger,
        "triggers": " ".join(player.triggers),
        "rating_assumed": player.rating.assumed or None,
        "games": player.games_used,
        "positions": player.positions_used,
    }
    for test in ("likelihood", "regan", "move_match", "equal_value", "scaled_loss"):
        row[f"{test}_z"] = look and look.tests[test].z
    row["deep_likelihood_z"] = player.deep and player.deep.tests["likelihood"].z
    for name, result in (("same_player_z", player.same_player), ("think_time_z", player.think_time)):
        row[name] = result.z if result.tested else "not tested"
    for name in ("t1", "t2", "t3"):
        share = look and getattr(look.figures, name)
        row[name] = round(share.hits / share.of, 3) if share and share.of else None
    row["centipawn_loss"] = look and look.figures.centipawn_loss
    return row | {"ipr": ipr and ipr.rating, "ipr_low": ipr and ipr.low, "ipr_high": ipr and ipr.high}


def _grounds(player: PlayerReport, record: Report | CaseFile) -> dict[str, object]:
    """Return the figure that decided the status, the thresholds, and what was assumed."""
    decided, rating, thresholds = player.decided_by, player.rating, record.method.thresholds
    row: dict[str, object] = {
        "decided_by": decided and decided.test,
        "deciding_z": decided and decided.z,
        "deciding_threshold": decided and decided.threshold,
        **{f"{test}_threshold": round(thresholds[test], 2) if test in thresholds else None for test in TEST_WORDS},
        "score_uncorrected": player.score_uncorrected,
        "summary": player.summary,
        "games_played": player.games_played,
        "rating_stated": rating.stated,
        "rating_basis": rating.basis,
        "rating_question": rating.question,
    }
    for name, assumed in player.assumptions:
        row[name] = "; ".join(each.value for each in assumed)
        row[f"{name}_source"] = "; ".join(each.source for each in assumed)
    return row
