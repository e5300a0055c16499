"""Finds a card's habits, the moves that show them, and its errors in the opening."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import chess
import numpy as np
from chess.engine import Limit

from games.engine.move_values import ValueEngine
from games.engine.stockfish import winning_chances
from games.game import Side
from insight.card.table import KEYS, each_position_once, in_middlegame, variance_of
from insight.repertoire.tree import PLIES
from insight.review.labels import ERRORS, SOUND
from insight.schema.profile import Example, NamedMove, Trait
from insight.style.habits import CLEAN, Habit
from insight.style.traits import clearest, trait
from models.features.game_arrays import Array
from models.features.move_codes import UCI

EXAMPLES = 3
DEPTH = Limit(depth=11)
_SECOND_LOOK = Limit(depth=10)
_MAX_TRIED = 8  # positions for each habit
_MAX_ERRORS = 40
_MIN_P = 0.03  # a move that nobody would play may have been a slip, so it comes last
_MIN_INSTEAD_P = 0.08
_UNDECIDED = 0.27  # in winning chances, either side of level


def habits_of(table: Array, habits: Sequence[Habit], rated: bool) -> list[Trait]:
    """Return those of the habits that stand out from chance, strongest first, without examples."""
    table = each_position_once(table)
    found = []
    for habit in habits:
        shows, rates = (table[name][:, KEYS.index(habit.key)] for name in ("shows", "rates"))
        found.append(trait(habit, float(shows.sum()), float(rates.sum()), variance_of(table, shows, rates), rated))
    return clearest(found)


def with_examples(found: Trait, table: Array, sides: Sequence[Side], engine: ValueEngine | None = None) -> Trait:
    """Add examples from different games, in which the move played and the one passed up were both sound.

    With an engine, each is confirmed by a deeper search. Blunders are the one habit whose own moves are not sound. A
    sacrifice may be the only sound move, and is then shown alone.
    """
    habit, blunders = KEYS.index(found.key), found.key == "hangs"
    sacrifices = found.key == "sacrifices" and found.z > 0
    if blunders and found.z < 0:
        return found

    def confirmed() -> Iterator[Example]:
        for row in _candidates(each_position_once(table), habit, found.z > 0, blunders)[:_MAX_TRIED]:
            side, ply = sides[row["side"]], int(row["ply"])
            instead = UCI[row["instead"][habit]] if row["instead_p"][habit] >= _MIN_INSTEAD_P else None
            if engine:
                played = side.game.moves[ply]
                lines = deep_lines(engine, side, ply, [played, instead] if instead else [played])
                losses = {move: max(lines.values())[0] - score for move, (score, _) in lines.items()}
                instead = instead if instead and losses[instead] <= SOUND else None
                if losses[played] < ERRORS["blunder"] if blunders else losses[played] > SOUND:
                    continue
            if instead or sacrifices:
                yield example(side, ply, float(row["p"]), instead)

    return found.model_copy(update={"examples": list(islice(confirmed(), EXAMPLES))})


def with_deep_sacrifices(engine: ValueEngine, table: Array, side: Side) -> Array:
    """Search deeper where a move seems to blunder material, and count it as a sacrifice if it proves sound."""
    hangs, sacrifices = KEYS.index("hangs"), KEYS.index("sacrifices")
    for row in (table[at] for at in np.flatnonzero(table["shows"][:, hangs])):
        lines = deep_lines(engine, side, int(row["ply"]), [move := side.game.moves[row["ply"]]], depth=_SECOND_LOOK)
        if (loss := max(lines.values())[0] - lines[move][0]) < SOUND:
            for column in ("peers", "stronger"):
                row[column] = max(row[column] - row["p"] * (row["loss"] - loss), 0)
            row["loss"], row["shows"][hangs], row["shows"][sacrifices] = loss, False, loss < CLEAN
            row["rates"][[hangs, sacrifices]] += -row["p"], row["p"] * (loss < CLEAN)
    return table


def opening_errors(engine: ValueEngine, table: Array, sides: Sequence[Side]) -> list[dict[int, tuple[float, str]]]:
    """Return, by side and ply, the loss and the best move of each early error, as a deeper search sees them."""
    table = table[(table["ply"] < PLIES) & (table["loss"] >= SOUND)]
    errors: list[dict[int, tuple[float, str]]] = [{} for _ in sides]
    same: dict[tuple[int, str], list[Any]] = defaultdict(list)
    for row in table:
        same[row["position"], sides[row["side"]].game.moves[row["ply"]]].append(row)
    for (_, move), rows in sorted(same.items(), key=lambda item: (-len(item[1]), -item[1][0]["loss"]))[:_MAX_ERRORS]:
        lines = deep_lines(engine, sides[rows[0]["side"]], int(rows[0]["ply"]), [move])
        score, (best, *_) = max(lines.values())
        for row in rows:
            errors[row["side"]][int(row["ply"])] = score - lines[move][0], best
    return errors


def deep_lines(
    engine: ValueEngine, side: Side, ply: int, moves: Sequence[str], best: int = 1, depth: Limit = DEPTH
) -> dict[str, tuple[float, list[str]]]:
    """Return the winning chances and the line of each of the `best` best moves, in order, and of `moves`."""
    before = side.game.moves[:ply]
    engine.new_game()
    lines = engine.analyse(chess.STARTING_FEN, depth, before, best)
    if others := [move for move in moves if move not in {line.pv[0] for line in lines}]:
        lines += engine.analyse(chess.STARTING_FEN, depth, before, len(others), others)
    return {line.pv[0]: (winning_chances(engine.standard(line.value)), line.pv) for line in lines}


def example(side: Side, ply: int, p: float, instead: str | None = None) -> Example:
    game, board = side.game, chess.Board()
    for uci in game.moves[:ply]:
        board.push(chess.Move.from_uci(uci))
    return Example(
        **dict(named(board, game.moves[ply])),
        fen=board.fen(),
        ply=ply,
        p=round(p, 4),
        opponent=game.players[1 - side.colour].name,
        url=game.url,
        instead=named(board, instead) if instead else None,
    )


def named(board: chess.Board, uci: str) -> NamedMove:
    return NamedMove(uci=uci, san=board.san(chess.Move.from_uci(uci)))


def _candidates(table: Array, habit: int, often: bool, blunders: bool) -> Array:
    """Return the best row of each game, from the one in which most peers would have chosen otherwise."""
    usable = (table["shows"][:, habit] == often) & ~table["in_check"]
    if KEYS[habit] != "sacrifices" or not often:  # a sacrifice may win on the spot, and have no sound alternative
        usable &= (abs(table["score"] - 0.5) < _UNDECIDED) & (table["instead_p"][:, habit] >= _MIN_INSTEAD_P)
    table = table[usable & (blunders | (table["loss"] < SOUND))]
    # In an endgame, a pawn that runs is no pawn storm, and a rook near the king is no attack.
    strength = table["instead_p"][:, habit] * np.where(table["endgame"], 0.3, np.where(in_middlegame(table), 1, 0.8))
    strength[(table["p"] < _MIN_P) & (KEYS[habit] != "sacrifices")] *= 0.1
    table = table[np.argsort(-strength, kind="stable")]
    rows: Array = table[np.sort(np.unique(table["side"], return_index=True)[1])]
    return rows
