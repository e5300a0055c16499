"""Odds over positions with any number of legal moves. Position i has the rows `offsets[i]:offsets[i + 1]`.

PyTorch would pad every position to the longest, and then spend its time on many tiny matrix products.
"""

import numpy as np

from models.features import summing
from models.features.bitboards import Floats, Ints


@summing
def log_softmax(vectors: Floats, tastes: Floats, offsets: Ints) -> Floats:
    """[rows, tastes], from vectors [rows, width] and tastes [positions, tastes, width]."""
    logs = np.empty((offsets[-1], tastes.shape[1]), np.float32)
    for position in range(len(tastes)):
        rows = range(offsets[position], offsets[position + 1])
        for taste in range(tastes.shape[1]):
            top, total = np.float32(-np.inf), np.float32(0)
            for row in rows:
                logit = np.float32(0)
                for i in range(vectors.shape[1]):
                    logit += vectors[row, i] * tastes[position, taste, i]
                logs[row, taste], top = logit, max(top, logit)
            for row in rows:
                total += np.exp(logs[row, taste] - top)
            whole = top + np.log(total)
            for row in rows:
                logs[row, taste] -= whole
    return logs


@summing
def expected(odds: Floats, values: Floats, offsets: Ints) -> Floats:
    """[positions, tastes, columns], from odds [rows, tastes] and values [rows, columns]."""
    means = np.zeros((len(offsets) - 1, odds.shape[1], values.shape[1]), np.float32)
    for position in range(len(means)):
        for row in range(offsets[position], offsets[position + 1]):
            for taste in range(odds.shape[1]):
                p = odds[row, taste]
                for column in range(values.shape[1]):
                    means[position, taste, column] += p * values[row, column]
    return means


@summing
def openness(logs: Floats, offsets: Ints) -> Floats:
    """For each position: the entropy of its odds, the highest of them, and the log of 1 + its number of moves."""
    found = np.zeros((len(offsets) - 1, 3), np.float32)
    for position in range(len(found)):
        for log_p in logs[offsets[position] : offsets[position + 1]]:
            found[position, 0] -= np.exp(log_p) * log_p
            found[position, 1] = max(found[position, 1], np.exp(log_p))
        found[position, 2] = np.log1p(offsets[position + 1] - offsets[position])
    return found
