"""Derives, from one MoveNet pass, each move's probability at every rating and what it adds to its player's tally."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from insight.style.habits import HABITS
from insight.style.tally import LEVELS
from models.features.game_arrays import SITES, Array
from models.features.move_features import NAMES
from models.features.softmax import expected
from models.inference.policy import PolicyOutput
from models.nets.move_net import PlayerContext

_COLUMN = {name: column for column, name in enumerate(NAMES)}
_OTB, _LICHESS = SITES.index("otb"), SITES.index("lichess")


@dataclass(frozen=True)
class RatingProbs:
    """One row for each legal move. The probabilities are at the mover's own rating, then at each of LEVELS."""

    offsets: Array
    odds: Array  # [rows, 1 + LEVELS]
    shows: Array  # [rows, HABITS]: 1 where the move shows the habit

    @classmethod
    def of(cls, policy: PolicyOutput, context: PlayerContext) -> "RatingProbs":
        positions = policy.positions
        feature = cache(lambda name: positions.features[:, _COLUMN[name]].copy())
        shows = np.array([habit.counts(feature) for habit in HABITS], np.float32).T.copy()
        return cls(positions.offsets, np.exp(policy.log_probs(_at_every_level(context))), shows)

    def own_rates(self) -> Array:
        """Return [positions, HABITS]: the chance of a move that shows each habit, at the mover's rating."""
        return expected(self.odds[:, :1].copy(), self.shows, self.offsets)[:, 0]

    def level_rates(self) -> Array:
        """Return [positions, LEVELS, HABITS]: the same chance at each level."""
        return expected(self.odds, self.shows, self.offsets)[:, 1:]


def tallies(probs: Array, shows: Array, rates: Array) -> Array:
    """Return [moves, TALLY]: what each move played adds to its player's tally.

    `probs` and `shows` are the moves' rows of a RatingProbs, and `rates` is their positions' `own_rates`.
    """
    return np.concatenate([np.log(np.maximum(probs[:, 1:], 1e-9)), shows, rates, np.maximum(rates * (1 - rates), 0)], 1)


def _at_every_level(context: PlayerContext) -> PlayerContext:
    """Return the mover's own context, then one for two players of each level.

    At those levels, over-the-board games are read on Lichess's rating scale.
    """
    every = PlayerContext(*np.array(context, np.float32)[..., None].repeat(1 + len(LEVELS), 2))
    every.rating[:, 1:] = every.opponent[:, 1:] = LEVELS
    every.site[context.site == _OTB, 1:] = _LICHESS
    return every
