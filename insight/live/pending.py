"""Keeps a position's MoveNet output until its move is known, so that no position goes through the network twice."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from insight.live.rating_probs import RatingProbs, tallies
from insight.style.habits import HABITS
from insight.style.tally import LEVELS
from models.features.game_arrays import Array
from models.features.move_features import MOVE_FEATURES
from models.inference.policy import PolicyOutput, tokens

# The column at which each part of a row begins. The move's vector comes last, after its probabilities.
_CODE, _LOG_P, _FEATURES = 0, 1, 2
_SHOWS = _FEATURES + MOVE_FEATURES
_PROBS = _SHOWS + len(HABITS)
_VECTOR = _PROBS + 1 + len(LEVELS)


class PendingPosition(NamedTuple):
    """One position's share of a batch. The arrays are copies, or one game would keep its whole batch alive."""

    rows: Array  # [legal moves, columns]
    means: Array  # the habits' rates, then the expected features of an average player's move

    @classmethod
    def each(cls, policy: PolicyOutput, rated: RatingProbs) -> Iterator["PendingPosition"]:
        """Yield the positions of a batch, in order."""
        positions, (log_probs, expected) = policy.positions, (part.cpu().numpy() for part in policy.baseline())
        columns = positions.codes[:, None], log_probs[:, None], positions.features, rated.shows, rated.odds
        rows, means = (
            np.concatenate([*columns, policy.host_vectors], 1),
            np.concatenate([rated.own_rates(), expected], 1),
        )
        for (start, end), mean in zip(pairwise(positions.offsets.tolist()), means, strict=True):
            yield cls(rows[start:end].copy(), mean.copy())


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
        probs, parts = rows[:, _PROBS].tolist(), (rows[:, _VECTOR:], rows[:, _FEATURES:_SHOWS], rows[:, _LOG_P])
        return cls(
            tokens(*map(torch.from_numpy, (*parts, means[:, len(HABITS) :]))),
            tallies(rows[:, _PROBS:_VECTOR], rows[:, _SHOWS:_PROBS], means[:, : len(HABITS)]),
            probs,
            [1 + int(np.count_nonzero(each.rows[:, _PROBS] > p)) for each, p in zip(pending, probs, strict=True)],
        )
