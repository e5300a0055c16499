"""The measurements of the bot's play that the manual reports."""

import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from games.engine.stockfish import find_stockfish
from insight.play.engine import AsyncStockfish
from models.inference.predictor import Predictor
from plyprint.evaluation.bot import blunders, matches
from plyprint.evaluation.bot.player import OfflineBot


async def print_figures(files: Sequence[Path], positions: int, games: int) -> None:
    """Print the figures as Markdown tables. Searches are limited by depth, so a busy machine changes nothing."""
    find_stockfish()
    predictor = Predictor.load()
    print(f"MoveNet {predictor.moves_id}", file=sys.stderr)
    async with AsyncStockfish() as engine, AsyncStockfish() as judge:
        player = OfflineBot(predictor, engine, Random(1))

        _head(
            "Rating", "Positions", "Blunders: people", "bot", "Pieces hung: people", "bot", "Mean loss: people", "bot"
        )
        for rating, sample in blunders.sample(files, positions, Random(1)).items():
            people, bot = np.array([await blunders.compare(*position, player, judge) for position in sample]).mean(0)
            _row(rating, len(sample), *(f"{it:.1%}" for pair in zip(people, bot, strict=True) for it in pair))

        _head("Setting", *(f"Score against {level}" for level in matches.LEVELS), "Performance (95%)")
        for rating in matches.RATINGS:
            points = [await matches.points(player, rating, level, games) for level in matches.LEVELS]
            _row(rating, *(f"{it:g} / {games}" for it in points), matches.performance(points, games))

        _head("Setting", *(f"Moves to mate: {name}" for name in matches.ENDINGS))
        for rating in matches.RATINGS:
            lengths = [await matches.conversion(player, rating, fen, judge) for fen in matches.ENDINGS.values()]
            _row(rating, *(length or "not won" for length in lengths))


def _head(*names: str) -> None:
    print()
    _row(*names)
    _row(*["---"] * len(names))


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
