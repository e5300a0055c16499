"""A game's chat. Nothing that goes wrong here reaches the game."""

import asyncio
import logging
import time
from collections import deque

from tenacity import RetryError, TryAgain

from bot import metrics, retries
from bot.events import ChatLine, Room
from bot.services import BotServices
from bot.waiting import within
from games.lichess.bot_client import PastChatLine
from games.lichess.client import LichessError, Unreachable
from insight.play.phrases import sendable

LINES_IN_WINDOW = 4  # Lichess's flood filter, for people, allows about five
STALE_SECONDS = 100  # enough to sit out one pause

log = logging.getLogger(__name__)


class ChatChannel:
    def __init__(self, services: BotServices, game_id: str) -> None:
        self._client, self._timing, self._me = services.bot_client, services.timing, services.account.id
        self._id = game_id
        self._sent_at: deque[float] = deque(maxlen=LINES_IN_WINDOW)

    async def say(self, room: Room, *lines: str) -> None:
        """Send the lines in order. One that cannot be sent is logged and dropped."""
        for text in lines:
            metrics.CHAT.labels("sent" if await self._deliver(room, text) else "failed").inc()

    async def history(self) -> list[ChatLine] | None:
        """Return what has been said in the players' room, or None if Lichess will not say."""
        try:
            said: list[PastChatLine] = await retries.chat_history(self._timing)(self._client.chat_history, self._id)
        except LichessError as error:
            log.info("Game %s: its chat could not be read. %s", self._id, error)
            return None
        return [ChatLine(room="player", username=line.user, text=line.text) for line in said]

    def is_mine(self, line: ChatLine) -> bool:
        return line.username.lower() == self._me

    async def _deliver(self, room: Room, text: str) -> bool:
        if not sendable(text):
            log.error("Game %s: a chat line is not fit to send: %r", self._id, text)
            return False
        try:
            await within(STALE_SECONDS, retries.chat_line()(self._send, room, text))
        except (LichessError, RetryError, TimeoutError) as error:
            why = error if isinstance(error, LichessError) else "Lichess did not take it in time."
            log.info("Game %s: a chat line was dropped. %s", self._id, why)
            return False
        return True

    async def _send(self, room: Room, text: str) -> None:
        """Make one try, under the flood limit. Raises TryAgain if the chat shows that the line did not arrive."""
        if len(self._sent_at) == LINES_IN_WINDOW:
            await asyncio.sleep(self._sent_at[0] + self._timing.chat_window - time.monotonic())
        try:
            await self._client.say(self._id, room, text)
        except Unreachable:
            # It may have arrived all the same, and a line said twice is worse than one lost.
            said = await self.history() if room == "player" else None
            if said is None:
                raise
            if not any(self.is_mine(line) and line.text == text for line in said):
                raise TryAgain from None
        finally:
            self._sent_at.append(time.monotonic())
