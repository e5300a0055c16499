"""Scores how much better a candidate's opening repertoire explains a query's first moves than MoveNet alone does.

A player chooses a move with probability `(times played + alpha * MoveNet's probability) / (visits + alpha)`. Visits are
counted under two keys: the position, and the player's own moves whatever the opponent played.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from models.features.game_arrays import Array, LogProbs, ranges
from models.identify.cohort import Cohort, scramble

MOVES = 12
# Each key's alpha: the number of visits that MoveNet's prior is worth.
SETTINGS = {"position": 0.2, "own moves": 0.5}


class _Counts(NamedTuple):
    """How often each player met each key, and MoveNet's mean probability there, sorted by key."""

    keys: Array
    owners: Array
    counts: Array
    probs: Array

    @classmethod
    def of(cls, keys: Array, owners: Array, probs: Array) -> "_Counts":
        order = np.lexsort((owners, keys))
        keys, owners = keys[order], owners[order]
        firsts = np.flatnonzero(np.r_[True, (keys[1:] != keys[:-1]) | (owners[1:] != owners[:-1])])
        counts = np.diff(np.r_[firsts, len(keys)])
        return cls(keys[firsts], owners[firsts], counts, np.add.reduceat(probs[order], firsts) / counts)


class OpeningCounts:
    """Each player's counts of moves and of visits, under each key of SETTINGS."""

    def __init__(self, cohort: Cohort, log_probs: LogProbs, skip: int = 0) -> None:
        arrays, games, colours = cohort.arrays, cohort.sides // 2, cohort.sides % 2
        self.players, self.tallies = len(cohort), []
        numbers = np.arange(MOVES)
        mask = (numbers >= skip) & (numbers < arrays.moves_made(games, colours)[:, None])
        if not mask.any():
            return
        plies = 2 * numbers + colours[:, None]
        at = arrays.starts[games, None] + plies
        # Summing the moves' hashes gives transpositions the same key.
        own = scramble(arrays.moves.take(at, mode="clip"))
        theirs = scramble(np.where(plies > 0, arrays.moves.take(at - 1, mode="clip").astype(np.int64) + 2**15, -1))
        before, colour = own.cumsum(1) - own, scramble(plies % 2 + 2**16)
        situations = (before + theirs.cumsum(1) + colour, before + colour)
        which = mask.nonzero()[0]
        probs, owners = np.exp(log_probs(games[which], plies[mask])), cohort.owners[which]
        for situation in situations:
            keys = scramble(situation[mask])
            self.tallies.append((_Counts.of(keys + own[mask], owners, probs), _Counts.of(keys, owners, probs * 0 + 1)))

    def evidence(self, candidates: "OpeningCounts") -> Array:
        """Return log-likelihood ratios [SETTINGS, queries, candidates]."""
        ratios = np.zeros((len(SETTINGS), self.players * candidates.players))
        for out, alpha, ours, theirs in zip(ratios, SETTINGS.values(), self.tallies, candidates.tallies, strict=False):
            for sign, query, reference in zip((1, -1), ours, theirs, strict=True):
                _add_gain(out, sign, alpha, query, reference, candidates.players)
        return ratios.reshape(len(SETTINGS), self.players, candidates.players)


def _add_gain(out: Array, sign: int, alpha: float, query: _Counts, reference: _Counts, candidates: int) -> None:
    """Add the Dirichlet-multinomial terms of the shared keys to `out`. Those of all other keys cancel."""
    firsts, ends = (reference.keys.searchsorted(query.keys, side) for side in ("left", "right"))
    parts = np.cumsum(ends - firsts) // 2_000_000
    for part in np.split(np.arange(len(firsts)), np.flatnonzero(np.diff(parts)) + 1):
        which, theirs = ranges(firsts[part], (ends - firsts)[part])
        asked, prior, known = query.counts[part], alpha * query.probs[part].astype(float), reference.counts[theirs]
        gain = gammaln((prior + asked)[which] + known) - gammaln(prior[which] + known)
        gain -= (gammaln(prior + asked) - gammaln(prior))[which]
        np.add.at(out, query.owners[part][which] * candidates + reference.owners[theirs], sign * gain)
