"""A nearest-neighbour correction of the policy, from what one player chose before in similar positions.

A linear preference cannot memorise a repertoire. So each earlier position (a precedent) is weighted by its similarity
to the current one, and a move gains by how much more often it was played there than MoveNet expected.
"""

from typing import NamedTuple

import numpy as np

from models.features.game_arrays import Array, GameArrays, ranges
from models.inference.devices import DeviceConfig
from models.inference.openings import PLIES
from models.inference.policy import PolicyOutput
from models.nets.move_net import MoveNet, PlayerContext, Positions

_NEAREST = 48


class _Kernel(NamedTuple):
    """A precedent weighs `exp(-costs . differences)`. Counts are smoothed by `prior * probability ** power`."""

    costs: tuple[float, float, float]  # per difference in the mover's pieces, the opponent's, and the colour
    prior: float
    power: float
    weight: float


# Fitted by maximum likelihood on 20 + 20 games each of 500 training players.
_NARROW = _Kernel((3.5, 0.73, 11), 0.16, 0.72, 0.49)
_WIDE = _Kernel((0.26, 0.07, 0.6), 0.28, 0.28, 0.76)


class Precedents:
    def __init__(
        self, net: MoveNet, device_config: DeviceConfig, arrays: GameArrays, games: Array, colours: Array
    ) -> None:
        self._net, self._device_config, self._arrays = net, device_config, arrays
        which, self._plies = ranges(colours, arrays.moves_made(games, colours).clip(0, PLIES // 2), 2)
        self._games = games[which]
        self._boards = _board_features(arrays, self._games, self._plies)

    def adjust(self, arrays: GameArrays, games: Array, plies: Array, positions: Positions, log_probs: Array) -> Array:
        """Return the log-probabilities [rows] of the moves in `positions`, corrected by the precedents."""
        if not len(self._games) or not len(log_probs):
            return log_probs
        differences = np.dstack(list(map(_hamming, _board_features(arrays, games, plies), self._boards)))
        nearest = np.argsort(differences @ _WIDE.costs, 1, kind="stable")[:, :_NEAREST]
        used = np.unique(nearest)
        counted = np.zeros(differences.shape[:2], bool)
        np.put_along_axis(counted, nearest, True, 1)
        moves, column = np.unique(_move_keys(positions), return_inverse=True)
        counts, adjusted = self._counts(used, moves), log_probs.astype(float)
        for costs, prior, power, weight in (_NARROW, _WIDE):
            similarity = np.exp(-differences[:, used] @ costs) * counted[:, used]
            played, expected = (similarity @ counts)[:, positions.owner, column]
            smoothing = prior * np.exp(power * log_probs.clip(-12))
            adjusted += weight * np.log((played + smoothing) / (expected + smoothing))
        normalised: Array = adjusted - np.log(np.bincount(positions.owner, np.exp(adjusted))[positions.owner])
        return normalised

    def _counts(self, used: Array, moves: Array) -> Array:
        """Return [2, used, moves]: whether each move was played in each precedent, and its probability there."""
        at = self._games[used], self._plies[used]
        policy = PolicyOutput.at(self._net, self._device_config, self._arrays, *at)
        positions, probs = (
            policy.positions,
            np.exp(policy.log_probs(PlayerContext.at(self._arrays, *at).column())[:, 0]),
        )
        played, keys = positions.codes == self._arrays.played(*at)[positions.owner], _move_keys(positions)
        rows, counts = np.isin(keys, moves), np.zeros((2, len(used), len(moves)))
        for count, values in zip(counts, (played, probs), strict=True):
            np.add.at(count, (positions.owner[rows], moves.searchsorted(keys[rows])), values[rows])
        return counts


def _board_features(arrays: GameArrays, games: Array, plies: Array) -> tuple[Array, Array, Array]:
    """Return the mover's planes [n, 384] and the opponent's, as the mover sees them, and the colour [n, 1]."""
    planes, black = arrays.piece_planes(games, plies).reshape(-1, 2, 6, 8, 8), arrays.mover(plies) == 1
    planes[black] = planes[black, ::-1, :, ::-1]
    own, theirs = planes.reshape(-1, 2, 6 * 64).swapaxes(0, 1).astype(np.float32, order="C")
    return own, theirs, black[:, None].astype(np.float32)


def _hamming(asked: Array, known: Array) -> Array:
    """Return the Hamming distances [asked, known] between rows of zeros and ones."""
    counts: Array = asked.sum(1)[:, None] + known.sum(1) - 2 * asked @ known.T
    return counts


def _move_keys(positions: Positions) -> Array:
    """Return a key for each legal move, made of its piece and squares as the mover sees them."""
    keys: Array = positions.seen @ (64 * 64, 64, 1)
    return keys
