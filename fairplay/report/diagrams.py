"""Lays out a report's pictures and its chess notation for the templates."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import chess
import numpy as np

from fairplay.report.schema import Report, WeightyMove
from games.engine.stockfish import MATE
from games.lichess.addresses import position_url
from games.scheduling import checkpoint

PLOT_WIDTH, PLOT_HEIGHT = 900, 130
LINE_PLIES = 8


def movetext(moves: Sequence[str], fen: str = chess.STARTING_FEN) -> str:
    """Return UCI moves in numbered algebraic notation, with no space after a number, where a line could break."""
    checkpoint()
    return chess.Board(fen).variation_san(map(chess.Move.from_uci, moves)).replace("... ", "…").replace(". ", ".")


def engine_lines(move: WeightyMove) -> list[tuple[str, str, bool]]:
    """Return each line's value for White, as players write it, its moves, and whether it is the one played."""
    sign, lines = -1 if move.ply % 2 else 1, []
    for line in move.lines:
        pawns = sign * line.centipawns / 100
        value = f"{pawns + 0:+.2f}" if abs(line.centipawns) < MATE - 300 else "+#" if pawns > 0 else "-#"
        lines.append((value.replace("-", "−"), movetext(line.moves[:LINE_PLIES], move.fen), line.moves[0] == move.uci))
    return lines


def plot(report: Report) -> dict[str, Any]:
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


def diagram(move: WeightyMove) -> dict[str, Any]:
    """Lay out a move's board from the mover's side. The pieces are drawn once in the file, and referred to here."""
    checkpoint()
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
        "label": f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '…'}{move.san}",
        "link": move.url or position_url(move.fen),
    }
