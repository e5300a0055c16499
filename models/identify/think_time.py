"""How a player spends their clock, as a vector for each game. Never part of the style vector."""

import numpy as np

from models.features.game_arrays import NO_CLOCK, Array, GameArrays, LogOdds, ranges

_SECONDS = (0.5, 1.5, 2.5, 4.5, 8.5, 16.5, 32.5)
_PHASES = (6, 14, 28)  # move numbers
_OBVIOUS = (-2.0, -0.9, -0.3)  # log odds of the move played
_MIN_MOVES = 8


def think_vectors(table: GameArrays, sides: Array, log_p: LogOdds, skip: int = 0) -> Array:
    """Think times by phase and by how obvious the move was; zeros for a game without clocks."""
    first = max(skip, 1)  # the clocks start once both have moved
    which, plies = ranges(sides % 2 + 2 * first, (table.moves_made(sides // 2, sides % 2) - first).clip(0), 2)
    games = sides[which] // 2
    before, after = table.clock(games, plies), table.clocks[table.starts[games] + plies]
    known = ~np.isnan(before) & (after != NO_CLOCK)
    which, games, plies, before, after = (x[known] for x in (which, games, plies, before, after))
    seconds = (before - after + table.info["increment"][games, plies % 2]).clip(0)
    share = np.log((seconds + 0.5) / (before / 40 + 0.5))  # beside an even pace for the time left

    def mean(values: Array, groups: Array, size: int, weight: float) -> Array:
        """For each side and group; a group with few moves is pulled to zero."""
        sums, counts = (np.bincount(which * size + groups, x, len(sides) * size) for x in (values, values * 0 + 1))
        return (sums / (counts + weight)).reshape(len(sides), size)

    phase, obvious = np.digitize(plies // 2, _PHASES), np.digitize(log_p(games, plies), _OBVIOUS)
    bins, whole, halves = np.digitize(seconds, _SECONDS), which * 0, (phase > 1) * 2 + (obvious > 1)
    columns = [mean(1.0 * (bins == n), halves, 4, 2) for n in range(len(_SECONDS) + 1)]
    for values in (np.log1p(seconds), share):
        columns += [
            mean(values, phase * 4 + obvious, 16, 1),
            mean(values**2 / 4, phase, 4, 1),
            mean(values, whole, 1, 1),
        ]
    vectors: Array = np.hstack(columns) * (np.bincount(which, minlength=len(sides)) >= _MIN_MOVES)[:, None]
    return vectors
