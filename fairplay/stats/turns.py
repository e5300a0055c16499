"""Selects the turns of a player that count in a review, and analyses them with the engine and the move model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import chess
import numpy as np

from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS
from fairplay.stats import regan
from fairplay.stats.context import FEATURES, UNIT, as_calibrated, context_of
from fairplay.stats.positions import PositionSet, concatenate
from fairplay.stats.segments import Floats, Segments
from games.engine.move_values import DEPTHS, MoveValues
from games.engine.pool import EnginePool, Search
from games.game import Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

SCREENING = "depth 8, MultiPV 4 at depth 6, other moves depth 4"  # what is read of `ValueEngine.move_values`
FIRST_PLY, LAST_PLY = 16, 120  # moves 9 to 60
DECIDED = 300  # centipawns
OPENING, LATE, REPEATED, LOPSIDED = "moves 1–8", "after move 60", "repeated position", "decided (over 3 pawns)"

_BATCH = 512  # turns
_SLOPE_BETWEEN = (900, 2700)  # the ratings around which the move model has seen enough players to give a slope


class Turn(NamedTuple):
    game: int
    ply: int
    position: str


def screened(sides: Sequence[Side], engines: EnginePool, predictor: "Predictor") -> tuple[PositionSet, Counter[str]]:
    """Return the positions that count, and the number of turns left out for each reason."""
    left_out: Counter[str] = Counter()
    turns: list[Turn] = []
    for number, side in enumerate(sides):
        turns += _turns(number, side, left_out)
        engines.on_progress(None, 0, len(turns))  # a long job may give way to another here
    positions = undecided(sides, turns, engines, predictor)
    left_out[LOPSIDED] += len(turns) - len(positions)
    return positions, +left_out


def undecided(
    sides: Sequence[Side], turns: Sequence[Turn], engines: EnginePool, predictor: "Predictor", fen: str | None = None
) -> PositionSet:
    """Screen these turns of games that start at `fen`, and return those that are not decided."""
    values = engines.values([turn.position for turn in turns])
    kept = [any(each[-1] is not None and abs(each[-1]) <= DECIDED for each in moves.values()) for moves in values]
    turns, values, parts = list(compress(turns, kept)), list(compress(values, kept)), []
    for first in range(0, len(turns) or 1, _BATCH):
        parts.append(
            _position_set(sides, turns[first : first + _BATCH], values[first : first + _BATCH], predictor, fen)
        )
        engines.on_progress(None, len(kept), len(kept))
    return concatenate(parts)


def has_enough_data(positions: PositionSet) -> bool:
    return len(positions) >= MIN_POSITIONS and len(set(positions.game)) >= MIN_GAMES


def deepened(positions: PositionSet, engines: EnginePool, search: Search) -> PositionSet:
    """Return the same turns with the values of a deeper search."""
    lines = engines.lines(list(positions.position), search)
    found = [{line.pv[0]: line.value / 100 for line in each} for each in lines]
    owners = positions.segments.spread(np.arange(len(positions))).tolist()
    deep = [found[owner].get(move, np.nan) for owner, move in zip(owners, positions.move.astype(str), strict=True)]
    pawns = _merged(positions.pawns, np.array(deep), positions.segments)
    return replace(positions, pawns=pawns, shallow=positions.loss).ranked()


def _turns(number: int, side: Side, left_out: Counter[str]) -> Iterator[Turn]:
    board, seen = chess.Board(), set()
    left_out[OPENING] += sum(ply < FIRST_PLY for ply in side.plies)
    left_out[LATE] += sum(ply >= LAST_PLY for ply in side.plies)
    for ply, move in enumerate(side.game.moves[:LAST_PLY]):
        if ply >= FIRST_PLY and ply % 2 == side.colour:
            if (position := board.epd()) in seen:
                left_out[REPEATED] += 1
            else:
                seen.add(position)
                yield Turn(number, ply, position)
        board.push(chess.Move.from_uci(move))


def _merged(shallow: Floats, deep: Floats, segments: Segments) -> Floats:
    """Return the deep values. A move that has none keeps its shallow loss, but is worse than all that have one."""
    best, worst, shallow_best = (
        segments.spread(pick.reduceat(values, segments.starts))
        for pick, values in ((np.fmax, deep), (np.fmin, deep), (np.fmax, shallow))
    )
    return np.where(np.isnan(deep), np.minimum(shallow + best - shallow_best, worst - 0.01), deep)


def _position_set(
    sides: Sequence[Side], turns: Sequence[Turn], values: Sequence[MoveValues], predictor: "Predictor", fen: str | None
) -> PositionSet:
    numbers, plies = (np.array([turn[column] for turn in turns], np.int64) for column in (0, 1))
    used, which = np.unique(numbers, return_inverse=True)
    known_as = [as_calibrated(sides[number]) for number in used]
    moves, (low, here, high) = _odds(known_as, which, plies, values, predictor, fen)
    segments = Segments(np.array([len(each) for each in values], np.int64))
    owners = segments.spread(np.arange(len(turns))).tolist()
    by_depth = np.array([values[owner][move] for owner, move in zip(owners, moves, strict=True)], float)
    *_, all_moves, lines, best = by_depth.reshape(-1, len(DEPTHS)).T / 100
    seconds = [sides[turn.game].game.think_time(turn.ply) for turn in turns]
    positions = PositionSet(
        game=numbers,
        ply=plies,
        position=np.array([turn.position for turn in turns], object),
        played=np.zeros(len(turns), np.int64),
        seconds=np.array(seconds, float),
        context=np.array([context_of(side) for side in known_as]).reshape(-1, len(FEATURES))[which],
        sizes=segments.sizes,
        move=np.array(moves, "S5"),
        pawns=_merged(_merged(all_moves, lines, segments), best, segments),
        shallow=regan.losses(all_moves, segments, "pawns"),
        human=np.exp(here),
        slope=high - low,
    )
    return positions.ranked().playing([sides[turn.game].game.moves[turn.ply] for turn in turns])


def _odds(
    sides: Sequence[Side],
    which: np.ndarray,
    plies: np.ndarray,
    values: Sequence[MoveValues],
    predictor: "Predictor",
    fen: str | None,
) -> tuple[list[str], Floats]:
    """Return the legal moves, and their engine-checked log-probabilities below, at and above the game's ratings."""
    # These load PyTorch, which the API has no need of.
    from models.features.move_codes import UCI
    from models.inference.policy import PolicyOutput
    from models.inference.predictor import legal_arrays
    from models.nets.move_net import PlayerContext

    if not values:
        return [], np.empty((3, 0))
    arrays = legal_arrays([side.game for side in sides], fen)
    policy = PolicyOutput.at(predictor.move_net, predictor.device_config, arrays, which, plies)
    context = PlayerContext.at(arrays, which, plies).column()
    # Both ratings move: online they are so alike that the model reads a player's strength from either.
    shifts = (context.rating.clip(*_SLOPE_BETWEEN) - context.rating) * (1, 0, 1) + (-UNIT / 2, 0, UNIT / 2)
    context = context._replace(rating=context.rating + shifts, opponent=context.opponent + shifts)
    log_probs = predictor.head.correct(policy, context, policy.log_probs(context), values)
    return [UCI[code] for code in policy.positions.codes.tolist()], log_probs.T.astype(float)
