"""How the watcher is getting on with Lichess."""

from typing import Literal

from pydantic import BaseModel


class LichessStatus(BaseModel, frozen=True):
    state: Literal["ok", "paused", "unreachable", "off"] = "off"  # off: no watcher is running
    message: str = "Nothing is following Lichess."
    notes: tuple[str, ...] = ()  # on what was asked for: a name that Lichess does not know, a player who is idle
    games: int = 0  # being followed
    streams: int = 0  # of those, how many have a move stream
