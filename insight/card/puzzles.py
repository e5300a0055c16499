"""Makes puzzles of a player's findable misses."""

from collections.abc import Sequence

import chess
import chess.pgn
import numpy as np
from chess.engine import Limit

from games.engine.move_values import ValueEngine
from games.formats.movetext import move_label
from games.game import Side
from insight.card.examples import deep_lines, example, named
from insight.card.table import each_position_once
from insight.review.judge import check_positions
from insight.review.labels import ERRORS, SOUND
from insight.schema.profile import Puzzle
from models.features.game_arrays import Array
from models.inference.predictor import Predictor

MAX_PUZZLES = 10
MAX_SOLUTIONS = 3  # with more, the task is only not to blunder
DEPTH = Limit(depth=12)
LINE_PLIES = 4
_MAX_TRIED = 24
_MIN_SCORE = 0.35  # finding a slower way to lose teaches nothing
_MAX_SCORE_AFTER = 0.72  # nor does a faster way to win


def puzzles_of(engine: ValueEngine, predictor: Predictor, table: Array, sides: Sequence[Side]) -> list[Puzzle]:
    """Return the costliest misses that a deeper search confirms, one from a game at most, the easiest first."""
    table = each_position_once(table)
    table = table[(table["sound_moves"] <= MAX_SOLUTIONS + 2) & (table["found_stronger"] > 0.5)]
    table = table[_matters(table["score"], table["loss"])]
    # What everybody finds was a slip of the hand, and is no puzzle.
    worth = table["loss"].clip(0, 0.3) * np.where(table["found"] > 0.9, 0.3, 1)
    found: dict[int, Puzzle] = {}
    for row in table[np.argsort(-worth, kind="stable")][:_MAX_TRIED]:
        side, ply = int(row["side"]), int(row["ply"])
        if len(found) < MAX_PUZZLES and side not in found and (puzzle := _puzzle(engine, predictor, sides[side], ply)):
            found[side] = puzzle
    return sorted(found.values(), key=lambda puzzle: -puzzle.found)


def as_pgn(player: str, puzzles: Sequence[Puzzle]) -> str:
    """Return a game for each puzzle, with the solution as its main line and the miss as a variation."""
    games = []
    for number, puzzle in enumerate(puzzles, 1):
        missed, game = puzzle.missed, chess.pgn.Game()
        game.setup(missed.fen)
        colour, names = missed.ply % 2, [player, missed.opponent]
        game.headers.update(
            Event=f"Retry {number}",
            Site=missed.url or "?",
            White=names[colour],
            Black=names[1 - colour],
            Orientation=("white", "black")[colour],
        )
        game.comments = [f"Find a better move than {move_label(missed.ply, missed.san)}"]
        others = [[move.san] for move in puzzle.solutions[1:]]
        for line in (puzzle.line, *others, puzzle.refutation):
            node: chess.pgn.GameNode = game
            for san in line:
                node = node.add_variation(node.board().parse_san(san))
        best, *as_good, played = game.variations
        best.comments = [f"{puzzle.found:.0%} of players of this rating find a sound move here."]
        for node in as_good:
            node.comments = ["Also sound."]
        played.comments = ["Played in the game."]
        played.nags.add(chess.pgn.NAG_BLUNDER if puzzle.loss >= ERRORS["blunder"] else chess.pgn.NAG_MISTAKE)
        games.append(f"{game}\n")
    return "\n".join(games)


def _puzzle(engine: ValueEngine, predictor: Predictor, side: Side, ply: int) -> Puzzle | None:
    played = side.game.moves[ply]
    lines = deep_lines(engine, side, ply, [played], MAX_SOLUTIONS + 1, DEPTH)
    best, line = max(lines.values())
    losses = {move: best - score for move, (score, _) in lines.items()}
    sound = min(max(SOUND, losses[played] / 5), ERRORS["mistake"])  # beside a gross blunder, an inaccuracy will do
    solutions = sorted((move for move in losses if losses[move] < sound), key=losses.__getitem__)
    if len(solutions) > MAX_SOLUTIONS or not _matters(best, losses[played]):
        return None
    (position,) = check_positions(engine, predictor, side.game, [ply])
    found, stronger = (sum(probs[move] for move in solutions) for probs in (position.probs, position.stronger))
    if stronger <= 0.5:
        return None
    board = chess.Board(position.fen)
    return Puzzle(
        missed=example(side, ply, position.probs[played]),
        last_move=side.game.moves[ply - 1],
        solutions=[named(board, move) for move in solutions],
        line=_san(board, line),
        refutation=_san(board, lines[played][1]),
        loss=round(losses[played], 3),
        found=round(found, 3),
        found_stronger=round(stronger, 3),
    )


def _matters(score: Array | float, loss: Array | float) -> Array | bool:
    return (loss >= ERRORS["mistake"]) & (score >= _MIN_SCORE) & (score - loss <= _MAX_SCORE_AFTER)


def _san(board: chess.Board, line: Sequence[str]) -> list[str]:
    """Return the start of a line, which does not stop in the middle of an exchange."""
    board, found = board.copy(), list[str]()
    for move in map(chess.Move.from_uci, line):
        if len(found) >= LINE_PLIES and not board.is_capture(move) and not board.is_check():
            break
        found.append(board.san_and_push(move))
    return found
