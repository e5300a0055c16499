"""A position's MoveNet pass, kept until its move is known, so that no position is read twice."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from insight.live.rating_probs import RatingProbs, tallies
from insight.style.habits import HABITS
from models.features.game_arrays import Array
from models.features.move_features import MOVE_FEATURES
from models.inference.policy import PolicyOutput, tokens

_CODE, _LOG_P, _FACTS, _SHOWS, _ODDS = (
    0,
    1,
    2,
    2 + MOVE_FEATURES,
    2 + MOVE_FEATURES + len(HABITS),
)  # where each begins in a row


class PendingPosition(NamedTuple):
    """All are copies, or one game would keep its whole batch alive."""

    vectors: Tensor
    rows: Array  # the rest that is known of each legal move
    means: Array  # the rates of the habits, then what anybody is expected to play

    @classmethod
    def each(cls, outlook: PolicyOutput, appraisal: RatingProbs) -> Iterator["PendingPosition"]:
        positions, anybody = outlook.positions, outlook.anybody
        columns = positions.codes[:, None], anybody.log_p[:, None], positions.facts, appraisal.shows, appraisal.odds
        rows, means = np.concatenate(columns, 1), np.concatenate([appraisal.own_rates(), anybody.expected], 1)
        spans = list(pairwise(positions.offsets.tolist()))
        sizes = [end - start for start, end in spans]
        vectors: list[Tensor] = torch.split_with_sizes_copy(outlook.vectors, sizes)  # type: ignore[func-returns-value, assignment]
        for own, (start, end), mean in zip(vectors, spans, means, strict=True):
            yield cls(own, rows[start:end].copy(), mean.copy())


class PlayedBatch(NamedTuple):
    """The moves that came, one for each waiting position."""

    tokens: Tensor
    tallies: Array
    odds: list[float]
    ranks: list[int]

    @classmethod
    def of(cls, left: Sequence[PendingPosition], codes: Sequence[int]) -> "PlayedBatch":
        chosen = [(each, each.rows[:, _CODE].tolist().index(code)) for each, code in zip(left, codes, strict=True)]
        rows, means = np.array([each.rows[slot] for each, slot in chosen]), np.array([each.means for each in left])
        vectors, odds = torch.stack([each.vectors[slot] for each, slot in chosen]), rows[:, _ODDS].tolist()
        return cls(
            tokens(vectors, rows[:, _FACTS:_SHOWS], rows[:, _LOG_P], means[:, len(HABITS) :]),
            tallies(rows[:, _ODDS:], rows[:, _SHOWS:_ODDS], means[:, : len(HABITS)]),
            odds,
            [1 + int(np.count_nonzero(each.rows[:, _ODDS] > p)) for each, p in zip(left, odds, strict=True)],
        )
