"""What travels on the move queue."""

import time
from typing import Literal

from pydantic import BaseModel, Field

from games.game import Game, Player

Source = Literal["lichess", "tv", "broadcast", "bot", "replay", "upload"]
_NO_SUCH_KEY = "unread"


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


class _BareGame(Game, frozen=True):
    white: Player = Field(Player(), validation_alias=_NO_SUCH_KEY)
    black: Player = Field(Player(), validation_alias=_NO_SUCH_KEY)
    clocks: tuple[float | None, ...] = Field((), validation_alias=_NO_SUCH_KEY)
    think_times: tuple[float | None, ...] = Field((), validation_alias=_NO_SUCH_KEY)


class BareUpdate(GameUpdate, frozen=True):
    """An update that is read without its players and clocks. That takes half the time, and style needs neither."""

    game: _BareGame
