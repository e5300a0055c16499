"""Says whether a move was good, from Stockfish's values, and how hard it was, from the odds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import chess
from chess.engine import Limit

from games.engine.move_values import MoveValues, ValueEngine
from games.engine.stockfish import MATE, EngineLine, winning_chances
from insight.play.fallback import material_gain
from insight.schema.game import RATINGS, ErrorKind, Label

Probs = dict[str, float]  # by UCI move
Centipawns = dict[str, int]  # by UCI move, for the mover

ERRORS: dict[Label, float] = {"blunder": 0.15, "mistake": 0.10, "inaccuracy": 0.05}  # Lichess's thresholds of loss
SOUND = ERRORS["inaccuracy"]
SUSPECT = 0.04  # a loss that earns a deeper look
HOPELESS = 0.35  # one that gets no third look
SHALLOW_BIAS = 0.02  # by how much `move_values` overstates an unlikely move's loss, on average
NEARLY_BEST = 0.02
RARE, RARE_QUIET = 0.08, 0.005  # probabilities; a brilliant move that offers no material must be rarer still
BRILLIANT_GAIN = 0.1  # over the natural moves
BRILLIANT_SCORE = 0.45  # finding a slower way to lose is not brilliant
NATURAL_MOVES = 3
COMMON = 0.2  # the least probability of a natural error
LIKELY = 0.1  # such moves are searched as deeply as the one played
PLAUSIBLE = 0.05  # at some rating; after an error these are searched too, to say who finds a sound one
SACRIFICE = 2  # pawns
HINDSIGHT = 6  # plies


class Effort(NamedTuple):
    """The depths of the searches that follow `move_values`."""

    every: int | None  # of every move
    suspect: int  # of a move that seems an error
    rare: int  # of a rare move, or one in a combination, that seems an error or a brilliancy


QUICK, THOROUGH = Effort(None, 9, 12), Effort(9, 11, 16)


def shallow_values(values: MoveValues) -> Centipawns:
    """Return one value for each move, on the scale of depth 6. None is above that of the best move at depth 8."""
    at_six = {move: row[3] for move, row in values.items() if row[3] is not None}
    top, fourth = max(at_six.values()), min(at_six.values())
    return {
        move: top if row[4] is not None else at_six.get(move, min(row[2] or 0, fourth)) for move, row in values.items()
    }


@dataclass(frozen=True)
class CheckedPosition:
    """What `move_values` and the network say of a position. Each dict has every legal move."""

    ply: int
    fen: str
    values: MoveValues
    network: Probs  # by the network alone, at the mover's rating and clock
    probs: Probs  # the same, checked by the engine
    stronger: Probs  # checked, for a player rated 200 more
    by_rating: dict[str, list[float]]  # checked, at each of RATINGS


@dataclass(frozen=True)
class Evaluation:
    """How good a position's moves are. Scores and losses are the mover's winning chances, from 0 to 1."""

    position: CheckedPosition
    score: float  # with the best move
    best: str
    losses: dict[str, float]  # of every legal move, by the deepest search that saw it
    lines: dict[str, list[str]]  # how the engine goes on, from each move that the last search saw

    def found_by(self, probs: Probs) -> float:
        """Return the chance that a player with these odds finds a sound move."""
        return sum(p for move, p in probs.items() if self.losses[move] < SOUND)


@dataclass(frozen=True)
class JudgedMove(Evaluation):
    played: str
    label: Label
    error: ErrorKind | None  # None for a sound move, and for an error that is neither
    found_from: int | None  # of an error: the rating from which most people find a sound move, if there is one

    @property
    def loss(self) -> float:
        return self.losses[self.played]

    def expected_loss(self, probs: Probs) -> float:
        """Return what a player with these odds loses here, on average."""
        return sum(p * self.losses[move] for move, p in probs.items())


def judge_run(engine: ValueEngine, moves: Sequence[str], positions: Sequence[CheckedPosition]) -> list[Evaluation]:
    """Judge the moves in successive positions thoroughly. A position after the last move is only evaluated.

    They are searched last first, so that the engine's hash table knows where a combination led.
    """
    engine.new_game()
    _look_ahead(engine, moves, positions[-1].ply)
    found: list[Evaluation] = []
    for position in reversed(positions):
        search = _Search(engine, moves, position, THOROUGH)
        found.append(_judge(search, THOROUGH) if search.played else search.evaluation())
        # A search of some moves leaves the best of those in the table, as if the position had no better.
        engine.analyse(chess.STARTING_FEN, Limit(depth=QUICK.suspect), moves[: position.ply], among=[found[-1].best])
    return found[::-1]


def judge(engine: ValueEngine, moves: Sequence[str], position: CheckedPosition, effort: Effort) -> JudgedMove:
    """Judge `moves[position.ply]`. The result depends on no earlier search."""
    engine.new_game()
    if effort == THOROUGH:
        _look_ahead(engine, moves, position.ply)
    return _judge(_Search(engine, moves, position, effort), effort)


def _look_ahead(engine: ValueEngine, moves: Sequence[str], ply: int) -> None:
    for later in range(min(ply + HINDSIGHT, len(moves) - 1), ply, -1):
        engine.analyse(chess.STARTING_FEN, Limit(depth=QUICK.suspect), moves[:later])


def _judge(search: "_Search", effort: Effort) -> JudgedMove:
    position, played = search.position, search.played
    sacrifice = offers_material(position.fen, played)
    natural = _natural_rivals(position, played, sacrifice)
    if search.doubt(played) >= SUSPECT or search.gain(natural) >= (0 if sacrifice else BRILLIANT_GAIN / 2):
        search.deepen(effort.suspect, natural)
        # A shallow search calls a sound sacrifice a blunder, and may overrate a quiet move.
        promising = search.gain(natural) >= BRILLIANT_GAIN / (4 if sacrifice else 2)
        if promising or (SOUND <= search.loss(played) < HOPELESS and (natural or search.in_combination())):
            search.deepen(effort.rare, natural)
    if search.loss(played) >= SOUND:
        plausible = [move for move, p in position.probs.items() if max(p, *position.by_rating[move]) >= PLAUSIBLE]
        search.add(effort.every or effort.suspect, plausible, challenge=False)

    found = search.evaluation()
    label = next((label for label, least in ERRORS.items() if found.losses[played] >= least), None)
    error = found_from = None
    if label:
        error = _error_kind(position.probs, found.losses, played)
        found_from = _found_from([position.by_rating[move] for move, loss in found.losses.items() if loss < SOUND])
    elif search.gain(natural) >= BRILLIANT_GAIN:
        label = "brilliant"
    else:
        label = "best" if found.best == played else "good"
    return JudgedMove(**vars(found), played=played, label=label, error=error, found_from=found_from)


class _Search:
    """The values of one position's moves, which deeper searches replace."""

    def __init__(self, engine: ValueEngine, moves: Sequence[str], position: CheckedPosition, effort: Effort) -> None:
        self._engine, self._moves, self.position = engine, moves, position
        self.played = moves[position.ply] if position.ply < len(moves) else ""
        self._shallow = shallow_values(position.values)
        self._values = {move: row[4] for move, row in position.values.items() if row[4] is not None}  # the deepest
        self._earlier = _losses(self._shallow)  # for the moves that the deepest search left out
        self._lines: dict[str, list[str]] = {}
        self._searched: set[str] = set()
        if effort.every:
            self.deepen(effort.every)
            self.add(effort.every, [move for move, p in position.probs.items() if p >= LIKELY])

    def evaluation(self) -> Evaluation:
        losses = {
            move: loss if move in self._searched else round(max(loss - SHALLOW_BIAS, 0), 4)
            for move, loss in self._losses().items()
        }
        return Evaluation(self.position, self._score, self._best, losses, self._lines)

    def loss(self, move: str) -> float:
        return self._losses()[move]

    def doubt(self, move: str) -> float:
        """Return the most that the move may lose: the best move may have gained since this one was searched."""
        if move in self._values:
            return self.loss(move)
        return max(self.loss(move), self._score - winning_chances(self._shallow[move]))

    def gain(self, natural: Collection[str]) -> float:
        """Return what the move played gains over the natural moves, or -1 if it cannot be brilliant."""
        losses, probs = self._losses(), self.position.network
        loss = losses[self.played]
        if not natural or loss > NEARLY_BEST or self._score - loss < BRILLIANT_SCORE:
            return -1
        return sum(probs[move] * losses[move] for move in natural) / sum(probs[move] for move in natural) - loss

    def in_combination(self) -> bool:
        """Return whether the mover offers material with this move or one of their next three."""
        board = chess.Board(self.position.fen)
        for ahead, move in enumerate(map(chess.Move.from_uci, self._moves[self.position.ply :][: HINDSIGHT + 1])):
            if ahead % 2 == 0 and material_gain(board, move) <= -SACRIFICE:
                return True
            board.push(move)
        return False

    def deepen(self, depth: int, rivals: Iterable[str] = ()) -> None:
        """Search again for the best move, and value the one played. If that is nearly best, value its rivals too."""
        before, was_best = self._losses(), self._score
        (best,) = self._analyse(depth)
        self._values, self._lines = {best.pv[0]: best.value}, {best.pv[0]: best.pv}
        # If the best move is a discovery, the others lose what it gains. If not, the whole position was misjudged.
        gap = before[self._best]
        shift = max(self._score - was_best, -gap) if gap >= NEARLY_BEST else 0
        self._earlier = {move: max(loss + shift, 0) for move, loss in before.items()}
        overrated = sorted(
            (move for move, loss in before.items() if loss + shift < -NEARLY_BEST), key=before.__getitem__
        )
        self.add(depth, filter(None, [self.played, *overrated[:NATURAL_MOVES]]))
        if self.played and self.loss(self.played) <= NEARLY_BEST:
            self.add(depth, rivals)

    def add(self, depth: int, moves: Iterable[str], challenge: bool = True) -> None:
        """Value those of the moves that the last search left out. Without `challenge`, the best move stays so."""
        if missing := [move for move in dict.fromkeys(moves) if move not in self._values]:
            most = MATE if challenge else self._values[self._best] - 1
            for pv, value in self._analyse(depth, missing):
                self._values[pv[0]], self._lines[pv[0]] = min(value, most), pv

    @property
    def _best(self) -> str:
        return max(self._values, key=lambda move: (self._values[move], move == self.played))

    @property
    def _score(self) -> float:
        return winning_chances(self._values[self._best])

    def _losses(self) -> dict[str, float]:
        top = self._score
        return {move: round(min(loss, top), 4) for move, loss in self._earlier.items()} | _losses(self._values)

    def _analyse(self, depth: int, among: Sequence[str] = ()) -> list[EngineLine]:
        before = self._moves[: self.position.ply]
        lines = self._engine.analyse(chess.STARTING_FEN, Limit(depth=depth), before, len(among) or 1, among)
        self._searched.update(line.pv[0] for line in lines)
        return [EngineLine(pv, self._engine.standard(value)) for pv, value in lines]


def _losses(values: Centipawns) -> dict[str, float]:
    top = winning_chances(max(values.values()))
    return {move: round(top - winning_chances(value), 4) for move, value in values.items()}


def _natural_rivals(position: CheckedPosition, played: str, sacrifice: bool) -> list[str]:
    """Return the likeliest other moves if the network alone thinks this one rare, and else none."""
    probs = position.network
    if probs[played] >= min(RARE if sacrifice else RARE_QUIET, max(probs.values()) / 5):
        return []
    return sorted(probs.keys() - {played}, key=lambda move: (-probs[move], move))[:NATURAL_MOVES]


def offers_material(fen: str, uci: str) -> bool:
    """Return whether the opponent can win two pawns' worth or more by one capture after the move."""
    return material_gain(chess.Board(fen), chess.Move.from_uci(uci)) <= -SACRIFICE


def _error_kind(probs: Probs, losses: Mapping[str, float], played: str) -> ErrorKind | None:
    sound = sum(p for move, p in probs.items() if losses[move] < SOUND)
    better = sum(p for move, p in probs.items() if SOUND <= losses[move] <= losses[played] - SOUND)
    if sound <= 0.5 and probs[played] >= max(COMMON, max(probs.values()) / 2):
        return "natural"
    return "findable" if sound + better > 0.5 else None


def _found_from(by_rating: Sequence[Sequence[float]]) -> int | None:
    """Return the lowest of RATINGS from which on most people play one of these moves."""
    found = None
    for rating, *probs in reversed(list(zip(RATINGS, *by_rating, strict=True))):
        if sum(probs) <= 0.5:
            break
        found = int(rating)
    return found
