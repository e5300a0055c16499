"""Keeps a position's MoveNet output until its move is known, so that no position goes through the network twice."""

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

# The column at which each part of a row begins.
_CODE, _LOG_P, _FEATURES = 0, 1, 2
_SHOWS = _FEATURES + MOVE_FEATURES
_PROBS = _SHOWS + len(HABITS)


class PendingPosition(NamedTuple):
    """One position's share of a batch. The arrays are copies, or one game would keep its whole batch alive."""

    vectors: Tensor  # [legal moves, width]
    rows: Array  # [legal moves, columns]
    means: Array  # the habits' rates, then the expected features of an average player's move

    @classmethod
    def each(cls, policy: PolicyOutput, rated: RatingProbs) -> Iterator["PendingPosition"]:
        """Yield the positions of a batch, in order."""
        positions, baseline = policy.positions, policy.baseline
        columns = positions.codes[:, None], baseline.log_probs[:, None], positions.features, rated.shows, rated.odds
        rows, means = np.concatenate(columns, 1), np.concatenate([rated.own_rates(), baseline.expected], 1)
        spans = list(pairwise(positions.offsets.tolist()))
        sizes = [end - start for start, end in spans]
        vectors: list[Tensor] = torch.split_with_sizes_copy(policy.vectors, sizes)  # type: ignore[func-returns-value, assignment]
        for own, (start, end), mean in zip(vectors, spans, means, strict=True):
            yield cls(own, rows[start:end].copy(), mean.copy())


class PlayedBatch(NamedTuple):
    """The move that was played in each of some pending positions: its token, tally, probability and rank."""

    tokens: Tensor
    tallies: Array
    probs: list[float]
    ranks: list[int]

    @classmethod
    def of(cls, pending: Sequence[PendingPosition], codes: Sequence[int]) -> "PlayedBatch":
        """Pick the move with each code out of its position."""
        chosen = [(each, each.rows[:, _CODE].tolist().index(code)) for each, code in zip(pending, codes, strict=True)]
        rows, means = np.array([each.rows[slot] for each, slot in chosen]), np.array([each.means for each in pending])
        vectors, probs = torch.stack([each.vectors[slot] for each, slot in chosen]), rows[:, _PROBS].tolist()
        return cls(
            tokens(vectors, rows[:, _FEATURES:_SHOWS], rows[:, _LOG_P], means[:, len(HABITS) :]),
            tallies(rows[:, _PROBS:], rows[:, _SHOWS:_PROBS], means[:, : len(HABITS)]),
            probs,
            [1 + int(np.count_nonzero(each.rows[:, _PROBS] > p)) for each, p in zip(pending, probs, strict=True)],
        )
