"""A game's chat. Nothing that goes wrong here reaches the game."""

import asyncio
import json
import logging
import time
from collections import deque
from contextlib import aclosing, suppress

from bot import metrics
from bot.events import ChatLine, Room
from bot.services import BotServices
from games.lichess.client import LichessError, RateLimited, Unreachable
from games.lichess.limiter import CALLS
from insight.play.phrases import sendable

LINES_IN_WINDOW = 4  # Lichess's flood filter, for people, allows about five
STALE_SECONDS = 100  # enough to sit out one pause
TRIES = 3

log = logging.getLogger(__name__)


class ChatChannel:
    def __init__(self, services: BotServices, game_id: str) -> None:
        self._lichess, self._timing, self._me = services.lichess, services.timing, services.account.id
        self._id, self._path = game_id, f"/api/bot/game/{game_id}/chat"
        self._sent_at: deque[float] = deque(maxlen=LINES_IN_WINDOW)

    async def say(self, room: Room, *lines: str) -> None:
        for text in lines:
            outcome = "failed"
            if not sendable(text):
                log.error("Game %s: a chat line is not fit to send: %r", self._id, text)
            else:
                with suppress(LichessError, TimeoutError):
                    async with asyncio.timeout(STALE_SECONDS):
                        outcome = "sent" if await self._send(room, text) else outcome
            metrics.CHAT.labels(outcome).inc()

    async def history(self) -> list[ChatLine] | None:
        """The players' room so far; None if Lichess will not say."""
        for attempt in range(TRIES):
            await asyncio.sleep(attempt * self._timing.retry)
            with suppress(LichessError, ValueError, KeyError, TypeError):
                # The spec calls it NDJSON but shows an array, so either will do.
                async with aclosing(self._lichess.lines(self._path, pool=CALLS, silence=self._timing.call)) as lines:
                    parts = [json.loads(line) async for line in lines if line.strip()]
                said = (line for part in parts for line in (part if isinstance(part, list) else [part]))
                return [ChatLine(room="player", username=line["user"], text=line["text"]) for line in said]
        return None

    def is_mine(self, line: ChatLine) -> bool:
        return line.username.lower() == self._me

    async def _send(self, room: Room, text: str) -> bool:
        for _ in range(TRIES):
            if len(self._sent_at) == LINES_IN_WINDOW:
                await asyncio.sleep(self._sent_at[0] + self._timing.chat_window - time.monotonic())
            try:
                await self._lichess.request("POST", self._path, data={"room": room, "text": text}, seconds=5)
                return True
            except RateLimited:
                continue  # the next try waits out the pause
            except Unreachable:
                # It may have arrived all the same, and a line said twice is worse than one lost.
                said = await self.history() if room == "player" else None
                if said is None or any(self.is_mine(line) and line.text == text for line in said):
                    return said is not None
            finally:
                self._sent_at.append(time.monotonic())
        return False
