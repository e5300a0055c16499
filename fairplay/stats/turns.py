"""Selects the turns of a player that count in a review, and analyses them with the engine and MoveNet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import chess
import numpy as np

from fairplay.analysis import DECIDED, SCREEN, EnginePool, Search, Values
from fairplay.stats.context import FEATURES, context_of
from fairplay.stats.positions import JudgedTurn, PositionSet
from games.game import Side
from games.stockfish import EngineError

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

FIRST_PLY, LAST_PLY = 16, 120  # moves 9 to 60
OPENING, LATE, REPEATED, LOPSIDED = "moves 1–8", "after move 60", "repeated position", "decided (over 3 pawns)"


def screened(
    sides: Sequence[Side], engines: EnginePool, predictor: "Predictor", search: Search = SCREEN, eval_scale: float = 1
) -> tuple[PositionSet, Counter[str]]:
    """Return the positions that count at the screening search, and the number left out for each reason."""
    left_out: Counter[str] = Counter()
    turns = _turns_of(sides, left_out)
    values = engines.values([turn.position for turn in turns], search)
    kept = [(turn, each) for turn, each in zip(turns, values, strict=True) if _undecided(each, search, eval_scale)]
    left_out[LOPSIDED] += len(turns) - len(kept)
    turns = as_played_by(sides, [turn for turn, _ in kept], predictor)
    return _position_set(turns, [each for _, each in kept]), +left_out


def all_turns(sides: Sequence[Side], predictor: "Predictor") -> list[JudgedTurn]:
    """Return the turns that count, before any search has ruled out the decided ones."""
    return as_played_by(sides, _turns_of(sides, Counter()), predictor)


def as_played_by(sides: Sequence[Side], turns: Sequence[JudgedTurn], predictor: "Predictor") -> list[JudgedTurn]:
    """Fill in each turn's context and MoveNet probabilities, at the ratings of these games."""
    if not turns:
        return []
    which, plies = np.array([(turn.game, turn.ply) for turn in turns]).T
    probs = predictor.probs_at([side.game for side in sides], which, plies)
    context = [context_of(side) for side in sides]
    return [turn._replace(context=context[turn.game], human=each) for turn, each in zip(turns, probs, strict=True)]


def searched(turns: Sequence[JudgedTurn], engines: EnginePool, search: Search, eval_scale: float = 1) -> PositionSet:
    """Return the turns that this search finds undecided. An `eval_scale` of 0 keeps all that it searched in full."""
    values = engines.values([turn.position for turn in turns], search)
    kept = [(turn, each) for turn, each in zip(turns, values, strict=True) if _undecided(each, search, eval_scale)]
    return _position_set([turn for turn, _ in kept], [each for _, each in kept])


def _undecided(values: Values, search: Search, eval_scale: float) -> bool:
    best = abs(next(iter(values.values())))
    return best * eval_scale <= DECIDED and best <= search.cutoff


def _turns_of(sides: Sequence[Side], left_out: Counter[str]) -> list[JudgedTurn]:
    return [turn for number, side in enumerate(sides) for turn in _turns(number, side, left_out)]


def _turns(number: int, side: Side, left_out: Counter[str]) -> Iterable[JudgedTurn]:
    game, board, seen = side.game, chess.Board(), set()
    left_out[OPENING] += sum(ply < FIRST_PLY for ply in side.plies)
    left_out[LATE] += sum(ply >= LAST_PLY for ply in side.plies)
    for ply, move in enumerate(game.moves[:LAST_PLY]):
        if ply >= FIRST_PLY and ply % 2 == side.colour:
            if (position := board.epd()) in seen:
                left_out[REPEATED] += 1
            else:
                seen.add(position)
                seconds = np.nan if (think_time := game.think_time(ply)) is None else think_time
                yield JudgedTurn(number, ply, position, move, seconds, np.empty(0), {})
        board.push(chess.Move.from_uci(move))


def _position_set(turns: Sequence[JudgedTurn], values: Sequence[Values]) -> PositionSet:
    pairs = list(zip(turns, values, strict=True))
    for turn, each in pairs:
        if each.keys() != turn.human.keys():
            raise EngineError(f"The engine did not value every legal move of {turn.position}. Is it Stockfish?")
    return PositionSet(
        game=np.array([turn.game for turn in turns], np.int64),
        ply=np.array([turn.ply for turn in turns], np.int64),
        position=np.array([turn.position for turn in turns], object),
        played=np.array([list(each).index(turn.played) for turn, each in pairs], np.int64),
        seconds=np.array([turn.seconds for turn in turns], float),
        context=np.array([turn.context for turn in turns], float).reshape(-1, len(FEATURES)),
        sizes=np.array([len(each) for each in values], np.int64),
        move=np.array([move for each in values for move in each], "S5"),
        pawns=np.array([cp for each in values for cp in each.values()], float) / 100,
        human=np.array([turn.human[move] for turn, each in pairs for move in each], float),
    )
