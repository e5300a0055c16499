"""The sums over a player's moves from which their level and traits are computed."""

from typing import NamedTuple

from insight.schema.game import RATINGS
from insight.style.habits import HABITS, Array

LEVELS = (600, *RATINGS, 2900)  # the ratings at which each move's probability is taken
TALLY = len(LEVELS) + 3 * len(HABITS)


class Tally(NamedTuple):
    log_likelihoods: Array  # at each of LEVELS
    observed: Array  # for each of HABITS
    expected: Array
    variance: Array

    @classmethod
    def of(cls, sums: Array) -> "Tally":
        return cls(sums[: len(LEVELS)], *sums[len(LEVELS) :].reshape(3, -1))
