"""The Intrinsic Performance Rating (IPR): the rating that a player's moves alone imply.

Regan reads it off his s and c. A shallow search tells strong players apart too poorly for that, so here it is the
rating at which the human odds fit the moves best, and s and c stand beside it.
"""

import numpy as np

from fairplay.report.schema import Ipr
from fairplay.stats import regan
from fairplay.stats.context import CENTRE, RATING, UNIT
from fairplay.stats.likelihood import LikelihoodTest
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import ReganModel
from fairplay.stats.segments import fit_weights


def performance(positions: PositionSet, test: LikelihoodTest, model: ReganModel) -> Ipr:
    """Return the IPR, with a 95% interval for the player's usual rating."""
    surplus, error = test.spread.performance(test.choices.likelihoods(positions))
    rating = CENTRE + UNIT * positions.context[:, RATING].mean() + surplus
    margin = 1.96 * np.hypot(error, UNIT * test.spread.player)
    low, middle, high = (max(int(round(value, -1)), 0) for value in (rating - margin, rating, rating + margin))
    loss = regan.losses(positions.pawns, positions.segments, model.scale)
    likelihood = regan.likelihood(model.form, loss, positions.segments, positions.played)
    [found], _ = fit_weights(likelihood, np.ones((len(positions), 1)), np.array(model.weights[:1]), precision=1)
    s, c = np.exp(found)
    return Ipr(rating=middle, low=low, high=high, s=round(s, 4), c=round(c, 3))
