"""Times the model step without Redis or sockets, and the uncached baseline that it is compared with."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from statistics import median

import torch

from games.game import Game, Side
from insight.live.step import IllegalGame, LiveEngine
from models.inference.predictor import Predictor
from plyprint.evaluation.bench.load import LoadBoard
from worker.settings import WorkerSettings

EARLY_MOVE, LATE_MOVE = 10, 60
COST_GAMES = 64  # in a step, or as many as there are


@dataclass
class Rate:
    moves: int = 0
    seconds: float = 0

    def add(self, moves: int, seconds: float) -> None:
        self.moves += moves
        self.seconds += seconds

    @property
    def per_second(self) -> float:
        return self.moves / self.seconds


class ModelRates:
    """Measures on all the cores and on the worker's threads. The faster counts, so the pipeline is not flattered."""

    def __init__(self, predictor: Predictor, boards: Sequence[LoadBoard], all_threads: int) -> None:
        self._predictor, self._boards, self._engine = predictor, boards, LiveEngine(predictor, brief=True)
        self._engine.step([board.now() for board in boards])
        self._next_boards = cycle(boards)
        self._steps = {threads: Rate() for threads in (all_threads, WorkerSettings().threads)}
        self._baselines = {threads: Rate() for threads in self._steps}

    @property
    def step_rate(self) -> float:
        """Return the moves a second with one new move on each board in each step."""
        return max(rate.per_second for rate in self._steps.values())

    @property
    def baseline_rate(self) -> float:
        """Return the moves a second when each game is embedded from scratch at each move, one game at a time."""
        return max(rate.per_second for rate in self._baselines.values())

    def measure(self, seconds: float) -> None:
        for threads, steps in self._steps.items():
            torch.set_num_threads(threads)
            for rate, once, share in (
                (steps, self._step, 1 / 2),
                (self._baselines[threads], self._from_scratch, 1 / 5),
            ):
                until = rate.seconds + share * seconds
                while rate.seconds < until:
                    rate.add(*once())

    def _step(self) -> tuple[int, float]:
        return len(self._boards), _timed(self._engine, [board.advance() for board in self._boards])

    def _from_scratch(self) -> tuple[int, float]:
        game, start = next(self._next_boards).now(), time.perf_counter()
        self._predictor.game_vectors([Side(game, 0), Side(game, 1)])
        self._predictor.next_probs(game)
        return 1, time.perf_counter() - start


def late_over_early(predictor: Predictor, long_games: Sequence[Game], count: int) -> float:
    """Return the time of a step around move 60 over that around move 10. They alternate, to share the noise."""
    numbered = zip(range(min(count, COST_GAMES)), cycle(long_games))
    games = [game.model_copy(update={"id": str(number)}) for number, game in numbered]
    engines = {move: LiveEngine(predictor, brief=True) for move in (EARLY_MOVE, LATE_MOVE)}
    times: dict[int, list[float]] = {move: [] for move in engines}
    for offset in range(-6, 4):
        for move, engine in engines.items():
            times[move].append(_timed(engine, [game.cut(2 * move + offset) for game in games]))
    return median(times[LATE_MOVE][1:]) / median(times[EARLY_MOVE][1:])  # the first step fills the cache


def _timed(engine: LiveEngine, games: Sequence[Game]) -> float:
    start = time.perf_counter()
    updates = engine.step(games)
    spent = time.perf_counter() - start
    for update in updates:
        if isinstance(update, IllegalGame):
            raise update
    return spent
