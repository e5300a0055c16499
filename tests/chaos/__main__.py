"""python -m tests.chaos [--games N] [--rounds N] [--seed N]"""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from models.inference.predictor import Predictor
from tests.chaos.storm import weather


def main(games: int = 300, rounds: int = 5, seed: int = 0):
    """Break a throw-away installation in every way, under load, and check that nothing was lost."""
    with TemporaryDirectory() as folder:
        print(json.dumps(asyncio.run(weather(Path(folder), Predictor.load(), games, rounds, seed)), indent=2))


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(main)
app()
