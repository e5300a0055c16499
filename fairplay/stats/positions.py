"""The turns of a player that count, with the engine's values and the human odds of every legal move."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

from fairplay.analysis import DECIDED, SCREEN, EnginePool, Search, Values
from fairplay.stats import regan
from fairplay.stats.context import FEATURES, context_of
from fairplay.stats.segments import Floats, Ints, Mask, Segments
from games.game import Side
from games.stockfish import EngineError

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

FIRST_PLY, LAST_PLY = 16, 120  # moves 9 to 60
OPENING, LATE, REPEATED, LOPSIDED = "moves 1–8", "after move 60", "repeated position", "decided (over 3 pawns)"


class JudgedTurn(NamedTuple):
    game: int  # index into the player's games
    ply: int
    position: str  # EPD
    played: str
    seconds: float  # thought about it; NaN without clocks
    context: Floats
    human: Mapping[str, float]  # MoveNet's odds


@dataclass(frozen=True)
class PositionSet:
    # For each turn:
    game: Ints
    ply: Ints
    position: NDArray[np.object_]
    played: Ints  # the rank of the move played
    seconds: Floats
    context: Floats
    sizes: Ints
    # For each legal move, best first:
    move: NDArray[np.bytes_]
    pawns: Floats
    human: Floats

    def __len__(self) -> int:
        return len(self.game)

    @cached_property
    def menus(self) -> Segments:
        return Segments(self.sizes)

    @cached_property
    def loss(self) -> Floats:
        return regan.losses(self.pawns, self.menus, "pawns")

    @property
    def chosen(self) -> Ints:
        """Where the moves played are in the per-move arrays."""
        return self.menus.starts + self.played

    def where(self, keep: Mask) -> "PositionSet":
        per_move = self.menus.spread(keep)
        columns = {name: column[per_move if name in _PER_MOVE else keep] for name, column in self._columns().items()}
        return PositionSet(**columns)

    def playing(self, moves: Sequence[str]) -> "PositionSet":
        """The same turns, had these moves been played."""
        found = self.move == self.menus.spread(np.array(moves, "S5"))
        return replace(self, played=self.menus.ranks[found])

    def turns(self) -> list[JudgedTurn]:
        moves = np.split(self.move.astype(str), self.menus.starts[1:])
        human = np.split(self.human, self.menus.starts[1:])
        return [
            JudgedTurn(
                int(self.game[i]),
                int(self.ply[i]),
                self.position[i],
                str(moves[i][self.played[i]]),
                self.seconds[i],
                self.context[i],
                dict(zip(moves[i].tolist(), human[i].tolist(), strict=True)),
            )
            for i in range(len(self))
        ]

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


_PER_MOVE = ("move", "pawns", "human")


def joined(tables: Iterable[PositionSet]) -> PositionSet:
    columns = [table._columns() for table in tables]
    return PositionSet(**{name: np.concatenate([each[name] for each in columns]) for name in columns[0]})


def screened(
    sides: Sequence[Side], analyser: EnginePool, predictor: "Predictor", search: Search = SCREEN, stretch: float = 1
) -> tuple[PositionSet, Counter[str]]:
    """The turns that count at the screening search, and how many others were left out for each reason."""
    left_out: Counter[str] = Counter()
    turns = _turns_of(sides, left_out)
    values = analyser.values([turn.position for turn in turns], search)
    kept = [(turn, each) for turn, each in zip(turns, values, strict=True) if _undecided(each, search, stretch)]
    left_out[LOPSIDED] += len(turns) - len(kept)
    turns = as_played_by(sides, [turn for turn, _ in kept], predictor)
    return _table(turns, [each for _, each in kept]), +left_out


def all_turns(sides: Sequence[Side], predictor: "Predictor") -> list[JudgedTurn]:
    """The turns that count unless a search finds them decided."""
    return as_played_by(sides, _turns_of(sides, Counter()), predictor)


def as_played_by(sides: Sequence[Side], turns: Sequence[JudgedTurn], predictor: "Predictor") -> list[JudgedTurn]:
    """The turns with the context and the human odds that these games' ratings give."""
    if not turns:
        return []
    which, plies = np.array([(turn.game, turn.ply) for turn in turns]).T
    odds = predictor.odds_at([side.game for side in sides], which, plies)
    context = [context_of(side) for side in sides]
    return [turn._replace(context=context[turn.game], human=each) for turn, each in zip(turns, odds, strict=True)]


def searched(turns: Sequence[JudgedTurn], analyser: EnginePool, search: Search, stretch: float = 1) -> PositionSet:
    """Those of the turns that this search finds undecided; with a stretch of 0, all that it searches in full."""
    values = analyser.values([turn.position for turn in turns], search)
    kept = [(turn, each) for turn, each in zip(turns, values, strict=True) if _undecided(each, search, stretch)]
    return _table([turn for turn, _ in kept], [each for _, each in kept])


def _undecided(values: Values, search: Search, stretch: float) -> bool:
    """`stretch` brings the engine's pawns to the calibration's."""
    best = abs(next(iter(values.values())))
    return best * stretch <= DECIDED and best <= search.cutoff


def _turns_of(sides: Sequence[Side], left_out: Counter[str]) -> list[JudgedTurn]:
    return [turn for number, side in enumerate(sides) for turn in _turns(number, side, left_out)]


def _turns(number: int, side: Side, left_out: Counter[str]) -> Iterable[JudgedTurn]:
    game, board, seen = side.game, chess.Board(), set()
    increment = game.time_control(side.colour)[1]
    left_out[OPENING] += sum(ply < FIRST_PLY for ply in side.plies)
    left_out[LATE] += sum(ply >= LAST_PLY for ply in side.plies)
    for ply, move in enumerate(game.moves[:LAST_PLY]):
        if ply >= FIRST_PLY and ply % 2 == side.colour:
            if (position := board.epd()) in seen:
                left_out[REPEATED] += 1
            else:
                seen.add(position)
                before, after = game.clock_before(ply), game.clocks[ply] if ply < len(game.clocks) else None
                seconds = np.nan if before is None or after is None else max(before - after + increment, 0)
                yield JudgedTurn(number, ply, position, move, seconds, np.empty(0), {})
        board.push(chess.Move.from_uci(move))


def _table(turns: Sequence[JudgedTurn], values: Sequence[Values]) -> PositionSet:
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
