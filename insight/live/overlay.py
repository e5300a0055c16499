"""A game's records in the shape that people and programs are given. Free of torch."""

import math
from collections.abc import Mapping, Sequence

import chess
import numpy as np

from games.game import Game
from insight.live.records import MoverRecord, unpack
from insight.schema import LikelyMove, PlayedMove, PlyInsight, SideInsight
from insight.style.gallery import GAME_MOVES, Gallery
from insight.style.tally import Tally
from insight.style.traits import traits
from models.features.move_codes import UCI


def describe(game: Game, records: Sequence[bytes], first: int = 0, before: str | None = None) -> list[PlyInsight]:
    """`records` are those of plies `first`, `first + 1` and so on. The FEN of the ply `before` saves replaying."""
    board, plies = chess.Board(before or chess.STARTING_FEN), []
    for uci in () if before else game.moves[: max(0, first - 1)]:
        board.push(chess.Move.from_uci(uci))
    for ply, record in enumerate(records, first):
        mover, prospects = unpack(record)
        last = None
        if ply:
            uci = game.moves[ply - 1]
            san, surprise = board.san_and_push(chess.Move.from_uci(uci)), math.log2(1 / max(mover.p, 1e-9))
            last = PlayedMove(uci=uci, san=san, p=round(mover.p, 6), surprise=round(surprise, 4), rank=mover.rank)
        order = np.argsort(-prospects.odds, kind="stable")
        moves = [UCI[code] for code in prospects.codes[order].tolist()]
        odds = dict(zip(moves, prospects.odds[order].astype(float).round(6).tolist(), strict=True))
        by_rating = dict(zip(moves, prospects.by_rating[order].round(5).tolist(), strict=True))
        likely = likely_moves(board, odds)
        plies.append(
            PlyInsight(
                ply=ply, fen=board.fen(), last=last, mover=_side(mover), odds=odds, by_rating=by_rating, likely=likely
            )
        )
    return plies


def likely_moves(board: chess.Board, probs: Mapping[str, float]) -> list[LikelyMove]:
    """Return the five likeliest moves, the likeliest first."""
    likeliest = sorted(probs, key=lambda uci: -probs[uci])[:5]
    return [LikelyMove(uci=uci, san=board.san(chess.Move.from_uci(uci)), p=probs[uci]) for uci in likeliest]


def side_insight(record: bytes) -> SideInsight | None:
    """The player who has just moved."""
    return _side(unpack(record)[0])


def _side(mover: MoverRecord) -> SideInsight | None:
    if not mover.moves:
        return None
    gallery, tally = Gallery.load(), Tally.of(mover.tally)
    return SideInsight(
        moves=mover.moves,
        style=gallery.match(mover.masters, mover.similarities, min(mover.moves, GAME_MOVES)),
        level=gallery.notes.level.level(tally.log_likelihoods, mover.moves),
        traits=traits(tally, mover.rated),
    )
