"""What travels on the move queue."""

import time
from typing import Literal

from msgspec import Struct
from pydantic import BaseModel, Field

from games.game import BareGame, Game

Source = Literal["lichess", "tv", "broadcast", "bot", "replay", "upload"]


class GameUpdate(BaseModel, frozen=True):
    """What a game *is*, so that a repeat, a gap, a takeback or a new worker all end in the same state.

    A running game is already three plies behind here: what is held back never enters the queue.
    """

    game: Game
    source: Source
    sent_at: float = Field(default_factory=time.time)

    @property
    def over(self) -> bool:
        """Return whether it can no longer help a player. A replay of a finished game counts as over."""
        return self.game.finished or self.source == "replay"


class BareUpdate(Struct, gc=False):
    """The part of a GameUpdate that an unopened game needs."""

    game: BareGame
    source: Source
    sent_at: float
