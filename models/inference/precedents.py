"""Precedents: what one player did before in positions like this one, which a linear taste cannot hold.

Each of their positions counts by its likeness to this one. A move's odds rise by how much more often they played it
there than MoveNet expected.
"""

from typing import NamedTuple

import numpy as np

from models.features.game_arrays import Array, GameArrays, ranges
from models.features.rules import boards_at
from models.inference.devices import DeviceConfig
from models.inference.openings import PLIES
from models.inference.policy import PolicyOutput
from models.nets.move_net import MoveNet, PlayerContext, Positions

_NEAREST = 48


class _Likeness(NamedTuple):
    """A precedent counts `exp(-costs . differences)`, against `prior * odds ** power` for MoveNet's own view."""

    costs: tuple[float, float, float]  # of a square of the mover's that differs, of the opponent's, of the other colour
    prior: float
    power: float
    weight: float


# By maximum likelihood, on 20 + 20 games each of 500 training players.
_NEAR_TWIN = _Likeness((3.5, 0.73, 11), 0.16, 0.72, 0.49)
_SAME_KIND = _Likeness((0.26, 0.07, 0.6), 0.28, 0.28, 0.76)


class Precedents:
    def __init__(self, net: MoveNet, runner: DeviceConfig, table: GameArrays, games: Array, colours: Array) -> None:
        self._net, self._runner, self._table = net, runner, table
        which, self._plies = ranges(colours, table.moves_made(games, colours).clip(0, PLIES // 2), 2)
        self._games = games[which]
        self._marks = _marks(table, self._games, self._plies)

    def sway(self, table: GameArrays, games: Array, plies: Array, positions: Positions, logs: Array) -> Array:
        """The log odds of the moves in these positions, from what they are without precedents."""
        if not len(self._games) or not len(logs):
            return logs
        differences = np.dstack([_unlike(*both) for both in zip(_marks(table, games, plies), self._marks, strict=True)])
        nearest = np.argsort(differences @ _SAME_KIND.costs, 1, kind="stable")[:, :_NEAREST]
        used = np.unique(nearest)
        counted = np.zeros(differences.shape[:2], bool)
        np.put_along_axis(counted, nearest, True, 1)
        moves, column = np.unique(_named(positions), return_inverse=True)
        tallies, swayed = self._tallies(used, moves), logs.astype(float)
        for costs, prior, power, weight in (_NEAR_TWIN, _SAME_KIND):
            likeness = np.exp(-differences[:, used] @ costs) * counted[:, used]
            played, expected = (likeness @ tallies)[:, positions.owner, column]
            doubt = prior * np.exp(power * logs.clip(-12))
            swayed += weight * np.log((played + doubt) / (expected + doubt))
        normalised: Array = swayed - np.log(np.bincount(positions.owner, np.exp(swayed))[positions.owner])
        return normalised

    def _tallies(self, used: Array, moves: Array) -> Array:
        """[2, used, moves]: whether each move was played in each precedent, and the odds that it had there."""
        at = self._games[used], self._plies[used]
        outlook = PolicyOutput.at(self._net, self._runner, self._table, *at)
        positions, odds = outlook.positions, np.exp(outlook.log_odds(PlayerContext.at(self._table, *at).column())[:, 0])
        played, names = positions.codes == self._table.played(*at)[positions.owner], _named(positions)
        rows, tallies = np.isin(names, moves), np.zeros((2, len(used), len(moves)))
        for tally, values in zip(tallies, (played, odds), strict=True):
            np.add.at(tally, (positions.owner[rows], moves.searchsorted(names[rows])), values[rows])
        return tallies


def _marks(table: GameArrays, games: Array, plies: Array) -> tuple[Array, Array, Array]:
    """For each position as its mover sees it: their pieces on each square, the opponent's, and their colour."""
    boards, black = boards_at(table.board, table.moves, table.starts[games], plies), table.mover(plies) == 1
    planes = (boards[:, None] == np.arange(1, 13, dtype=np.int8)[:, None]).reshape(-1, 2, 6, 8, 8)
    planes[black] = planes[black, ::-1, :, ::-1]
    own, theirs = planes.reshape(-1, 2, 6 * 64).swapaxes(0, 1).astype(np.float32, order="C")
    return own, theirs, black[:, None].astype(np.float32)


def _unlike(asked: Array, known: Array) -> Array:
    """[asked, known]: how many marks only one of the two has."""
    counts: Array = asked.sum(1)[:, None] + known.sum(1) - 2 * asked @ known.T
    return counts


def _named(positions: Positions) -> Array:
    """Each move as a number for its piece and squares, as the mover sees them."""
    names: Array = positions.seen @ (64 * 64, 64, 1)
    return names
