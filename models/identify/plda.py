"""Two-covariance PLDA, which scores whether two sets of games, of any sizes, come from one player."""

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
        """Average game vectors by player. A row of zeros stands for a game without data, and is not counted."""
        membership = sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (players, len(owners)))
        sums, counts = membership @ vectors, np.bincount(owners, vectors.any(1), players)
        return cls(sums / counts.clip(1)[:, None], counts)


class Plda(NamedTuple):
    centre: Array
    axes: Array  # [size, axes]: a projection that whitens the within-player covariance
    between: Array  # the between-player variance along each axis

    @classmethod
    def fit(cls, vectors: Array, owners: Array, shrink: float = 0.02) -> "Plda":
        known, size = vectors.any(1), vectors.shape[1]
        if not known.any():
            return cls(np.zeros(size), np.zeros((size, 0)), np.zeros(0))  # it never gives evidence
        vectors, owners = vectors[known], np.unique(owners[known], return_inverse=True)[1]
        means, counts = Centroids.of(vectors, owners, owners.max() + 1)
        residuals, centre = vectors - means.astype(vectors.dtype)[owners], means.mean(0)
        within = (residuals.T @ residuals).astype(float) / max(1, len(vectors) - len(means))
        between = (means - centre).T @ (means - centre) / len(means) - within * np.mean(1 / counts)
        within += shrink * (np.diag(within).mean() + 1e-9) * np.eye(len(within))
        spread, axes = linalg.eigh(between, within, subset_by_index=(max(0, size - _MAX_AXES), size - 1))
        return cls(centre, axes, spread.clip(1e-3))

    def evidence(self, queries: Centroids, candidates: Centroids) -> Array:
        """Return log-likelihood ratios [queries, candidates], which are zero where either has no games."""
        asked, known = ((side.means - self.centre) @ self.axes for side in (queries, candidates))
        variance = 1 / (1 / self.between + candidates.counts[:, None])
        expected, ratios = variance * candidates.counts[:, None] * known, np.zeros((len(asked), len(known)))
        for count in np.unique(queries.counts[queries.counts > 0]):
            x, same, other = asked[queries.counts == count], variance + 1 / count, self.between + 1 / count
            constant = (expected**2 / same + np.log(same / other)).sum(1)
            ratios[queries.counts == count] = x @ (expected / same).T - (x**2 @ (1 / same - 1 / other).T + constant) / 2
        return ratios
