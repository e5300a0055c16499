"""How often the watcher asks, and how it goes on after a failure."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from games.lichess.client import LichessSettings, NotFound, RateLimited, Silent, Unreachable

SHORTEST_WAIT = 0.04
CAUTIOUS_PAUSES = 10  # after a 429, go at half the pace for this many times the length of the pause

log = logging.getLogger(__name__)


class Pace:
    """Every wait is a multiple of the polling interval, which is three seconds unless set."""

    def __init__(self, settings: LichessSettings) -> None:
        self._settings = settings
        self._cautious_until = 0.0

    @property
    def cautious(self) -> bool:
        return time.monotonic() < self._cautious_until

    def slow_down(self) -> None:
        self._cautious_until = time.monotonic() + CAUTIOUS_PAUSES * self._settings.pause_seconds

    def seconds(self, intervals: float) -> float:
        return max(intervals * self._settings.poll_seconds, SHORTEST_WAIT) * (2 if self.cautious else 1)

    def after(self, failures: int) -> float:
        """One second, doubling up to thirty."""
        return self.seconds(min(2 ** min(failures - 1, 5) / 3, 10))

    async def repeat(self, step: Callable[[], Awaitable[bool | None]], intervals: float) -> None:
        """Until the step returns True. Only NotFound gets out: no other fault may end the watching."""
        failures, last_fault = 0, ""
        while True:
            try:
                if await step():
                    return
                failures, last_fault = 0, ""
            except NotFound:
                raise
            except Silent:
                failures = 0
            except RateLimited:
                self.slow_down()
                failures += 1
            except Unreachable:  # the status says so, once
                failures += 1
            except Exception as error:
                failures += 1
                if str(error) != last_fault:
                    log.warning("The watcher will try again after this: %s", error)
                last_fault = str(error)
            await asyncio.sleep(self.after(failures) if failures else self.seconds(intervals))
