"""Estimates the rating that best explains a player's moves, with an interval."""

import numpy as np
from pydantic import BaseModel

from insight.schema.profile import Level
from insight.style.habits import Array
from insight.style.tally import LEVELS

Z_80 = 1.2816
_FINE = np.arange(LEVELS[0], LEVELS[-1] + 1, 20)
_POWERS = [np.vander((np.array(ratings) - 1750) / 1000, 5) for ratings in (_FINE, LEVELS)]
_SMOOTH = _POWERS[0] @ np.linalg.pinv(_POWERS[1])  # log-likelihoods at LEVELS to a quartic over _FINE
_PRIOR = -0.5 * ((_FINE - 1750) / 550) ** 2


class LevelScale(BaseModel, frozen=True):
    """Tempers the likelihood, since moves are not independent. It is fitted on players of known rating."""

    saturation: float = 200  # the number of moves at which each counts half
    temper: float = 1
    floor: float = 100  # the deviation in rating points that remains with any number of moves

    def posterior(self, tallies: Array, moves: Array) -> tuple[Array, Array]:
        """Return the rating's posterior means and deviations, from rows that begin with log-likelihoods at LEVELS."""
        power = self.temper / (1 + moves / self.saturation)
        log_posterior = tallies[:, : len(LEVELS)] @ _SMOOTH.T * power[:, None] + _PRIOR
        weights = np.exp(log_posterior - log_posterior.max(1, keepdims=True))
        weights /= weights.sum(1, keepdims=True)
        mean = weights @ _FINE
        return mean, np.sqrt(weights @ _FINE**2 - mean**2 + self.floor**2)

    def level(self, log_likelihoods: Array, moves: int) -> Level:
        mean, deviation = (float(x[0]) for x in self.posterior(log_likelihoods[None], np.array([moves])))
        rating, low, high = (10 * round((mean + z * deviation) / 10) for z in (0, -Z_80, Z_80))
        return Level(rating=rating, low=low, high=high)
