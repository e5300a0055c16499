"""What is held out of training for validation. The test games are in files of their own."""

import zlib

import numpy as np

from models.features.game_arrays import Array, GameArrays

_CHUNK = 1_000_000


def validation_games(games: Array) -> Array:
    """One game in a hundred, for the move odds."""
    held: Array = games % 100 == 7
    return held


def validation_players(arrays: GameArrays) -> Array:
    """One player in eight, by name, for style."""
    return np.array([zlib.crc32(name.casefold().encode()) % 8 == 0 for name in arrays.names], bool)


def games_per_player(arrays: GameArrays) -> Array:
    counts = np.zeros(len(arrays.names) + 1, np.int64)
    for first in range(0, len(arrays), _CHUNK):
        counts += np.bincount(arrays.info["player"][first : first + _CHUNK].ravel() + 1, minlength=len(counts))
    return counts[1:]
