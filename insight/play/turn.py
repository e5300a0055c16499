"""The bot's request for the move probabilities of a position. It does not import torch."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from games.game import Game, Player, Seconds, Side, Uci
from insight.style.gallery import Gallery

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

WEAKEST, STRONGEST, USUAL = 800, 2600, 1500
USUAL_CLOCK = 600  # a game with no clock is played like a rapid one

Policy = dict[str, float]


class Preference(BaseModel, frozen=True):
    weights: str
    values: list[float]
    openings: list[Side] = []


class PolicyRequest(BaseModel, frozen=True):
    moves: tuple[Uci, ...]
    fen: str | None = None  # where the moves start
    rating: int
    base: Seconds = USUAL_CLOCK
    increment: Seconds = 0
    clock: Seconds = USUAL_CLOCK
    style: str | Preference | None = None  # a master's name, or a person's preference

    def probs(self, predictor: "Predictor") -> Policy:
        preference, earlier = None, self.style.openings if isinstance(self.style, Preference) else []
        if isinstance(self.style, str):
            preference = Gallery.load(predictor.folder).preference(self.style)
        elif self.style and self.style.weights == predictor.weights_id:  # to other weights it would be noise
            preference = np.array(self.style.values, np.float32)
        player = Player(rating=self.rating)
        game = Game(
            white=player,
            black=player,
            moves=self.moves,
            clocks=(self.clock,) * len(self.moves),
            base=self.base,
            increment=self.increment,
            site="lichess",
        )
        return predictor.next_probs(game, preference, self.fen, earlier)


class PolicyReply(BaseModel):
    odds: Policy


def playable(rating: int | None) -> int:
    """Return the nearest rating that the bot can play at."""
    return min(max(rating or USUAL, WEAKEST), STRONGEST)
