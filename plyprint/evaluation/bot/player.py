from dataclasses import dataclass
from random import Random

import chess

from insight.play.chooser import next_move
from insight.play.engine import AsyncStockfish
from insight.play.turn import Policy, PolicyRequest
from models.inference.predictor import Predictor


@dataclass(frozen=True)
class OfflineBot:
    """Chooses moves as the bot does, with the model in this process and no deadline."""

    predictor: Predictor
    engine: AsyncStockfish
    rng: Random

    async def move(self, board: chess.Board, rating: int, **clock: float) -> chess.Move:
        moves = tuple(move.uci() for move in board.move_stack)
        request = PolicyRequest.model_validate({"moves": moves, "fen": board.root().fen(), "rating": rating, **clock})
        return (await next_move(board, request, self._policy, self.engine, self.rng)).move

    async def _policy(self, request: PolicyRequest) -> Policy:
        return request.probs(self.predictor)
