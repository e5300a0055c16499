from dataclasses import dataclass
from random import Random

import chess

from insight.play.chooser import choose
from insight.play.engine import AsyncStockfish
from insight.play.turn import PolicyRequest
from models.inference.predictor import Predictor


@dataclass(frozen=True)
class OfflineBot:
    """The bot's way of choosing, with the model at hand and no deadline."""

    predictor: Predictor
    engine: AsyncStockfish
    rng: Random

    async def move(self, board: chess.Board, rating: int, **clock: float) -> chess.Move:
        moves = tuple(move.uci() for move in board.move_stack)
        turn = PolicyRequest.model_validate({"moves": moves, "fen": board.root().fen(), "rating": rating, **clock})
        return (await choose(board, turn.odds(self.predictor), rating, self.engine, self.rng)).move
