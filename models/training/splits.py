"""What is held out of training for validation. The test games are in files of their own."""

import zlib

import numpy as np

from models.features.game_arrays import Array, GameArrays

_CHUNK = 1_000_000


def validation_games(games: Array) -> Array:
    """Return a mask of the games that MoveNet never trains on: one in a hundred."""
    held: Array = games % 100 == 7
    return held


def validation_players(arrays: GameArrays) -> Array:
    """Return a mask of the players whose style is never trained on: one in eight, by name."""
    return np.array([zlib.crc32(name.casefold().encode()) % 8 == 0 for name in arrays.names], bool)


def games_per_player(arrays: GameArrays) -> Array:
    counts = np.zeros(len(arrays.names) + 1, np.int64)
    for first in range(0, len(arrays), _CHUNK):
        counts += np.bincount(arrays.info["player"][first : first + _CHUNK].ravel() + 1, minlength=len(counts))
    return counts[1:]
