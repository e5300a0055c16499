"""Carrying a calibration to another engine or search.

Both analyse the same reference positions, in which the moves that people played are known. Whatever differs in the
scores then comes from the analysis, and is taken off.
"""

import numpy as np
from pydantic import BaseModel

from fairplay.context import RATING
from fairplay.ipr import fit_s_and_c
from fairplay.norms import Norm
from fairplay.scores import MoveModels, Scored, Test, score
from fairplay.table import Table
from models.choices import Floats

_SHIFTED = [0, RATING]
UNSHARED = 0.6  # the variance of the difference between two searches' standard scores of one turn


class Anchor(BaseModel, frozen=True):
    """The reference positions, as the calibration's own analysis saw them."""

    gap: float
    s_and_c: list[float]
    excess: dict[Test, list[float]]
    scatter: dict[Test, float]


class Adjustment(BaseModel, frozen=True):
    norms: dict[Test, Norm]
    stretch: float = 1
    s_and_c: list[float] = [0, 0]


def anchor_of(table: Table, models: MoveModels, norms: dict[Test, Norm], stretch: float = 1) -> Anchor:
    excess, scatter = {}, {}
    for test, scored in _engine_scores(table, models, stretch).items():
        left = scored.observed - scored.expected - np.sqrt(scored.variance) * (table.context @ norms[test].bias)
        excess[test] = (left @ table.context[:, _SHIFTED]).tolist()
        scatter[test] = float((left**2).sum() / scored.variance.sum())
    s_and_c = fit_s_and_c(table, models, stretch)[0].tolist()
    return Anchor(gap=_gap(table), s_and_c=s_and_c, excess=excess, scatter=scatter)


def adjust(table: Table, models: MoveModels, norms: dict[Test, Norm], anchor: Anchor) -> Adjustment:
    """`table` is the reference positions under the other analysis."""
    stretch = anchor.gap / _gap(table)
    here, terms, adjusted = anchor_of(table, models, norms, stretch), table.context[:, _SHIFTED], dict(norms)
    for test, scored in _engine_scores(table, models, stretch).items():
        lever = terms.T @ (terms * np.sqrt(scored.variance)[:, None])
        lever[1, 1] += 100  # a reference with one level of player says nothing of the slope
        bias = np.array(norms[test].bias)
        bias[_SHIFTED] += np.linalg.solve(lever, np.subtract(here.excess[test], anchor.excess[test]))
        adjusted[test] = Norm(
            bias=bias.tolist(),
            dependence=norms[test].dependence * here.scatter[test] / anchor.scatter[test],
            personal=np.sqrt(norms[test].personal ** 2 + UNSHARED / len(table)),
        )
    return Adjustment(norms=adjusted, stretch=stretch, s_and_c=np.subtract(here.s_and_c, anchor.s_and_c).tolist())


def _engine_scores(table: Table, models: MoveModels, stretch: float) -> dict[Test, Scored]:
    return {test: scored for test, scored in score(table, models, stretch).items() if test != "think_time"}


def _gap(table: Table) -> float:
    """How far the third move typically trails the first, which tells the size of an engine's pawn."""
    starts = table.menus.starts[table.sizes > 2]
    gaps: Floats = table.pawns[starts] - table.pawns[starts + 2]
    return float(np.exp(np.log(gaps.clip(0.05, 3)).mean())) if len(gaps) else np.nan
