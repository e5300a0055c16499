"""The model step with no Redis and no sockets, and the plain way that it is compared with."""

import time
from collections.abc import Sequence
from itertools import cycle
from statistics import median

from games.game import Game, Side
from insight.live import LiveEngine
from models.predictor import Predictor
from plyprint.bench.load import Table

EARLY_MOVE, LATE_MOVE = 10, 60
COST_GAMES = 64  # in a step, or as many as there are


def step_rate(engine: LiveEngine, tables: Sequence[Table], seconds: float) -> float:
    """Moves a second, with one new move in each step on each of these boards, which the engine has seen."""
    spent, moves = 0.0, 0
    while spent < seconds:
        spent += _timed(engine, [table.advance() for table in tables])
        moves += len(tables)
    return moves / spent


def baseline_rate(predictor: Predictor, tables: Sequence[Table], seconds: float) -> float:
    """Moves a second when each game is embedded again from scratch at each move, one at a time."""
    start, moves = time.perf_counter(), 0
    boards = cycle(tables)
    while (spent := time.perf_counter() - start) < seconds:
        game = next(boards).now()
        predictor.game_vectors([Side(game, 0), Side(game, 1)])
        predictor.next_odds(game)
        moves += 1
    return moves / spent


def late_over_early(predictor: Predictor, long_games: Sequence[Game], boards: int) -> float:
    """The time of a step around move 60 over that around move 10. They take turns, so that noise falls on both."""
    numbered = zip(range(min(boards, COST_GAMES)), cycle(long_games))
    games = [game.model_copy(update={"id": str(number)}) for number, game in numbered]
    engines = {move: LiveEngine(predictor) for move in (EARLY_MOVE, LATE_MOVE)}
    times: dict[int, list[float]] = {move: [] for move in engines}
    for offset in range(-6, 4):
        for move, engine in engines.items():
            times[move].append(_timed(engine, [game.cut(2 * move + offset) for game in games]))
    return median(times[LATE_MOVE][1:]) / median(times[EARLY_MOVE][1:])  # the first step fills the cache


def _timed(engine: LiveEngine, games: Sequence[Game]) -> float:
    start = time.perf_counter()
    advances = engine.step(games)
    spent = time.perf_counter() - start
    for advance in advances:
        if isinstance(advance, ValueError):
            raise advance
    return spent
