"""Compile, or load from the cache, before the first real position, and say so when it takes a while."""

import sys
from functools import cache

import numpy as np

from models.features import CACHE
from models.features.context import context_features
from models.features.encode import encode
from models.features.rules import START, boards_at, first_illegal
from models.features.softmax import expected, log_softmax, openness


@cache
def warm_up() -> None:
    if not any(CACHE.glob("*/encode.*.nbc")):
        print("Compiling the chess code. This happens once, and takes about half a minute.", file=sys.stderr)
    moves, zero = np.zeros(0, np.uint16), np.zeros(1, np.int64)
    first_illegal(START, moves, np.zeros(2, np.int64), zero)
    boards_at(START, moves, zero, zero)
    ones, offsets = np.ones((5, 1), np.float32), np.array([0, 5])
    context_features(ones, 0, 0)
    expected(log_softmax(ones, ones[:1, None], offsets), ones, offsets)
    openness(ones.ravel(), offsets)
    encode(START, moves, zero, zero)
