"""Says whether each move of a game was good, from Stockfish's values, and how hard it was, from the network's odds."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

import chess
from chess.engine import Limit

from games.stockfish import Stockfish
from insight.play.fallback import material_gain
from insight.schema.game import RATINGS, PlyInsight

Label = Literal["brilliant", "best", "good", "inaccuracy", "mistake", "blunder"]
Scores = dict[str, float]  # the mover's winning chances after each move, from 0 to 1

QUICK, DEEP = Limit(depth=10), Limit(depth=16)
ERRORS: dict[Label, float] = {"blunder": 0.15, "mistake": 0.10, "inaccuracy": 0.05}  # Lichess's thresholds of loss
SOUND = ERRORS["inaccuracy"]
NEARLY_BEST = 0.02
RARE, RARE_QUIET = 0.03, 0.005  # probabilities; a brilliant move that offers no material must be rarer still
BRILLIANT_GAIN = 0.15  # over the natural moves
BRILLIANT_SCORE = 0.45  # finding a slower way to lose is not brilliant
NATURAL_MOVES = 3
PLAUSIBLE = 0.03  # at some rating; less likely moves count as errors when we ask who finds a sound one


class MoveQuality(NamedTuple):
    loss: float  # in winning chances, from 0 to 1
    label: Label
    best: str  # UCI
    error: Literal["natural", "findable"] | None = None  # one of the likeliest moves, or most find better
    found_from: int | None = None  # of an error: the rating from which most people find a sound move, if there is one


def label_from_the_end(engine: Stockfish, moves: Sequence[str], plies: Sequence[PlyInsight]) -> Iterator[MoveQuality]:
    """Yield the quality of each move, last move first. `plies[i]` has the odds before `moves[i]`.

    In that order, the engine's hash table already knows where a combination led. The result is the same on every run.
    """
    engine.new_game()
    for ply in reversed(range(len(moves))):
        yield _quality(engine, moves[:ply], moves[ply], plies[ply])


def _quality(engine: Stockfish, before: Sequence[str], played: str, position: PlyInsight) -> MoveQuality:
    probs = position.odds
    rare = probs[played] < min(RARE, max(probs.values()) / 5)
    natural = sorted(probs.keys() - {played}, key=lambda move: (-probs[move], move))[:NATURAL_MOVES]
    if not (rare and (probs[played] < RARE_QUIET or _offers_material(position.fen, played))):
        natural = []  # it cannot be brilliant

    def stands_out(scores: Scores, gain: float) -> bool:
        """Return whether the move is hard to see, about the best, and better than the natural moves by this much."""
        if not natural or _loss(scores, played) > NEARLY_BEST or scores[played] < BRILLIANT_SCORE:
            return False
        usual = sum(probs[move] * scores[move] for move in natural) / sum(probs[move] for move in natural)
        return scores[played] - usual >= gain

    scores = _scores(engine, before, QUICK, [played, *natural])
    # A shallow search calls a sound sacrifice a blunder, so it has the last word only on small, ordinary errors.
    if _loss(scores, played) >= (SOUND if rare else ERRORS["mistake"]) or stands_out(scores, BRILLIANT_GAIN / 2):
        scores = _scores(engine, before, DEEP, [played])
        if _loss(scores, played) <= NEARLY_BEST:
            scores |= _values(engine, before, DEEP, [move for move in natural if move not in scores])
        if stands_out(scores, BRILLIANT_GAIN):
            return MoveQuality(_loss(scores, played), "brilliant", max(scores, key=scores.__getitem__))
    best, loss = max(scores, key=scores.__getitem__), _loss(scores, played)
    label = next((label for label, least in ERRORS.items() if loss >= least), None)
    if not label:
        return MoveQuality(loss, "good", best) if loss else MoveQuality(0.0, "best", played)

    plausible = [move for move, p in probs.items() if max(p, *position.by_rating[move]) >= PLAUSIBLE]
    scores |= _values(engine, before, QUICK, [move for move in plausible if move not in scores])
    sound = [move for move in scores if scores[best] - scores[move] < SOUND]
    better = [move for move in scores if move in sound or scores[move] - scores[played] >= SOUND]
    found_from = _found_from([position.by_rating[move] for move in sound])
    if sum(probs[move] for move in better) > 0.5:
        return MoveQuality(loss, label, best, "findable", found_from)
    is_natural = probs[played] >= max(probs.values()) / 2
    return MoveQuality(loss, label, best, "natural" if is_natural else None, found_from)


def _offers_material(fen: str, uci: str) -> bool:
    return material_gain(chess.Board(fen), chess.Move.from_uci(uci)) <= -2


def _found_from(by_rating: Sequence[Sequence[float]]) -> int | None:
    """Return the lowest of RATINGS from which on most people play one of these moves."""
    found = None
    for rating, *probs in reversed(list(zip(RATINGS, *by_rating, strict=True))):
        if sum(probs) <= 0.5:
            break
        found = int(rating)
    return found


def _loss(scores: Scores, move: str) -> float:
    return round(max(scores.values()) - scores[move], 4)


def _scores(engine: Stockfish, before: Sequence[str], limit: Limit, moves: Collection[str]) -> Scores:
    """Return the scores of the best move and of these."""
    (best,) = engine.analyse(chess.STARTING_FEN, limit, before)
    others = _values(engine, before, limit, [move for move in moves if move != best.pv[0]])
    return {best.pv[0]: best.expected_score} | others


def _values(engine: Stockfish, before: Sequence[str], limit: Limit, moves: Sequence[str]) -> Scores:
    lines = engine.analyse(chess.STARTING_FEN, limit, before, len(moves), moves) if moves else []
    return {line.pv[0]: line.expected_score for line in lines}
