"""Simulates engine help, as ChessFraud's authors logged it from real cheats."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from fairplay.stats.likelihood import RUN
from fairplay.stats.positions import PositionSet
from fairplay.stats.segments import Mask
from games.engine.pool import EnginePool, Search

DEPTH = 18
PLAYABLE = 50  # centipawns; no cheat takes a line that loses more
# Percentiles at which a further line is wanted. Since some are not playable, about 70% of the moves taken are the
# first line's, 15% the second's, and 15% those of the third to fifth.
_WANTS_NEXT_LINE = (58, 75, 86, 94)


def advice(positions: PositionSet, assistant: EnginePool) -> list[str]:
    """Return the move that a cheat would take from this engine in each position."""
    moves = []
    for position in positions.position:
        wanted = 1 + sum(crc32(position.encode()) % 100 >= percentile for percentile in _WANTS_NEXT_LINE)
        [lines] = assistant.lines([position], Search(DEPTH, wanted))
        moves.append([line for line in lines if line.value >= lines[0].value - PLAYABLE][-1].pv[0])
    return moves


def scattered(positions: PositionSet, share: float, rng: np.random.Generator) -> Mask:
    return rng.permutation(len(positions)) < share * len(positions)


def in_runs(positions: PositionSet, share: float, rng: np.random.Generator) -> Mask:
    """Choose that share of turns in runs that start anywhere, last RUN turns on average, and end with their game."""
    helped, turns = np.zeros(len(positions), bool), np.arange(len(positions))
    while (missing := np.ceil(share * len(positions)) - helped.sum()) > 0:
        start = rng.choice(turns[~helped])
        end = start + min(rng.geometric(1 / RUN), missing)
        helped |= (start <= turns) & (turns < end) & (positions.game == positions.game[start])
    return helped


def in_whole_games(positions: PositionSet, share: float, rng: np.random.Generator) -> Mask:
    games = rng.permutation(np.unique(positions.game))
    return np.isin(positions.game, games[: round(share * len(games))])


def planted(positions: PositionSet, moves: Sequence[str], helped: Mask) -> PositionSet:
    """Replace the helped turns' moves by the engine's. Later positions stay as they were."""
    return positions.playing(np.where(helped, moves, positions.move[positions.chosen].astype(str)).tolist())
