"""Finds the rating that a player's other evidence supports, where that is higher than the one stated."""

from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

import numpy as np

from fairplay.stats.context import as_calibrated, has_new_scale, to_new_scale, to_old_scale
from games.game import Side

STEP = 50  # points; less than this is no evidence
MAX_BY_RESULTS, MAX_RAISE = 200, 400  # a cheat wins too, and may have cheated before
RATING_ERROR = 85  # points, which makes one game's result count as with Elo's K of 40, FIDE's for juniors
_LOGIT = np.log(10) / 400
_POINTS = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}


class Raise(NamedTuple):
    points: int = 0  # on the calibration's scale
    reason: str = ""

    @classmethod
    def of(cls, points: float, reason: str) -> "Raise":
        steps = int(min(points, MAX_RAISE) // STEP)
        return cls(steps * STEP, reason) if steps > 0 else cls()


class StatedRating(NamedTuple):
    """A player's mean rating, which converts between its own scale and the calibration's."""

    rating: int
    is_new_fide: bool

    @classmethod
    def of(cls, sides: Sequence[Side]) -> "StatedRating":
        is_new = mean(has_new_scale(side.game) for side in sides) > 0.5
        return cls(round(mean(side.player.rating or 0 for side in sides)), is_new)

    def on_own_scale(self, rating: float) -> int:
        return to_new_scale(rating) if self.is_new_fide else round(rating)

    def raised(self, points: float) -> int:
        """Return the rating that is this many of the calibration's points higher."""
        return self.on_own_scale((to_old_scale(self.rating) if self.is_new_fide else self.rating) + points)

    def points_to(self, rating: int) -> int:
        """Return how many of the calibration's points that rating is higher."""
        return to_old_scale(rating) - to_old_scale(self.rating) if self.is_new_fide else rating - self.rating

    def points_over(self, points: int, more: int) -> int:
        """Return what `more` of this scale's points add, in the calibration's, to a rating raised by `points`."""
        return self.points_to(self.raised(points) + more) - points


def by_record(sides: Sequence[Side], earlier: Sequence[Side]) -> Raise:
    """Return the raise that the player's results, or the ratings in their earlier games, support."""
    now, earlier = mean_rating(sides), same_pool(sides, earlier)
    by_results = Raise.of(min(_by_results([*sides, *earlier], now), MAX_BY_RESULTS), "their results")
    return max(by_results, Raise.of(mean_rating(earlier) - now, "their rating in earlier games"))


def same_pool(sides: Sequence[Side], earlier: Sequence[Side]) -> list[Side]:
    """Return the earlier sides that have a rating on the scale of the event's."""
    sites = {as_calibrated(side).game.site for side in sides}
    return [side for side in earlier if side.player.rating and as_calibrated(side).game.site in sites]


def mean_rating(sides: Sequence[Side]) -> float:
    """Return the mean on the calibration's scale."""
    return mean([as_calibrated(side).player.rating or 0 for side in sides] or [0])


def _by_results(sides: Sequence[Side], rating: float) -> float:
    """Return the posterior mean of the rating's error, by one Newton step from the rating itself."""
    surplus = variance = 0.0
    for game, colour in map(as_calibrated, sides):
        if (opponent := game.players[1 - colour].rating) and game.result in _POINTS:
            expected = 1 / (1 + np.exp(_LOGIT * np.clip(opponent - rating, -400, 400)))
            surplus += abs(colour - _POINTS[game.result]) - expected
            variance += expected * (1 - expected)
    return float(_LOGIT * surplus / (RATING_ERROR**-2 + _LOGIT**2 * variance))
