"""The bot's request for the move probabilities of a position. It does not import torch."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from games.engine.move_values import MoveValues
from games.game import Game, Player, Seconds, Side, Site, Uci
from games.players import sides_of
from insight.style.gallery import Gallery
from models.inference.openings import openings
from store.people.profiles import StoredProfile

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

WEAKEST, STRONGEST, USUAL = 800, 2600, 1500
USUAL_CLOCK = 600  # a game with no clock is played like a rapid one

Policy = dict[str, float]


class Preference(BaseModel, frozen=True):
    weights: str
    values: list[float]
    openings: list[Side] = []
    site: Site = "lichess"  # whose scale the rating to play at is on

    @classmethod
    def of(cls, stored: StoredProfile) -> "Preference":
        """Return the mirror of a stored profile's player."""
        earlier = openings(sides_of(stored.games, stored.player))
        sites = Counter(side.game.site for side in earlier if side.player.rating and side.game.site != "unknown")
        site = max(sites, key=sites.__getitem__, default="lichess")
        return cls(weights=stored.weights, values=stored.taste, openings=earlier, site=site)

    @property
    def rating(self) -> int:
        """The nearest rating that the bot can play at to the player's latest on that scale."""
        rated = (side for side in self.openings if side.player.rating and side.game.site == self.site)
        latest = max(rated, key=lambda side: side.game.date, default=None)
        return playable(latest.player.rating if latest else None)


class PolicyRequest(BaseModel, frozen=True):
    moves: tuple[Uci, ...]
    fen: str | None = None  # where the moves start
    rating: int
    base: Seconds = USUAL_CLOCK
    increment: Seconds = 0
    clock: Seconds = USUAL_CLOCK
    style: str | Preference | None = None  # a master's name, or a person's preference
    values: MoveValues | None = None  # without them, the probabilities are the network's alone

    def probs(self, predictor: "Predictor") -> Policy:
        preference, earlier = None, self.style.openings if isinstance(self.style, Preference) else []
        if isinstance(self.style, str):
            preference = Gallery.load(predictor.folder).preference(self.style)
        elif self.style and self.style.weights == predictor.weights_id:  # to other weights it would be noise
            preference = np.array(self.style.values, np.float32)
        player, site = Player(rating=self.rating), self.style.site if isinstance(self.style, Preference) else "lichess"
        game = Game(white=player, black=player, moves=self.moves, site=site)
        if site != "otb":  # the network has seen no clocks from over the board
            clocks = (self.clock,) * len(self.moves)
            game = game.model_copy(update={"clocks": clocks, "base": self.base, "increment": self.increment})
        return predictor.next_probs(game, preference, self.fen, earlier, self.values)


class PolicyReply(BaseModel):
    odds: Policy


class MoveReply(BaseModel):
    uci: Uci
    doubt: float


def playable(rating: int | None) -> int:
    """Return the nearest rating that the bot can play at."""
    return min(max(rating or USUAL, WEAKEST), STRONGEST)
