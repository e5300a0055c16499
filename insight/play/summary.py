"""Summarises one player's game for the bot's comments. It does not import torch."""

from collections.abc import Sequence

import chess
from pydantic import BaseModel, Field

from games.game import Game, Side
from insight.access import REFRESH_MOVES
from insight.live.overlay import describe
from insight.live.records import unpack
from insight.masters.match import live_match
from insight.review.comments import MARKS
from insight.review.labels import ERRORS, SOUND
from insight.schema.game import ErrorKind, Label, LikelyMove, ReviewedPly, ReviewSummary
from insight.schema.match import StyleMatch, Sureness

ALIVE = 0.3  # winning chances; a game does not turn on an error in a lost position


class SummaryRequest(BaseModel):
    game: Game
    colour: int = Field(ge=0, le=1)
    prior: list[float] = []  # where the match starts from, if the player has a profile
    review: bool = False  # of a finished game: whether Stockfish is to check it


class Checkpoint(BaseModel):
    masters: list[str]
    sureness: Sureness  # it depends on the number of moves alone, so it gives nothing away
    from_profile: bool = False


class KeyMove(BaseModel):
    """The move that mattered most. The winning chances are the player's, whoever made it."""

    ply: int
    san: str
    label: Label
    decisive: bool  # the loser made it, and never got back to half of what it cost
    before: float
    after: float
    best: str  # SAN
    error: ErrorKind | None
    p: float  # how many people play it
    found: float  # how many find a sound move
    answer: str | None  # the reply, in SAN, if it was sound


class CheckedGame(BaseModel):
    key: KeyMove | None  # None if nobody erred
    labels: dict[int, Label]  # of the errors and brilliancies, by ply
    summary: ReviewSummary


class Findings(BaseModel):
    moves: int
    style: StyleMatch
    rarest_ply: int
    rarest: LikelyMove
    instead: LikelyMove  # the likeliest move in that position
    checked: CheckedGame | None = None


class GameSummary(BaseModel):
    checkpoints: dict[int, Checkpoint] = {}  # by the player's move: 5, 10, 15, ...
    findings: Findings | None = None  # only once the game is over


def summarise_side(side: Side, records: Sequence[bytes], prior: Sequence[float] = ()) -> GameSummary:
    def match(moves: int) -> StyleMatch:
        return live_match(side, moves, unpack(records[side.plies[moves - 1] + 1])[0].vector, prior)

    checkpoints = {}
    for move in range(REFRESH_MOVES, len(side.plies) + 1, REFRESH_MOVES):
        style = match(move)
        names = [master.name for master in style.masters]
        checkpoints[move] = Checkpoint(masters=names, sureness=style.sureness, from_profile=style.from_profile)
    if not (side.game.finished and side.plies):
        return GameSummary(checkpoints=checkpoints)
    ply, moves = min(side.plies, key=lambda ply: unpack(records[ply + 1])[0].p), len(side.plies)
    before, after = describe(side.game, records[ply : ply + 2], ply)
    assert after.last
    findings = Findings(moves=moves, style=match(moves), rarest_ply=ply, rarest=after.last, instead=before.likely[0])
    return GameSummary(checkpoints=checkpoints, findings=findings)


def checked_game(side: Side, plies: Sequence[ReviewedPly], summary: ReviewSummary) -> CheckedGame:
    """Pick the key move from a whole game's review: the player's brilliancy, what decided it, or the largest error."""
    played = {it.ply: it.played for it in plies if it.played}
    errors = sorted((ply for ply in played if played[ply].label in ERRORS), key=lambda ply: -played[ply].loss)
    brilliant = [ply for ply in side.plies if played[ply].label == "brilliant"]
    loser = {"0-1": 0, "1-0": 1}.get(side.game.result)

    def was_never_mended(ply: int) -> bool:
        before, *later = (_chances(it, ply % 2) for it in plies[ply:])
        return before >= ALIVE and max(later) < min(before - played[ply].loss / 2, 0.5)

    decisive = [ply for ply in errors if ply % 2 == loser and was_never_mended(ply)]
    key = next((_key_move(side, plies, ply, ply in decisive) for ply in (*brilliant, *decisive, *errors)), None)
    labels = {ply: move.label for ply, move in played.items() if move.label in MARKS}
    return CheckedGame(key=key, labels=labels, summary=summary)


def _key_move(side: Side, plies: Sequence[ReviewedPly], ply: int, decisive: bool) -> KeyMove:
    position, following = plies[ply], plies[ply + 1]
    move, reply, before = position.played, following.played, _chances(position, side.colour)
    assert move and position.best
    return KeyMove(
        ply=ply,
        san=_san(position, move.uci),
        label=move.label,
        decisive=decisive,
        before=before,
        after=before - move.loss if ply % 2 == side.colour else before + move.loss,
        best=_san(position, position.best),
        error=move.error,
        p=position.odds[move.uci],
        found=sum(p for uci, p in position.odds.items() if position.losses[uci] < SOUND),
        answer=_san(following, reply.uci) if reply and reply.loss < SOUND else None,
    )


def _chances(position: ReviewedPly, colour: int) -> float:
    return 1 - position.chances if colour else position.chances


def _san(position: ReviewedPly, uci: str) -> str:
    return chess.Board(position.fen).san(chess.Move.from_uci(uci))
