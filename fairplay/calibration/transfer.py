"""Transfers a calibration to another engine or search.

Both analyse the same reference positions, in which the moves that people played are known. Any difference in the scores
then comes from the analysis, and is subtracted.
"""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from fairplay.analysis import DECIDED
from fairplay.stats.context import FEATURES
from fairplay.stats.ipr import fit_s_and_c
from fairplay.stats.norms import Norm
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import MoveModels, Test, TurnScores, choice_likelihood, score
from fairplay.stats.segments import Floats, fit_weights

_SHIFTED = [FEATURES.index(name) for name in ("1", "rating", "time")]
_RIDGE = np.diag([0, 100, 100])  # a reference with one kind of player says nothing of the slopes
UNSHARED = 0.6  # about the variance of the difference between two searches' standard scores of one turn


class Anchor(BaseModel, frozen=True):
    """Statistics of the reference positions under the calibration's own analysis."""

    gap: float
    s_and_c: list[float]
    taste: list[float]  # see `_honest_offset`
    excess: dict[Test, list[float]]
    scatter: dict[Test, float]


class Adjustment(BaseModel, frozen=True):
    models: MoveModels
    norms: dict[Test, Norm]
    stretch: float = 1  # the eval scale, which converts the engine's pawns to the calibration's
    s_and_c: list[float] = [0, 0]  # the engine's offset in (ln s, ln c)


def anchor_of(positions: PositionSet, models: MoveModels, norms: dict[Test, Norm]) -> Anchor:
    scores = _engine_scores(positions, models)
    by_test = {test: _residuals(positions, scored, norms[test]) for test, scored in scores.items()}
    return Anchor(
        gap=_gap(positions),
        s_and_c=fit_s_and_c(positions, models, 1)[0].tolist(),
        taste=_honest_offset(positions, models).tolist(),
        excess={test: excess.tolist() for test, (excess, _) in by_test.items()},
        scatter={test: scatter for test, (_, scatter) in by_test.items()},
    )


def adjust(positions: PositionSet, models: MoveModels, norms: dict[Test, Norm], anchor: Anchor) -> Adjustment:
    """Fit the adjustment, from the reference positions under the other analysis, decided ones included."""
    eval_scale = 1.0
    for _ in range(6):  # which positions count depends on the scale, which is measured on them
        eval_scale *= anchor.gap / _gap(_rescaled(positions, eval_scale))
    positions = _rescaled(positions, eval_scale)
    s_and_c = fit_s_and_c(positions, models, 1)[0] - anchor.s_and_c
    regan, honest = np.array(models.regan_weights), np.array(models.honest_weights)
    regan[0] += s_and_c
    honest[0] += _honest_offset(positions, models) - anchor.taste
    models = models.model_copy(update={"regan_weights": regan.tolist(), "honest_weights": honest.tolist()})

    terms, adjusted = positions.context[:, _SHIFTED], dict(norms)
    for test, scored in _engine_scores(positions, models).items():
        excess, scatter = _residuals(positions, scored, norms[test])
        lever = terms.T @ (terms * np.sqrt(scored.variance)[:, None])
        bias = np.array(norms[test].bias)
        bias[_SHIFTED] += np.linalg.solve(lever + _RIDGE, excess - anchor.excess[test])
        adjusted[test] = Norm(
            bias=bias.tolist(),
            dependence=norms[test].dependence * scatter / anchor.scatter[test],
            personal=np.sqrt(norms[test].personal ** 2 + len(_SHIFTED) * UNSHARED / len(positions)),
        )
    return Adjustment(models=models, norms=adjusted, stretch=eval_scale, s_and_c=s_and_c.tolist())


def _engine_scores(positions: PositionSet, models: MoveModels) -> dict[Test, TurnScores]:
    return {test: scored for test, scored in score(positions, models).items() if test != "think_time"}


def _residuals(positions: PositionSet, scored: TurnScores, norm: Norm) -> tuple[Floats, float]:
    """Return the residuals' sums against the shifted features, and their variance relative to the model's."""
    residuals = scored.observed - scored.expected - np.sqrt(scored.variance) * (positions.context @ norm.bias)
    return residuals @ positions.context[:, _SHIFTED], float((residuals**2).sum() / scored.variance.sum())


def _honest_offset(positions: PositionSet, models: MoveModels) -> Floats:
    """Return the offset to the honest model's weights, the same in every context, that best fits these positions."""
    likelihood, usual = choice_likelihood(positions), positions.context @ models.honest_weights
    start = np.zeros((1, usual.shape[1]))
    offset, _ = fit_weights(lambda extra: likelihood(usual + extra), np.ones((len(positions), 1)), start, 4)
    return np.asarray(offset[0])


def _rescaled(positions: PositionSet, eval_scale: float) -> PositionSet:
    scaled = replace(positions, pawns=positions.pawns * eval_scale)
    return scaled.where(np.abs(scaled.pawns[positions.segments.starts]) <= DECIDED / 100)


def _gap(positions: PositionSet) -> float:
    """Return the geometric mean gap in pawns between the best and the third move, which measures an engine's scale."""
    starts = positions.segments.starts[positions.sizes > 2]
    return float(np.exp(np.log((positions.pawns[starts] - positions.pawns[starts + 2]).clip(0.05, 3)).mean()))
