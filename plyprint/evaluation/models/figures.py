"""A measured figure with its interval."""

from typing import NamedTuple

import numpy as np

from models.features.game_arrays import Array


class Figure(NamedTuple):
    section: str
    name: str
    value: float
    low: float
    high: float
    of: str  # what it was measured on
    form: str = ".1%"

    def text(self) -> str:
        return f"{self.value:{self.form}} ({self.low:{self.form}} to {self.high:{self.form}})"


def mean_of(section: str, name: str, values: Array, clusters: Array, of: str, form: str = ".1%") -> list[Figure]:
    """Return the mean with a 95% bootstrap interval over clusters (games or players), or [] if there is no data."""
    if not len(values):
        return []
    clusters = np.unique(clusters, return_inverse=True)[1]
    sums, counts = np.bincount(clusters, values), np.bincount(clusters)
    draws = np.random.default_rng(0).integers(len(sums), size=(1000, len(sums)))
    low, high = np.quantile(sums[draws].sum(1) / counts[draws].sum(1), (0.025, 0.975))
    return [Figure(section, name, float(np.mean(values)), float(low), float(high), of, form)]
