"""Measures the labels and the accuracy on a file's first club games: python -m plyprint.evaluation.labels FILE GAMES"""

import resource
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

from games.engine.move_values import ValueEngine
from games.engine.stockfish import find_stockfish
from games.formats.reader import read_games
from games.game import Game
from insight.review.judge import RUN, review_plies
from insight.review.summary import summarise
from models.inference.predictor import Predictor

CLUB = range(1200, 2001)


def is_club_game(game: Game) -> bool:
    return all(player.rating in CLUB for player in game.players) and game.speed not in ("bullet", "ultraBullet")


def print_figures(engine: ValueEngine, predictor: Predictor, games: Iterable[Game]) -> None:
    labels, accuracies = [], []
    for game in games:
        every = range(len(game.moves))
        runs = (review_plies(engine, predictor, game, every[first : first + RUN]) for first in every[::RUN])
        plies = [ply for run in runs for ply in run]
        labels.append(Counter(ply.played.label for ply in plies if ply.played))
        summary = summarise(game, plies)
        accuracies += [(side.accuracy, side.expected_accuracy) for side in (summary.white, summary.black) if side]
    own, expected = np.array(accuracies).T
    print(f"{len(labels)} games, of which {sum('brilliant' in it for it in labels)} have a brilliancy")
    print(dict(sum(labels, Counter()).most_common()))
    print(f"Accuracy {own.mean():.1f}, expected {expected.mean():.1f}; the difference has a standard deviation of")
    print(f"{np.std(own - expected):.1f} for one side, and is above 0 for {np.mean(own > expected):.0%} of them")


if __name__ == "__main__":
    read = (game for game in read_games(Path(sys.argv[1])) if isinstance(game, Game) and is_club_game(game))
    with closing(ValueEngine(find_stockfish())) as stockfish:
        print_figures(stockfish, Predictor.load(), islice(read, int(sys.argv[2])))
    print(f"{stockfish.name} took {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.0f} s of CPU")
