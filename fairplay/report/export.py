"""Writes a report as one HTML file that needs nothing else, or as CSV."""

import csv
import io
from collections import Counter
from typing import Any

import chess
import chess.svg
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS, PlayerReport, Report, WeightyMove
from games.lichess.addresses import position_url

STATUS_WORDS = {"review": "Review", "nothing_unusual": "Nothing unusual", "too_little_data": "Too little data"}
PLOT_WIDTH, PLOT_HEIGHT = 900, 130

_templates = Environment(
    loader=PackageLoader("fairplay.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "signed": lambda z: "–" if z is None else f"{round(z, 1) + 0:+.1f}".replace("-", "−"),
    "share": lambda share: f"{share.hits / share.of:.0%}" if share.of else "–",
    "counts": lambda counts: ", ".join(f"{count} {reason}" for reason, count in counts.items()) or "none",
}


def as_html(report: Report) -> str:
    """Return the report as a printable page that loads nothing else."""
    return _templates.get_template("report.html").render(
        report=report,
        words=STATUS_WORDS,
        plot=_plot(report),
        board=_board,
        pieces=Markup("".join(chess.svg.PIECES.values())),
        minimum=(MIN_GAMES, MIN_POSITIONS),
    )


def as_csv(report: Report) -> str:
    """Return one row for each player, after a byte-order mark, without which Excel misreads names."""
    rows = [
        _row(player) | {"engine": report.method.engine, "calibration": report.method.calibration}
        for player in report.players
    ]
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]))
    writer.writeheader()
    writer.writerows({column: _inert(value) for column, value in row.items()} for row in rows)
    return "\ufeff" + out.getvalue()


def _inert(value: object) -> object:
    """Return the value, with a quote before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _row(player: PlayerReport) -> dict[str, object]:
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


def _plot(report: Report) -> dict[str, Any]:
    """Lay out the players' scores as stacked dots, under the density of the calibration's honest players."""
    scored = [(player.score, rank, player) for rank, player in enumerate(report.players, 1) if player.score is not None]
    low, high = -4, min(max([5, *(int(score) + 2 for score, _, _ in scored)]), 12)

    def x(z: float) -> float:
        return round(20 + (min(max(z, low), high) - low) / (high - low) * (PLOT_WIDTH - 40), 1)

    grid = np.linspace(low, high, 120)
    density = np.exp(-(((grid[:, None] - report.method.honest_quantiles) / 0.25) ** 2) / 2).sum(1)
    curve = " ".join(
        f"{x(z)},{PLOT_HEIGHT * (1 - 0.9 * each):.1f}" for z, each in zip(grid, density / density.max(), strict=True)
    )
    stacks: Counter[int] = Counter()
    dots = []
    for score, rank, player in scored:
        stacks[column := round(x(score) / 11)] += 1
        dots.append((x(score), stacks[column] - 1, rank, player))
    step = min(11, (PLOT_HEIGHT - 15) / max(stacks.values(), default=1))
    return {
        "curve": f"{x(low)},{PLOT_HEIGHT} {curve} {x(high)},{PLOT_HEIGHT}",
        "dots": [
            (across, round(PLOT_HEIGHT - 6 - level * step, 1), rank, player) for across, level, rank, player in dots
        ],
        "ticks": [(x(z), z) for z in range(low, high + 1)],
        "threshold": x(report.method.thresholds["likelihood"]),
    }


def _board(move: WeightyMove) -> dict[str, Any]:
    """Lay out a move's board from the mover's side. The pieces are drawn once in the file, and referred to here."""
    board, played = chess.Board(move.fen), chess.Move.from_uci(move.uci)

    def corner(square: chess.Square) -> tuple[int, int]:
        file, rank = chess.square_file(square), chess.square_rank(square)
        return (45 * file, 45 * (7 - rank)) if board.turn == chess.WHITE else (45 * (7 - file), 45 * rank)

    return {
        "pieces": [
            (f"{chess.COLOR_NAMES[piece.color]}-{chess.PIECE_NAMES[piece.piece_type]}", *corner(square))
            for square, piece in board.piece_map().items()
        ],
        "arrow": [value + 22.5 for square in (played.from_square, played.to_square) for value in corner(square)],
        "label": f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '…'} {move.san}",
        "link": move.url or position_url(move.fen),
    }
