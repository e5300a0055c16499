"""Tells the sink, and the log, how the watching goes."""

import logging
import time

from games.lichess.client import Lichess
from games.lichess.status import LichessStatus
from games.watcher.follower import Follower

log = logging.getLogger(__name__)


class StatusReporter:
    def __init__(self, lichess: Lichess, follower: Follower) -> None:
        self._lichess, self._follower = lichess, follower
        self._notes: dict[str, str] = {}
        self._state = "ok"

    async def run(self) -> None:
        await self._follower.pace.repeat(self._send, 1 / 3)

    def note(self, about: str, text: str | None) -> None:
        """Set the status's note about something, or clear it with None."""
        if text is None:
            self._notes.pop(about, None)
        elif self._notes.get(about) != text:
            self._notes[about] = text
            log.info("%s", text)

    async def _send(self) -> None:
        status = LichessStatus(state="ok", message="Following Lichess.")
        if await self._lichess.limiter.paused_for():
            self._follower.pace.slow_down()
            status = LichessStatus(state="paused", message="Lichess has asked us to slow down, so games may lag.")
        elif self._lichess.trouble and time.monotonic() - self._lichess.reached_at > self._follower.pace.seconds(3):
            # Not at once: one failing endpoint among sound ones is no outage.
            status = LichessStatus(state="unreachable", message=f"{self._lichess.trouble} Still trying.")
        if status.state != self._state:
            self._state = status.state
            if status.state == "unreachable":
                log.warning("%s Meanwhile the page takes a PGN file, and --replay plays classics.", status.message)
            elif status.state == "ok":
                log.info("Following Lichess again.")
        games = self._follower.games.values()
        counts = {"games": len(games), "streams": sum(followed.streaming for followed in games)}
        await self._follower.sink.status(status.model_copy(update={"notes": tuple(self._notes.values()), **counts}))
