"""Which positions MoveNet trains on, and in what order."""

import math

import numpy as np

from models.features.game_arrays import SITES, Array, GameArrays
from models.identify.cohort import MASTER_RATING
from models.training.splits import games_per_player, validation_games

MAX_GAMES = 2500  # a player with more is thinned to this many, so that nobody dominates
# How often each kind of position is drawn, against an online one. These kinds are plentiful beside what users play.
CLUB_WEIGHT, MASTER_WEIGHT, BULLET_WEIGHT, FIRST_MOVES_WEIGHT = 0.35, 0.15, 0.5, 0.25


class Sampler:
    """Visits every ply once before any twice, in memory that does not grow with the number of games.

    It strides through the plies by the golden ratio, and keeps each one that it visits by its weight.
    """

    def __init__(self, arrays: GameArrays, batch: int, seed: int) -> None:
        self.arrays, self.batch, self.total = arrays, batch, len(arrays.moves)
        self.origin = int(np.random.default_rng(seed).integers(self.total))
        self.stride = round(self.total * 0.6180339887)
        while math.gcd(self.stride, self.total) != 1:
            self.stride += 1
        self.share = np.append((MAX_GAMES / games_per_player(arrays).clip(1)).clip(max=1), 1)
        self.span = math.ceil(1.15 * batch / max(0.01, self._weights(*self._visit(0, 20_000)).mean()))

    def draw(self, number: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Return the games and plies of batch `number`. None is from a validation game."""
        games, plies = self._visit(number * self.span, self.span)
        chosen = np.argsort(random.random(self.span) / (self._weights(games, plies) + 1e-12))[: self.batch]
        chosen = chosen[~validation_games(games[chosen])]
        return games[chosen], plies[chosen]

    def _visit(self, first: int, count: int) -> tuple[Array, Array]:
        at = ((self.origin + first * self.stride) % self.total + np.arange(count) * self.stride) % self.total
        games = self.arrays.starts.searchsorted(at, "right") - 1
        return games, at - self.arrays.starts[games]

    def _weights(self, games: Array, plies: Array) -> Array:
        info, mover = self.arrays.info[games], (np.arange(len(games)), plies % 2)
        over_the_board = np.where(info["rating"][mover] < MASTER_RATING, CLUB_WEIGHT, MASTER_WEIGHT)
        weights: Array = self.share[info["player"][mover]] * ~validation_games(games)
        weights *= np.where(info["site"] == SITES.index("otb"), over_the_board, 1)
        weights *= np.where(self.arrays.duration(games, plies % 2) < 180, BULLET_WEIGHT, 1)
        return weights * np.where(plies < 8, FIRST_MOVES_WEIGHT, 1)
