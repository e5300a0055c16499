"""One followed game, and what of it is worth telling the sink."""

import asyncio
import time
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, Protocol

from games.game import Game
from games.lichess.status import LichessStatus
from games.watcher.movestream import DELAY

Source = Literal["lichess", "tv", "broadcast"]

RESEND_SECONDS = 60
UNDELAYED_PLIES = 5  # an export always has a game's first five


class Sink(Protocol):
    """Where the watcher's findings go."""

    async def game(self, game: Game, source: Source, behind: int) -> None:
        """Take a game's new state. Lichess withholds `behind` plies; holding back the rest is the sink's job."""

    async def skipped(self, game_id: str, reason: str, seconds: float) -> None: ...

    async def status(self, status: LichessStatus) -> None: ...

    async def wanted(self) -> list[str]:
        """Return the ids of the games being looked at."""


class FollowPriority(IntEnum):
    LOOKED_AT = 0
    NAMED = 1
    FOUND = 2  # in an event, or on TV
    LEFT = 3  # it was looked at; it is followed to its end so that its players do not count as playing for ever


@dataclass(eq=False)
class FollowedGame:
    id: str
    source: Source
    priority: FollowPriority
    sink: Sink
    game: Game | None = None  # as last sent
    behind: int = 0
    sent_at: float = 0
    poll_at: float = 0
    misses: int = 0
    stream: asyncio.Task[None] | None = None
    streaming: bool = False
    stream_at: float = 0
    stream_failures: int = 0
    takebacks: int = 0
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def send(self, game: Game, behind: int, *, may_shrink: bool) -> None:
        """Send the game to the sink if it is news. A shorter game is news only with `may_shrink`."""
        async with self._lock:
            if known := self.game:
                game = _keeping_berserk(game, known)
                was, now = _shown(known, self.behind), _shown(game, behind)
                stale = was == now or (was[: len(now)] == now and not may_shrink)
                if game == known or (not game.finished and (known.finished or stale)):
                    return
            await self.sink.game(game, self.source, behind)
            self.game, self.behind, self.sent_at = game, behind, time.monotonic()

    def shows_more_than(self, exported: Game) -> bool:
        """Whether a move is being shown that this export of the running game would still withhold, or lacks."""
        if self.game is None or exported.finished:
            return False
        # An export of exactly five plies may be of a game with up to eight.
        allowed = _shown(exported, DELAY if len(exported.moves) >= UNDELAYED_PLIES else 0)
        shown = _shown(self.game, self.behind)
        return allowed[: len(shown)] != shown

    async def resend_if_quiet(self) -> None:
        """Send a quiet game again, since the sink may have lost it or taken its silence for its end."""
        async with self._lock:
            if self.game and time.monotonic() - self.sent_at > RESEND_SECONDS:
                await self.sink.game(self.game, self.source, self.behind)
                self.sent_at = time.monotonic()


def _shown(game: Game, behind: int) -> tuple[str, ...]:
    return game.moves[: max(len(game.moves) - DELAY + behind, 0)]


def _keeping_berserk(game: Game, known: Game) -> Game:
    """Carry the berserk flags over from the known game, since only an arena's own export has them."""
    seats = zip(("white", "black"), game.players, known.players, strict=True)
    return game.model_copy(update={colour: was for colour, now, was in seats if was.berserk and not now.berserk})
