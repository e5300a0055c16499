"""The space in which a player is compared with the masters. It does not import torch.

A similarity is the sum of three parts. The main one is a weighted cosine between how the player and the master depart
from the usual in each fact (see `facts`), so it has a term for every opening move, square and pattern. The second is a
cosine between their style vectors, and the third a small offset for each master.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from insight.masters.facts import Half, facts_of, is_opening, occasion_of
from models.features.game_arrays import Array

NETWORK_SHARE = 0.1  # of a similarity
# A share is shrunk towards the usual one as if by this many more games.
PLAYER_PRIOR, MASTER_PRIOR = 8, 32
MIN_SHARE = 1 / 30  # an opening move that a master plays less often is an experiment, and makes nobody like them


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


@dataclass(frozen=True)
class Vocabulary:
    """The facts that are common enough to count."""

    facts: Array  # sorted
    usual: Array  # each one's share of its occasions, among masters and amateurs together

    @cached_property
    def occasions(self) -> Array:
        """Return the index of each fact's occasion."""
        return self.facts.searchsorted(occasion_of(self.facts))

    def count(self, halves: Sequence[Half]) -> sparse.csr_array:
        """Return [games, facts]."""
        return self.matrix(*facts_of(halves), len(halves))

    def matrix(self, owners: Array, facts: Array, games: int) -> sparse.csr_array:
        columns = self.facts.searchsorted(facts).clip(0, len(self.facts) - 1)
        known = self.facts[columns] == facts
        ones = np.ones(known.sum(), np.float32)
        return sparse.csr_array((ones, (owners[known], columns[known])), (games, len(self.facts)))

    def departures(self, counts: Array, prior: float = PLAYER_PRIOR) -> Array:
        """Return how far each share is from the usual one. Square roots make a rare choice stand out."""
        shares = (counts + prior * self.usual) / (counts[..., self.occasions] + prior)
        departures: Array = np.sqrt(shares, dtype=np.float32) - np.sqrt(self.usual)
        return departures

    def contrasts(self, masters: Array) -> Array:
        """Return how each master departs from the others, from their counts [masters, facts]."""
        departures = self.departures(masters, MASTER_PRIOR)
        contrasts = departures - departures.mean(0)
        experiments = is_opening(self.facts) & (masters < MIN_SHARE * masters[..., self.occasions])
        kept: Array = np.where(experiments, np.minimum(contrasts, 0), contrasts)
        return kept


@dataclass(frozen=True)
class MatchSpace(Vocabulary):
    counts: Array  # [masters, facts]
    scales: Array  # [facts], the square roots of the cosine's weights
    offsets: Array  # [masters]
    centre: Array
    lens: Array  # [size, dimensions]: projects a centred style vector so that strength and speed do not show
    styles: Array  # the masters through that lens, as unit vectors

    @cached_property
    def masters(self) -> Array:
        """Return the masters as unit vectors [masters, facts]."""
        return unit(self.contrasts(self.counts) * self.scales)

    @cached_property
    def shares(self) -> Array:
        """Return [2, masters, facts]: each fact's share of its occasions for a master, and for the others together."""
        counts = np.stack([self.counts, self.counts.sum(0) - self.counts])
        shares: Array = counts / counts[..., self.occasions].clip(1)
        return shares

    def direction(self, counts: Array) -> Array:
        """Return players as unit vectors. Times a master's, each element is one fact's term of their similarity."""
        return unit(self.departures(counts) * self.scales)

    def on_the_board(self, counts: Array) -> Array:
        """Return the similarities [..., masters] without the network's part."""
        similarities: Array = (1 - NETWORK_SHARE) * (self.direction(counts) @ self.masters.T + self.offsets)
        return similarities

    def by_network(self, vectors: Array) -> Array:
        similarities: Array = NETWORK_SHARE * unit((vectors - self.centre) @ self.lens) @ self.styles.T
        return similarities

    def similarities(self, counts: Array, vectors: Array) -> Array:
        """Return [..., masters], from players' counts of the facts and the means of their style vectors."""
        similarities: Array = self.on_the_board(counts) + self.by_network(vectors)
        return similarities
