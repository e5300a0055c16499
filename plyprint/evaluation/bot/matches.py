"""Plays the bot against Stockfish's weakened levels, and in won endings against its full strength."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing

import chess
import numpy as np
from chess.engine import Limit

from games.engine.stockfish import Stockfish, find_stockfish
from insight.play.engine import TIMEOUT_SECONDS, AsyncStockfish
from plyprint.evaluation.bot.player import OfflineBot

RATINGS = (1000, 1500, 2000, 2500)
# A weakened Stockfish 15 settles on its move at this depth, however long it then goes on searching.
LEVELS = {1350: 1, 1700: 4, 2000: 7}
MAX_PLIES = 300
DEFENCE = Limit(depth=8)
ENDINGS = {
    "queen": "8/8/8/4k3/8/8/8/KQ6 w - - 0 1",
    "rook": "8/8/8/4k3/8/8/8/KR6 w - - 0 1",
    "two pawns": "8/8/4k3/8/8/4K3/3PP3/8 w - - 0 1",
    "a rook up": "6k1/5ppp/8/8/8/8/5PPP/R5K1 b - - 0 1",
}

Opponent = Callable[[chess.Board], Awaitable[str]]


async def points(player: OfflineBot, rating: int, level: int, games: int) -> float:
    """Play Stockfish at the strength `level`, with colours in turn, and return the bot's points."""
    options = {"UCI_LimitStrength": "true", "UCI_Elo": level}
    with closing(Stockfish(find_stockfish(), TIMEOUT_SECONDS, options)) as engine:

        async def reply(board: chess.Board) -> str:
            return engine.play(chess.STARTING_FEN, Limit(depth=LEVELS[level]), [it.uci() for it in board.move_stack])

        return sum([await _play(chess.Board(), player, rating, number % 2 == 0, reply) for number in range(games)])


async def conversion(player: OfflineBot, rating: int, fen: str, defender: AsyncStockfish) -> int | None:
    """Return the number of moves that the bot takes to mate with White, or None if it fails to."""

    async def reply(board: chess.Board) -> str:
        return (await defender.lines(board, DEFENCE))[0].pv[0]

    board = chess.Board(fen)
    return (len(board.move_stack) + 1) // 2 if await _play(board, player, rating, chess.WHITE, reply) == 1 else None


def performance(points: Sequence[float], games: int) -> str:
    """Format the maximum-likelihood Elo on Stockfish's scale, with its 95% likelihood-ratio interval."""
    elos, won = np.arange(500, 3010, 10), np.array(points)
    expected = 1 / (1 + 10 ** ((np.array(list(LEVELS)) - elos[:, None]) / 400))
    log_likelihoods = np.log(expected) @ won + np.log1p(-expected) @ (games - won)
    plausible = elos[log_likelihoods >= log_likelihoods.max() - 1.92]
    if not 0 < won.sum() < games * len(won):
        return f"over {plausible[0]}" if won.sum() else f"under {plausible[-1]}"
    return f"{elos[log_likelihoods.argmax()]} ({plausible[0]}–{plausible[-1]})"


async def _play(board: chess.Board, player: OfflineBot, rating: int, colour: chess.Color, reply: Opponent) -> float:
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition() or board.ply() >= MAX_PLIES):
        board.push_uci((await player.move(board, rating)).uci() if board.turn == colour else await reply(board))
    return float(board.turn != colour) if board.is_checkmate() else 0.5
