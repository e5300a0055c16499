"""Encodes ratings, time control and clock as the input of the preference network."""

import numpy as np

from models.features import entry
from models.features.bitboards import Floats

_MIN_RATING, _STEP, _KNOTS = 600, 200, 13
CONTEXT = 2 * _KNOTS + 9


@entry
def context_features(fields: Floats, otb: int, chess_com: int) -> Floats:
    """Turn a PlayerContext's fields [5, n] into features [n, CONTEXT]. A NaN leaves zeros and sets a flag."""
    out = np.zeros((fields.shape[1], CONTEXT), np.float32)
    for i in range(len(out)):
        rating, opponent, duration, clock, site = fields[0, i], fields[1, i], fields[2, i], fields[3, i], fields[4, i]
        for who in range(2):
            if not np.isnan(fields[who, i]):  # piecewise linear: the two nearest knots share the weight
                place = min(max((fields[who, i] - _MIN_RATING) / _STEP, 0), _KNOTS - 1)
                below = min(int(place), _KNOTS - 2)
                out[i, who * _KNOTS + below], out[i, who * _KNOTS + below + 1] = below + 1 - place, place - below
        n = 2 * _KNOTS
        if not np.isnan(duration):
            out[i, n] = np.log(min(max(duration, 15), 7200)) - 5.7
        if not np.isnan(clock):
            out[i, n + 1], out[i, n + 2] = np.log1p(min(max(clock, 0), 7200)) - 4.5, np.exp(-clock / 15)
        flags = (
            np.isnan(duration),
            np.isnan(clock),
            np.isnan(rating),
            np.isnan(opponent),
            site == otb,
            site == chess_com,
        )
        for flag in range(len(flags)):
            out[i, n + 3 + flag] = flags[flag]
    return out
