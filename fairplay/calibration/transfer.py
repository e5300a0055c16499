"""Carrying a calibration to another engine or search.

Both analyse the same reference positions, in which the moves that people played are known. Whatever differs in the
scores then comes from the analysis, and is taken off.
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
_PULL = np.diag([0, 100, 100])  # a reference with one kind of player says nothing of the slopes
UNSHARED = 0.6  # about the variance of the difference between two searches' standard scores of one turn


class Anchor(BaseModel, frozen=True):
    """The reference positions, as the calibration's own analysis saw them."""

    gap: float
    s_and_c: list[float]
    taste: list[float]
    excess: dict[Test, list[float]]
    scatter: dict[Test, float]


class Adjustment(BaseModel, frozen=True):
    models: MoveModels
    norms: dict[Test, Norm]
    stretch: float = 1
    s_and_c: list[float] = [0, 0]


def anchor_of(table: PositionSet, models: MoveModels, norms: dict[Test, Norm]) -> Anchor:
    scores = _engine_scores(table, models)
    residuals = {test: _residuals(table, scored, norms[test]) for test, scored in scores.items()}
    return Anchor(
        gap=_gap(table),
        s_and_c=fit_s_and_c(table, models, 1)[0].tolist(),
        taste=_taste(table, models).tolist(),
        excess={test: excess.tolist() for test, (excess, _) in residuals.items()},
        scatter={test: scatter for test, (_, scatter) in residuals.items()},
    )


def adjust(table: PositionSet, models: MoveModels, norms: dict[Test, Norm], anchor: Anchor) -> Adjustment:
    """`table` is the reference positions under the other analysis, decided ones included."""
    stretch = 1.0
    for _ in range(6):  # which positions count depends on the size of the pawn, and that is measured on them
        stretch *= anchor.gap / _gap(_rescaled(table, stretch))
    table = _rescaled(table, stretch)
    s_and_c = fit_s_and_c(table, models, 1)[0] - anchor.s_and_c
    regan, honest = np.array(models.regan_weights), np.array(models.honest_weights)
    regan[0] += s_and_c
    honest[0] += _taste(table, models) - anchor.taste
    models = models.model_copy(update={"regan_weights": regan.tolist(), "honest_weights": honest.tolist()})

    terms, adjusted = table.context[:, _SHIFTED], dict(norms)
    for test, scored in _engine_scores(table, models).items():
        excess, scatter = _residuals(table, scored, norms[test])
        lever = terms.T @ (terms * np.sqrt(scored.variance)[:, None])
        bias = np.array(norms[test].bias)
        bias[_SHIFTED] += np.linalg.solve(lever + _PULL, excess - anchor.excess[test])
        adjusted[test] = Norm(
            bias=bias.tolist(),
            dependence=norms[test].dependence * scatter / anchor.scatter[test],
            personal=np.sqrt(norms[test].personal ** 2 + len(_SHIFTED) * UNSHARED / len(table)),
        )
    return Adjustment(models=models, norms=adjusted, stretch=stretch, s_and_c=s_and_c.tolist())


def _engine_scores(table: PositionSet, models: MoveModels) -> dict[Test, TurnScores]:
    return {test: scored for test, scored in score(table, models).items() if test != "think_time"}


def _residuals(table: PositionSet, scored: TurnScores, norm: Norm) -> tuple[Floats, float]:
    """Their sums against the shifted features, and their variance over what the model claims."""
    left = scored.observed - scored.expected - np.sqrt(scored.variance) * (table.context @ norm.bias)
    return left @ table.context[:, _SHIFTED], float((left**2).sum() / scored.variance.sum())


def _taste(table: PositionSet, models: MoveModels) -> Floats:
    """What to add to the honest model's weights, in every context, to fit these turns best."""
    likelihood, usual = choice_likelihood(table), table.context @ models.honest_weights
    start = np.zeros((1, usual.shape[1]))
    return np.asarray(fit_weights(lambda extra: likelihood(usual + extra), np.ones((len(table), 1)), start, 4)[0][0])


def _rescaled(table: PositionSet, stretch: float) -> PositionSet:
    scaled = replace(table, pawns=table.pawns * stretch)
    return scaled.where(np.abs(scaled.pawns[table.menus.starts]) <= DECIDED / 100)


def _gap(table: PositionSet) -> float:
    """How far the third move typically trails the first, which tells the size of an engine's pawn."""
    starts = table.menus.starts[table.sizes > 2]
    return float(np.exp(np.log((table.pawns[starts] - table.pawns[starts + 2]).clip(0.05, 3)).mean()))
