"""Openings: how much better a candidate's own habits explain a query's first moves than MoveNet alone does.

A player repeats a move with odds `(times played + alpha * MoveNet's odds) / (times there + alpha)`. What counts
as "there" is tried in two ways: the very position, and the same moves of their own.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from models.features.game_arrays import Array, LogOdds, ranges
from models.identify.cohort import Cohort, scramble

MOVES = 12
# How alike two situations must be, and how many visits MoveNet's odds are worth there.
SETTINGS = {"position": 0.2, "own moves": 0.5}


class _Counts(NamedTuple):
    """Sorted by key."""

    keys: Array
    owners: Array
    counts: Array
    odds: Array

    @classmethod
    def of(cls, keys: Array, owners: Array, odds: Array) -> "_Counts":
        order = np.lexsort((owners, keys))
        keys, owners = keys[order], owners[order]
        firsts = np.flatnonzero(np.r_[True, (keys[1:] != keys[:-1]) | (owners[1:] != owners[:-1])])
        counts = np.diff(np.r_[firsts, len(keys)])
        return cls(keys[firsts], owners[firsts], counts, np.add.reduceat(odds[order], firsts) / counts)


class Repertoire:
    """Each player's counts of situations and of moves in them, for each of SETTINGS."""

    def __init__(self, cohort: Cohort, log_p: LogOdds, skip: int = 0) -> None:
        table, games, colours = cohort.table, cohort.sides // 2, cohort.sides % 2
        self.players, self.tallies = len(cohort), []
        numbers = np.arange(MOVES)
        real = (numbers >= skip) & (numbers < table.moves_made(games, colours)[:, None])
        if not real.any():
            return
        plies = 2 * numbers + colours[:, None]
        at = table.starts[games, None] + plies
        # A sum of the moves' random numbers names a position whatever their order.
        own = scramble(table.moves.take(at, mode="clip"))
        theirs = scramble(np.where(plies > 0, table.moves.take(at - 1, mode="clip").astype(np.int64) + 2**15, -1))
        before, colour = own.cumsum(1) - own, scramble(plies % 2 + 2**16)
        situations = (before + theirs.cumsum(1) + colour, before + colour)
        which = real.nonzero()[0]
        odds, owners = np.exp(log_p(games[which], plies[real])), cohort.owners[which]
        for situation in situations:
            there = scramble(situation[real])
            self.tallies.append((_Counts.of(there + own[real], owners, odds), _Counts.of(there, owners, odds * 0 + 1)))

    def evidence(self, candidates: "Repertoire") -> Array:
        """[SETTINGS, queries, candidates]: log likelihood ratios."""
        found = np.zeros((len(SETTINGS), self.players * candidates.players))
        for out, alpha, ours, theirs in zip(found, SETTINGS.values(), self.tallies, candidates.tallies, strict=False):
            for sign, query, reference in zip((1, -1), ours, theirs, strict=True):
                _add_gain(out, sign, alpha, query, reference, candidates.players)
        return found.reshape(len(SETTINGS), self.players, candidates.players)


def _add_gain(out: Array, sign: int, alpha: float, query: _Counts, reference: _Counts, candidates: int) -> None:
    """The Dirichlet-multinomial's terms, which cancel for every key that the two do not share."""
    firsts, ends = (reference.keys.searchsorted(query.keys, side) for side in ("left", "right"))
    parts = np.cumsum(ends - firsts) // 2_000_000
    for part in np.split(np.arange(len(firsts)), np.flatnonzero(np.diff(parts)) + 1):
        which, theirs = ranges(firsts[part], (ends - firsts)[part])
        asked, prior, known = query.counts[part], alpha * query.odds[part].astype(float), reference.counts[theirs]
        gain = gammaln((prior + asked)[which] + known) - gammaln(prior[which] + known)
        gain -= (gammaln(prior + asked) - gammaln(prior))[which]
        np.add.at(out, query.owners[part][which] * candidates + reference.owners[theirs], sign * gain)
