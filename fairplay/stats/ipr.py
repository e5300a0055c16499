"""The Intrinsic Performance Rating (IPR): the rating that a player's moves alone imply.

As in Regan's method, s and c are fitted to the moves, and the scaled loss that they would make on a fixed reference set
of positions is mapped to a rating. That makes easy and hard games comparable.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from fairplay.report.schema import Ipr
from fairplay.stats import regan
from fairplay.stats.context import CENTRE, FEATURES, RATING, UNIT
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import ReganModel
from fairplay.stats.segments import Floats, Segments, fit_weights

_CURVED = [number for number, name in enumerate(FEATURES) if "rating" in name and number != RATING]


class ReferenceSet(NamedTuple):
    segments: Segments
    pawns: Floats


class ReganFit(NamedTuple):
    s: float
    c: float
    log_loss: float  # ln of the mean scaled loss projected on the reference set
    variance: float  # of `log_loss`
    context: Floats


class RatingScale(BaseModel, frozen=True):
    weights: list[float]  # from context to log loss
    widening: float  # multiplies a fit's variance, as moves are not independent
    personal: float  # the variance between players of one rating

    def performance(self, fit: ReganFit) -> Ipr:
        """Return the IPR with its 95% interval."""
        per_point = self.weights[RATING] / UNIT
        nominal = CENTRE + UNIT * fit.context[RATING]
        rating = nominal + (fit.log_loss - fit.context @ self.weights) / per_point
        margin = 1.96 * np.sqrt(self.widening * fit.variance + self.personal) / abs(per_point)
        low, middle, high = (max(int(round(value, -1)), 0) for value in (rating - margin, rating, rating + margin))
        return Ipr(rating=middle, low=low, high=high, s=round(fit.s, 4), c=round(fit.c, 3))


def fit_regan(positions: PositionSet, model: ReganModel, reference_set: ReferenceSet) -> ReganFit:
    """Fit one s and c to all these positions, and project the loss on the reference set."""
    loss = regan.losses(positions.pawns, positions.segments, model.scale)
    likelihood = regan.likelihood(model.form, loss, positions.segments, positions.played)
    [found], covariance = fit_weights(
        likelihood, np.ones((len(positions), 1)), np.array(model.weights[:1]), precision=1
    )
    segments, pawns = reference_set
    chosen_by, measured_by = regan.losses(pawns, segments, model.scale), regan.losses(pawns, segments, "pawns")

    def log_loss(parameters: Floats) -> float:
        s, c = np.tile(np.exp(parameters), (len(segments.sizes), 1)).T
        probs = regan.move_probs(model.form, chosen_by, segments, s, c)
        return float(np.log(segments.total(probs * measured_by).mean() + 1e-4))

    here = log_loss(found)
    slope = np.array([(log_loss(found + step) - here) / 1e-3 for step in 1e-3 * np.eye(2)])
    s, c = np.exp(found)
    return ReganFit(float(s), float(c), here, float(slope @ covariance @ slope), positions.context.mean(0))


def fit_scale(fits: Sequence[ReganFit], dependence: float, prior: RatingScale | None) -> RatingScale:
    """Regress log loss on context. The variance that the fits' own errors leave is the spread between players."""
    design = np.array([fit.context for fit in fits])
    design[:, _CURVED] = 0  # a line can be inverted, even far beyond the ratings that people have
    logs = np.array([fit.log_loss for fit in fits])
    start = np.array(prior.weights) if prior else np.zeros(len(FEATURES))
    pull = np.diag([0, *[20 if prior else 0.1] * (len(FEATURES) - 1)])
    weights = start + np.linalg.solve(design.T @ design + pull, design.T @ (logs - design @ start))
    unexplained = np.mean((logs - design @ weights) ** 2) - dependence * np.mean([fit.variance for fit in fits])
    personal = max(unexplained, prior.personal if prior else 0)
    return RatingScale(weights=weights.tolist(), widening=dependence, personal=personal)
