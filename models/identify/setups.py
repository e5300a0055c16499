"""Set-ups: where the pieces stand when a player comes out of the opening.

Pawn chains, bishops and kings give a repertoire away even when its moves are not seen, and they show what is alike
in two openings that share no position.
"""

import numpy as np

from models.features.game_arrays import Array, GameArrays
from models.features.rules import boards_at
from models.identify.cohort import Cohort
from models.identify.plda import Centroids

STAGES = (3, 6, 9, 12, 15)  # moves made by the player
SIZE = 12 * 64 + 2 * 2 * 8 + 12 * 3
_AT_ONCE = 4096


def setup_vectors(table: GameArrays, sides: Array, skip: int = 0) -> Array:
    """The mean of the boards that each side faced at STAGES, none of them earlier than the first move that counts.

    Zeros for a side with no move after its first `skip`.
    """
    games, colours = sides // 2, sides % 2
    last = table.moves_made(games, colours) - 1
    vectors = np.zeros((len(sides), SIZE), np.float32)
    for stage, times in zip(*np.unique(np.maximum(STAGES, skip), return_counts=True), strict=True):
        plies = np.where(last < skip, 0, 2 * np.minimum(stage, last) + colours)
        vectors += np.float32(times / len(STAGES)) * _marks(
            boards_at(table.board, table.moves, table.starts[games], plies)
        )
    vectors[last < skip] = 0
    return vectors


def setup_centroids(cohort: Cohort, skip: int = 0) -> Centroids:
    """A part at a time, as the vectors of all games at once would be large."""
    sums, counts, owners = np.zeros((len(cohort), SIZE), np.float32), np.zeros(len(cohort)), cohort.owners
    for first in range(0, len(owners), _AT_ONCE):
        players, who = np.unique(owners[first : first + _AT_ONCE], return_inverse=True)
        part = Centroids.of(
            setup_vectors(cohort.table, cohort.sides[first : first + _AT_ONCE], skip), who, len(players)
        )
        sums[players] += part.means * part.counts[:, None]
        counts[players] += part.counts
    return Centroids(sums / counts.clip(1)[:, None], counts)


def _marks(boards: Array) -> Array:
    """Each piece on each square; files with no pawn, or with two; and how many of each piece are left."""
    planes = (boards[:, None] == np.arange(1, 13, dtype=np.int8)[:, None]).reshape(-1, 12, 8, 8)
    files, left = planes[:, ::6].sum(2, np.int8), planes.sum((2, 3), np.int8)
    parts = planes, files == 0, files > 1, left[..., None] == np.arange(3)
    return np.hstack([part.reshape(len(boards), np.prod(part.shape[1:])) for part in parts])
