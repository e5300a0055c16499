"""The same-player test, which compares the style of an event's games with that of the account's earlier games."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import BaseModel

from fairplay.stats.segments import Floats, Ints
from games.game import Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

MIN_PLIES = 30
MIN_EVENT, MAX_EVENT = 5, 12
MIN_EARLIER, MAX_EARLIER = 8, 24  # the sizes that the error rate is calibrated on
MIN_PLAYERS = 30


class Styles(NamedTuple):
    vectors: Floats
    colours: Ints

    def take(self, games: slice | Sequence[int]) -> "Styles":
        return Styles(self.vectors[games], self.colours[games])


class Contrast(NamedTuple):
    log_ratio: float  # ln of the variance between the two sets of games over that within them
    size: float  # 1 / (1 / event games + 1 / earlier games); with more games, a person's own drift shows more


class IdentityNorm(BaseModel, frozen=True):
    """The mean and deviation of an honest `log_ratio`, as [intercept, slope] in the contrast's size."""

    mean: list[float]
    deviation: list[float]

    def z(self, found: Contrast) -> float:
        terms = np.array([1, found.size])
        return float((found.log_ratio - terms @ self.mean) / (terms @ self.deviation))


def usable(sides: Iterable[Side]) -> list[Side]:
    return [side for side in sides if len(side.game.moves) >= MIN_PLIES]


def styles_of(sides: Sequence[Side], predictor: "Predictor") -> Styles:
    return Styles(np.asarray(predictor.game_vectors(sides), float), np.array([side.colour for side in sides]))


def contrast(event: Styles, earlier: Styles) -> Contrast | None:
    """Compare two sets of games by an analysis of variance, or return None if they are too small.

    Each colour is compared separately, or an uneven share of White games would look like a new style.
    """
    if len(event.colours) < MIN_EVENT or len(earlier.colours) < MIN_EARLIER:
        return None
    between, within, degrees_of_freedom = [], 0.0, 0
    for colour in (0, 1):
        now, then = event.vectors[event.colours == colour], earlier.vectors[earlier.colours == colour]
        if len(now) and len(then):
            between.append(((now.mean(0) - then.mean(0)) ** 2).sum() / (1 / len(now) + 1 / len(then)))
            within += sum(((games - games.mean(0)) ** 2).sum() for games in (now, then))
            degrees_of_freedom += len(now) + len(then) - 2
    if degrees_of_freedom < MIN_EVENT or not within:
        return None
    size = 1 / (1 / len(event.colours) + 1 / len(earlier.colours))
    return Contrast(float(np.log(np.mean(between) / (within / degrees_of_freedom) + 1e-9)), size)


def own_contrasts(event: Styles, earlier: Styles) -> list[Contrast]:
    """Return one player's contrasts at up to three set sizes, for calibration."""
    sizes = ((MIN_EVENT, MIN_EARLIER), (9, 12), (MAX_EVENT, MAX_EARLIER))
    found = (contrast(event.take(slice(now)), earlier.take(slice(then))) for now, then in sizes)
    return list(dict.fromkeys(each for each in found if each))


def fit_identity(contrasts: Sequence[Contrast]) -> IdentityNorm:
    ratios, sizes = np.array(contrasts).T
    design = np.stack([np.ones(len(sizes)), sizes], axis=1)
    mean = np.linalg.lstsq(design, ratios)[0]
    # Only the upper half sets the deviation: it is the longer tail, and the one that sends people to review.
    excess = ratios - design @ mean
    above = excess > 0
    slope = max(np.linalg.lstsq(design[above], excess[above])[0][1], 0) * np.sqrt(np.pi / 2)
    level = np.sqrt((excess[above] ** 2).mean())
    slope = min(slope, level / sizes.mean())
    return IdentityNorm(mean=mean.tolist(), deviation=[level - slope * sizes.mean(), slope])
