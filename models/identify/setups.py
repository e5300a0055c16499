"""Set-ups: where the pieces stand as a player comes out of the opening.

Pawn chains, bishops and kings reveal a repertoire even when its moves are skipped, and show what two openings have in
common when they share no position.
"""

import numpy as np

from models.features.game_arrays import Array, GameArrays
from models.identify.cohort import Cohort
from models.identify.plda import Centroids

STAGES = (3, 6, 9, 12, 15)  # moves made by the player
SIZE = 12 * 64 + 2 * 2 * 8 + 12 * 3
_AT_ONCE = 4096


def setup_vectors(arrays: GameArrays, sides: Array, skip: int = 0) -> Array:
    """Return [sides, SIZE]: the mean features of each side's boards at STAGES, none earlier than move `skip`.

    A side with no move after its first `skip` gets zeros.
    """
    games, colours = sides // 2, sides % 2
    last = arrays.moves_made(games, colours) - 1
    vectors = np.zeros((len(sides), SIZE), np.float32)
    for stage, times in zip(*np.unique(np.maximum(STAGES, skip), return_counts=True), strict=True):
        plies = np.where(last < skip, 0, 2 * np.minimum(stage, last) + colours)
        vectors += np.float32(times / len(STAGES)) * _board_features(arrays.piece_planes(games, plies))
    vectors[last < skip] = 0
    return vectors


def setup_centroids(cohort: Cohort, skip: int = 0) -> Centroids:
    """Average the set-ups by player, in batches to bound memory."""
    sums, counts, owners = np.zeros((len(cohort), SIZE), np.float32), np.zeros(len(cohort)), cohort.owners
    for first in range(0, len(owners), _AT_ONCE):
        players, who = np.unique(owners[first : first + _AT_ONCE], return_inverse=True)
        part = Centroids.of(
            setup_vectors(cohort.arrays, cohort.sides[first : first + _AT_ONCE], skip), who, len(players)
        )
        sums[players] += part.means * part.counts[:, None]
        counts[players] += part.counts
    return Centroids(sums / counts.clip(1)[:, None], counts)


def _board_features(planes: Array) -> Array:
    """Flatten piece planes, and add flags for files with no pawn or several, and for 0, 1 or 2 of each piece."""
    files, left = planes[:, ::6].sum(2, np.int8), planes.sum((2, 3), np.int8)
    parts = planes, files == 0, files > 1, left[..., None] == np.arange(3)
    return np.hstack([part.reshape(len(planes), np.prod(part.shape[1:])) for part in parts])
