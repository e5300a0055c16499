"""Puts an error or a brilliancy into words."""

import chess

from games.formats.movetext import move_label
from insight.review.labels import ERRORS, JudgedMove, offers_material
from insight.schema.game import RATINGS, Label

MARKS: dict[Label, str] = {"brilliant": "!!", "inaccuracy": "?!", "mistake": "?", "blunder": "??"}


def comment(move: JudgedMove, rating: int | None) -> str | None:
    """Return a few sentences, or None for an ordinary move. The first stands alone, in under 140 characters."""
    if move.label not in MARKS:
        return None
    board, players = chess.Board(move.position.fen), f"players rated {rating}" if rating else "players"
    played = move_label(move.position.ply, _san(board, move.played) + MARKS[move.label])
    if move.label == "brilliant":
        return f"{played} {_praise(board, move, players)}"
    before, after = _percent(move.score), _percent(move.score - move.loss)
    side, best = chess.COLOR_NAMES[board.turn].capitalize(), _san(board, move.best)
    sentences = (
        f"{played} took {side}'s winning chances from {before} to {after}; {best} was best.",
        _punishment(board, move),
        _difficulty(move, players, rating),
    )
    return " ".join(filter(None, sentences))


def _praise(board: chess.Board, move: JudgedMove, players: str) -> str:
    network = move.position.network
    kind = "a sound sacrifice" if offers_material(board.fen(), move.played) else "a strong move"
    natural = max(network, key=network.__getitem__)
    text = f"is {kind}, and hard to see: few {players} would choose it at first sight."
    if move.losses[natural] - move.loss < ERRORS["inaccuracy"]:
        return text
    kept, left = _percent(move.score - move.loss), _percent(move.score - move.losses[natural])
    return f"{text} It makes the winning chances {kept}, against {left} after the natural {_san(board, natural)}."


def _punishment(board: chess.Board, move: JudgedMove) -> str | None:
    """Say what a serious error allows, if that is a check, a capture or the start of a mate."""
    line = move.lines.get(move.played, [])
    if len(line) < 2 or move.loss < ERRORS["mistake"] or move.score - move.loss > 0.4:
        return None
    played, reply, *rest = map(chess.Move.from_uci, line)
    after = board.copy()
    after.push(played)
    forcing, san = after.is_capture(reply) or after.gives_check(reply), after.san_and_push(reply)
    for later in rest:
        after.push(later)
    if rest and after.is_checkmate():
        return f"It allows {san}, and mate follows."
    return f"It {'runs into' if reply.to_square == played.to_square else 'allows'} {san}." if forcing else None


def _difficulty(move: JudgedMove, players: str, rating: int | None) -> str:
    probs = move.position.probs
    found = move.found_by(probs)
    if move.error == "findable":
        if found > 0.5:
            return f"A findable miss: {_percent(found)} of {players} find a sound move."
        return f"A findable miss: most {players} find something better."
    if move.error == "natural":
        text = f"A natural error: {_percent(probs[move.played])} of {players} play it."
    else:
        text = f"A hard position: {_percent(found)} of {players} find a sound move."
    if (move.found_from or 0) > max(rating or 0, RATINGS[0]):
        return f"{text} Most find the right move from a Lichess rating of {move.found_from} up."
    return text


def _san(board: chess.Board, uci: str) -> str:
    return board.san(chess.Move.from_uci(uci))


def _percent(share: float) -> str:
    return f"{max(share, 0):.0%}"
