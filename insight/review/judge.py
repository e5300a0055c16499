"""Judges a game's moves with the network and Stockfish together, in pieces that are short enough for a worker."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import chess
import numpy as np

from games.engine.move_values import ValueEngine
from games.game import Game
from insight.review.labels import QUICK, CheckedPosition, Effort, JudgedMove, judge, judge_run
from insight.review.summary import ended_ply, reviewed_ply
from insight.schema.game import RATINGS, ReviewedPly
from models.features.game_arrays import SITES
from models.features.move_codes import UCI
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor, legal_arrays
from models.nets.move_net import PlayerContext

STRONGER = 200  # rating points
RUN = 8  # plies


def pieces(plies: Sequence[int], effort: Effort = QUICK) -> Iterator[Sequence[int]]:
    """Split plies into runs that `judge_moves` does in about a fifth of a second."""
    size = 10 if effort == QUICK else 4
    return (plies[at : at + size] for at in range(0, len(plies), size))


def judge_moves(
    engine: ValueEngine, predictor: Predictor, game: Game, plies: Sequence[int], effort: Effort = QUICK
) -> list[JudgedMove]:
    """Judge the game's moves at these plies. The result is the same however they are split into calls."""
    return [judge(engine, game.moves, position, effort) for position in check_positions(engine, predictor, game, plies)]


def review_plies(engine: ValueEngine, predictor: Predictor, game: Game, plies: Sequence[int]) -> list[ReviewedPly]:
    """Review successive positions thoroughly, each with the move played in it. About RUN of them make a piece."""
    ended = ended_ply(game.moves) if plies[-1] == len(game.moves) else None
    positions = check_positions(engine, predictor, game, plies[:-1] if ended else plies)
    found = [reviewed_ply(game, each) for each in judge_run(engine, game.moves, positions)] if positions else []
    return [*found, ended] if ended else found


def check_positions(
    engine: ValueEngine, predictor: Predictor, game: Game, plies: Sequence[int]
) -> list[CheckedPosition]:
    """Return the values and the engine-checked odds after each of these numbers of plies. Each must have a move."""
    if not plies:
        return []
    arrays, at = legal_arrays([game]), (np.zeros(len(plies), np.int64), np.array(plies, np.int64))
    fens = _fens(game, plies)
    values = [engine.move_values(fen) for fen in fens]
    policy = PolicyOutput.at(predictor.move_net, predictor.device_config, arrays, *at)
    context = _at_each_rating(PlayerContext.at(arrays, *at))
    log_probs = policy.log_probs(context)
    network, checked = np.exp(log_probs[:, 0]), np.exp(predictor.head.correct(policy, context, log_probs, values))
    positions = []
    for ply, fen, found, (start, end) in zip(plies, fens, values, pairwise(policy.positions.offsets), strict=True):
        moves, rows = [UCI[code] for code in policy.positions.codes[start:end].tolist()], checked[start:end]
        columns = network[start:end], rows[:, 0], rows[:, 1], rows[:, 2:]
        by_move = (dict(zip(moves, column.tolist(), strict=True)) for column in columns)
        positions.append(CheckedPosition(ply, fen, found, *by_move))
    return positions


def _fens(game: Game, plies: Sequence[int]) -> list[str]:
    board, fens = chess.Board(), {}
    for ply in sorted(plies):
        for uci in game.moves[board.ply() : ply]:
            board.push(chess.Move.from_uci(uci))
        fens[ply] = board.fen()
    return [fens[ply] for ply in plies]


def _at_each_rating(context: PlayerContext) -> PlayerContext:
    """Return the mover's own context, that of a stronger player, and one for two players of each of RATINGS."""
    every = PlayerContext(*np.array(context, np.float32)[..., None].repeat(2 + len(RATINGS), 2))
    every.rating[:, 1] += STRONGER
    every.opponent[:, 1] += STRONGER
    every.rating[:, 2:] = every.opponent[:, 2:] = RATINGS
    every.site[context.site == SITES.index("otb"), 2:] = SITES.index("lichess")  # as in the live records
    return every
