"""Describes a player's use of the clock as a vector for each game. It is never part of the style vector."""

import numpy as np

from models.features.game_arrays import NO_CLOCK, Array, GameArrays, LogProbs, ranges

_SECONDS = (0.5, 1.5, 2.5, 4.5, 8.5, 16.5, 32.5)
_PHASES = (6, 14, 28)  # move numbers
_OBVIOUS = (-2.0, -0.9, -0.3)  # log-probability of the move played
_MIN_MOVES = 8


def think_vectors(arrays: GameArrays, sides: Array, log_probs: LogProbs, skip: int = 0) -> Array:
    """Return a row for each side: its think times by phase and by the move's probability, or zeros without clocks."""
    first = max(skip, 1)  # the clocks start once both have moved
    which, plies = ranges(sides % 2 + 2 * first, (arrays.moves_made(sides // 2, sides % 2) - first).clip(0), 2)
    games = sides[which] // 2
    before, after = arrays.clock(games, plies), arrays.clocks[arrays.starts[games] + plies]
    known = ~np.isnan(before) & (after != NO_CLOCK)
    which, games, plies, before, after = (x[known] for x in (which, games, plies, before, after))
    seconds = (before - after + arrays.info["increment"][games, plies % 2]).clip(0)
    share = np.log((seconds + 0.5) / (before / 40 + 0.5))  # relative to an even pace for the time left

    def mean(values: Array, groups: Array, size: int, weight: float) -> Array:
        """Average by side and group, shrinking groups with few moves towards zero."""
        sums, counts = (np.bincount(which * size + groups, x, len(sides) * size) for x in (values, values * 0 + 1))
        return (sums / (counts + weight)).reshape(len(sides), size)

    phase, obvious = np.digitize(plies // 2, _PHASES), np.digitize(log_probs(games, plies), _OBVIOUS)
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
