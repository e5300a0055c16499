"""Softmax over ragged batches, in which position i has the rows `offsets[i]:offsets[i + 1]`, one for each legal move.

PyTorch would pad every position to the longest, and then spend its time on many tiny matrix products.
"""

import numpy as np

from models.features import summing
from models.features.bitboards import Floats, Ints


@summing
def log_softmax(vectors: Floats, preferences: Floats, offsets: Ints) -> Floats:
    """Return log-probabilities [rows, k], from move vectors [rows, width] and preferences [positions, k, width]."""
    log_probs = np.empty((offsets[-1], preferences.shape[1]), np.float32)
    for position in range(len(preferences)):
        rows = range(offsets[position], offsets[position + 1])
        for k in range(preferences.shape[1]):
            top, total = np.float32(-np.inf), np.float32(0)
            for row in rows:
                logit = np.float32(0)
                for i in range(vectors.shape[1]):
                    logit += vectors[row, i] * preferences[position, k, i]
                log_probs[row, k], top = logit, max(top, logit)
            for row in rows:
                total += np.exp(log_probs[row, k] - top)
            log_total = top + np.log(total)
            for row in rows:
                log_probs[row, k] -= log_total
    return log_probs


@summing
def expected(probs: Floats, values: Floats, offsets: Ints) -> Floats:
    """Return the expectations [positions, k, columns] of values [rows, columns] under probabilities [rows, k]."""
    means = np.zeros((len(offsets) - 1, probs.shape[1], values.shape[1]), np.float32)
    for position in range(len(means)):
        for row in range(offsets[position], offsets[position + 1]):
            for k in range(probs.shape[1]):
                p = probs[row, k]
                for column in range(values.shape[1]):
                    means[position, k, column] += p * values[row, column]
    return means
