"""Two-covariance PLDA: the likelihood ratio that two sets of games are one player's, whatever their sizes."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from models.features.game_arrays import Array

_MAX_AXES = 160


class Centroids(NamedTuple):
    means: Array
    counts: Array

    @classmethod
    def of(cls, vectors: Array, owners: Array, players: int) -> "Centroids":
        """Rows of zeros, which are games with nothing to go on, do not count."""
        membership = sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (players, len(owners)))
        sums, counts = membership @ vectors, np.bincount(owners, vectors.any(1), players)
        return cls(sums / counts.clip(1)[:, None], counts)


class Plda(NamedTuple):
    centre: Array
    axes: Array  # along these, one player's games have unit variance
    between: Array  # and players differ by this much

    @classmethod
    def fit(cls, vectors: Array, owners: Array, shrink: float = 0.02) -> "Plda":
        known, size = vectors.any(1), vectors.shape[1]
        if not known.any():
            return cls(np.zeros(size), np.zeros((size, 0)), np.zeros(0))  # it never gives evidence
        vectors, owners = vectors[known], np.unique(owners[known], return_inverse=True)[1]
        means, counts = Centroids.of(vectors, owners, owners.max() + 1)
        gaps, centre = vectors - means.astype(vectors.dtype)[owners], means.mean(0)
        within = (gaps.T @ gaps).astype(float) / max(1, len(vectors) - len(means))
        between = (means - centre).T @ (means - centre) / len(means) - within * np.mean(1 / counts)
        within += shrink * (np.diag(within).mean() + 1e-9) * np.eye(len(within))
        spread, axes = linalg.eigh(between, within, subset_by_index=(max(0, size - _MAX_AXES), size - 1))
        return cls(centre, axes, spread.clip(1e-3))

    def evidence(self, queries: Centroids, candidates: Centroids) -> Array:
        """[queries, candidates]: log likelihood ratios; zero where either has no games."""
        asked, known = ((side.means - self.centre) @ self.axes for side in (queries, candidates))
        doubt = 1 / (1 / self.between + candidates.counts[:, None])
        expected, found = doubt * candidates.counts[:, None] * known, np.zeros((len(asked), len(known)))
        for count in np.unique(queries.counts[queries.counts > 0]):
            x, same, other = asked[queries.counts == count], doubt + 1 / count, self.between + 1 / count
            constant = (expected**2 / same + np.log(same / other)).sum(1)
            found[queries.counts == count] = x @ (expected / same).T - (x**2 @ (1 / same - 1 / other).T + constant) / 2
        return found
