"""Turns a game's records into the overlay that the API serves. It does not import torch."""

import math
from collections.abc import Mapping, Sequence

import chess
import numpy as np

from games.game import Game, Side
from games.scheduling import with_checkpoints
from insight.card.level import LevelModel
from insight.live.records import MoverRecord, unpack
from insight.masters.match import live_match
from insight.schema.game import LikelyMove, PlayedMove, PlyInsight, SideInsight
from insight.style.tally import Tally
from insight.style.traits import traits
from models.features.move_codes import UCI


def describe(
    game: Game,
    records: Sequence[bytes],
    first: int = 0,
    board: chess.Board | None = None,
    priors: Sequence[Sequence[float]] = ((), ()),
) -> list[PlyInsight]:
    """Return one entry for each record. The records are those of plies `first`, `first + 1` and so on.

    A `board` at ply `first - 1` saves replaying the game up to there, and is left at the last ply. `priors` are those
    of White's and Black's profiles.
    """
    board = board or board_before(game, first)
    plies = []
    for ply, record in enumerate(with_checkpoints(records), first):
        mover, legal = unpack(record)
        last = side = None
        if ply:
            uci = game.moves[ply - 1]
            san, surprise = board.san_and_push(chess.Move.from_uci(uci)), math.log2(1 / max(mover.p, 1e-9))
            last = PlayedMove(uci=uci, san=san, p=round(mover.p, 6), surprise=round(surprise, 4), rank=mover.rank)
            side = _side(Side(game, 1 - ply % 2), mover, priors[1 - ply % 2])
        order = np.argsort(-legal.probs, kind="stable")
        moves = [UCI[code] for code in legal.codes[order].tolist()]
        probs = dict(zip(moves, legal.probs[order].astype(float).round(6).tolist(), strict=True))
        by_rating = dict(zip(moves, legal.by_rating[order].round(5).tolist(), strict=True))
        likely = likely_moves(board, probs)
        plies.append(
            PlyInsight(ply=ply, fen=board.fen(), last=last, mover=side, odds=probs, by_rating=by_rating, likely=likely)
        )
    return plies


def board_before(game: Game, first: int) -> chess.Board:
    """Return the board that `describe` starts from."""
    return position_after(game.moves[: max(0, first - 1)])


def position_after(moves: Sequence[str]) -> chess.Board:
    """Return the board after these legal moves."""
    board = chess.Board()
    for move in with_checkpoints(moves):
        board.push(chess.Move.from_uci(move))
    return board


def likely_moves(board: chess.Board, probs: Mapping[str, float]) -> list[LikelyMove]:
    """Return the five likeliest moves, the likeliest first."""
    likeliest = sorted(probs, key=lambda uci: -probs[uci])[:5]
    return [LikelyMove(uci=uci, san=board.san(chess.Move.from_uci(uci)), p=probs[uci]) for uci in likeliest]


def _side(side: Side, mover: MoverRecord, prior: Sequence[float]) -> SideInsight:
    tally = Tally.of(mover.tally)
    return SideInsight(
        moves=mover.moves,
        style=live_match(side, mover.moves, mover.vector, prior),
        level=LevelModel.load().of_one_game(tally.log_likelihoods, mover.moves),
        traits=traits(tally, mover.rated),
    )
