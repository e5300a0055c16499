"""The Intrinsic Performance Rating: the rating that the moves alone show.

As in Regan's method, s and c are fitted to the player's moves, and the scaled loss that they would make on one fixed
set of positions is turned into a rating. So easy and hard games compare.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from fairplay.report.schema import Ipr
from fairplay.stats import regan
from fairplay.stats.context import CENTRE, FEATURES, RATING, UNIT
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import MoveModels
from fairplay.stats.segments import Floats, Segments, fit_weights

_CURVED = [FEATURES.index(name) for name in ("rating²", "rating × time", "rating × chess.com")]


class ReferenceSet(NamedTuple):
    menus: Segments
    pawns: Floats


class ReganFit(NamedTuple):
    s: float
    c: float
    log_loss: float  # ln of the mean scaled loss projected on the yardstick
    variance: float  # of that
    context: Floats


class RatingScale(BaseModel, frozen=True):
    weights: list[float]  # from context to log loss
    widening: float  # of the variance that the fit claims
    personal: float  # the variance between players of one rating

    def performance(self, skill: ReganFit) -> Ipr:
        per_point = self.weights[RATING] / UNIT
        nominal = CENTRE + UNIT * skill.context[RATING]
        rating = nominal + (skill.log_loss - skill.context @ self.weights) / per_point
        margin = 1.96 * np.sqrt(self.widening * skill.variance + self.personal) / abs(per_point)
        low, middle, high = (max(int(round(value, -1)), 0) for value in (rating - margin, rating, rating + margin))
        return Ipr(rating=middle, low=low, high=high, s=round(skill.s, 4), c=round(skill.c, 3))


def fit_s_and_c(table: PositionSet, models: MoveModels, stretch: float) -> tuple[Floats, Floats]:
    """(ln s, ln c) for all of these turns, whatever the player's rating, and their covariance."""
    loss = regan.losses(table.pawns * stretch, table.menus, models.scale)
    likelihood = regan.likelihood(models.form, loss, table.menus, table.played)
    found, covariance = fit_weights(likelihood, np.ones((len(table), 1)), np.array(models.regan_weights[:1]), pull=1)
    return found[0], covariance


def skill_of(
    table: PositionSet,
    models: MoveModels,
    yardstick: ReferenceSet,
    stretch: float = 1,
    offset: Sequence[float] = (0, 0),
) -> ReganFit:
    found, covariance = fit_s_and_c(table, models, stretch)
    found = found - offset
    menus, pawns = yardstick
    chosen_by, measured_by = regan.losses(pawns, menus, models.scale), regan.losses(pawns, menus, "pawns")

    def log_loss(parameters: Floats) -> float:
        s, c = np.tile(np.exp(parameters), (len(menus.sizes), 1)).T
        return float(np.log(menus.total(regan.odds(models.form, chosen_by, menus, s, c) * measured_by).mean() + 1e-4))

    here = log_loss(found)
    slope = np.array([(log_loss(found + step) - here) / 1e-3 for step in 1e-3 * np.eye(2)])
    s, c = np.exp(found)
    return ReganFit(float(s), float(c), here, float(slope @ covariance @ slope), table.context.mean(0))


def fit_scale(skills: Sequence[ReganFit], dependence: float, prior: RatingScale | None) -> RatingScale:
    """What the fits' own errors, widened by `dependence`, do not explain is the spread between players."""
    design = np.array([skill.context for skill in skills])
    design[:, _CURVED] = 0  # a straight line can be read backwards, far past the ratings that people have
    logs = np.array([skill.log_loss for skill in skills])
    start = np.array(prior.weights) if prior else np.zeros(len(FEATURES))
    pull = np.diag([0, *[20 if prior else 0.1] * (len(FEATURES) - 1)])
    weights = start + np.linalg.solve(design.T @ design + pull, design.T @ (logs - design @ start))
    unexplained = np.mean((logs - design @ weights) ** 2) - dependence * np.mean([skill.variance for skill in skills])
    personal = max(unexplained, prior.personal if prior else 0)
    return RatingScale(weights=weights.tolist(), widening=dependence, personal=personal)
