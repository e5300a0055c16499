"""Turns judged moves into what is served and kept, and sums up a game from that."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import chess

from games.game import Game
from insight.review.comments import comment
from insight.review.labels import Evaluation, JudgedMove
from insight.schema.game import RATINGS, Accuracy, Moment, MoveQuality, ReviewedPly, ReviewSummary

MOMENTS = 3
BRILLIANCY_WEIGHT = 0.3  # it matters as much as an error with this loss
LOST = 0.15  # an error made with lower winning chances does not matter
CLUB_RATING = 1700  # one of RATINGS, with which a player without a rating is compared
MIN_MOVES = 5


def reviewed_ply(game: Game, found: Evaluation) -> ReviewedPly:
    position, played = found.position, None
    if isinstance(found, JudgedMove):
        played = MoveQuality(
            uci=found.played,
            loss=found.loss,
            label=found.label,
            error=found.error,
            found_from=found.found_from,
            comment=comment(found, game.players[position.ply % 2].rating),
        )
    likeliest = sorted(position.probs, key=position.probs.__getitem__, reverse=True)
    return ReviewedPly(
        ply=position.ply,
        fen=position.fen,
        chances=round(1 - found.score if position.ply % 2 else found.score, 4),
        odds={move: float(f"{position.probs[move]:.6g}") for move in likeliest},
        by_rating={move: [round(p, 4) for p in position.by_rating[move]] for move in likeliest},
        losses=found.losses,
        best=found.best,
        played=played,
    )


def ended_ply(moves: Sequence[str]) -> ReviewedPly | None:
    """Return the entry of the position after the moves if it is mate or stalemate."""
    board = chess.Board()
    for uci in moves:
        board.push(chess.Move.from_uci(uci))
    if any(board.legal_moves):
        return None
    chances = float(board.turn == chess.BLACK) if board.is_check() else 0.5
    return ReviewedPly(
        ply=len(moves), fen=board.fen(), chances=chances, odds={}, by_rating={}, losses={}, best=None, played=None
    )


def summarise(game: Game, plies: Sequence[ReviewedPly]) -> ReviewSummary:
    white, black = (_accuracy(game.players[c].rating, [it for it in plies if it.ply % 2 == c]) for c in (0, 1))
    return ReviewSummary(white=white, black=black, moments=sorted(moments(plies)[:MOMENTS], key=lambda it: it.ply))


def moments(plies: Sequence[ReviewedPly]) -> list[Moment]:
    """Return the errors and brilliancies, weightiest first. Of those that missed the same move, one is kept."""
    marked = [(it, it.played) for it in plies if it.played and it.played.comment and _chances(it) >= LOST]
    marked.sort(key=lambda pair: -(BRILLIANCY_WEIGHT if pair[1].label == "brilliant" else pair[1].loss))
    found: dict[str | None, Moment] = {}
    for position, played in marked:
        found.setdefault(position.best, Moment(ply=position.ply, label=played.label, comment=played.comment or ""))
    return list(found.values())


def move_accuracy(loss: float) -> float:
    """Return the accuracy of a move, from 0 to 100, by Lichess's curve."""
    return max(103.1668 * math.exp(-4.354 * loss) - 3.1668, 0)


def _chances(position: ReviewedPly) -> float:
    return 1 - position.chances if position.ply % 2 else position.chances


def _accuracy(rating: int | None, plies: Sequence[ReviewedPly]) -> Accuracy | None:
    chosen = [(it, it.played) for it in plies if it.played and len(it.odds) > 1]
    if len(chosen) < MIN_MOVES:
        return None
    club = RATINGS.index(CLUB_RATING)

    def odds(position: ReviewedPly) -> Mapping[str, float]:
        return position.odds if rating else {move: row[club] for move, row in position.by_rating.items()}

    others = [(p / len(chosen), it.losses[move]) for it, _ in chosen for move, p in odds(it).items()]
    return Accuracy(
        moves=len(chosen),
        accuracy=round(fmean(move_accuracy(played.loss) for _, played in chosen), 1),
        loss=round(fmean(played.loss for _, played in chosen), 4),
        rating=rating or CLUB_RATING,
        expected_accuracy=round(sum(p * move_accuracy(loss) for p, loss in others), 1),
        expected_loss=round(sum(p * loss for p, loss in others), 4),
        labels=Counter(played.label for _, played in chosen),
    )
