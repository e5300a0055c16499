"""How often the watcher asks, and how it goes on after a failure."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from redis.exceptions import RedisError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from games.lichess.client import Forbidden, LichessError, LichessSettings, NotFound, RateLimited, Silent, Unreachable

MIN_WAIT = 0.04
CAUTIOUS_PAUSES = 10  # after a 429, go at half the pace for this many times the length of the pause
OUTSIDE_FAULTS = (LichessError, RedisError)  # the sink and the limiter are in Redis; anything else is a bug
_NOT_RETRIED = (NotFound, Forbidden, Silent)

log = logging.getLogger(__name__)


class Pace:
    """Every wait is a multiple of the polling interval, which is three seconds unless set."""

    def __init__(self, settings: LichessSettings) -> None:
        self._settings = settings
        self._cautious_until = 0.0

    @property
    def cautious(self) -> bool:
        """Whether a recent 429 has halved the pace."""
        return time.monotonic() < self._cautious_until

    def slow_down(self) -> None:
        self._cautious_until = time.monotonic() + CAUTIOUS_PAUSES * self._settings.pause_seconds

    def seconds(self, intervals: float) -> float:
        return max(intervals * self._settings.poll_seconds, MIN_WAIT) * (2 if self.cautious else 1)

    def backoff(self, failures: int) -> float:
        """Return the wait after so many failures in a row: one second, doubling up to thirty."""
        return self.seconds(min(2 ** min(failures - 1, 5) / 3, 10))

    async def repeat(self, step: Callable[[], Awaitable[bool | None]], intervals: float) -> None:
        """Run the step again and again until it returns True. Of its errors, only NotFound and Forbidden get out."""
        while True:
            with suppress(Silent):  # a stream that was merely idle is reopened at the usual pace
                async for attempt in self._step_policy():
                    with attempt:
                        if await step():
                            return
            await asyncio.sleep(self.seconds(intervals))

    def _step_policy(self) -> AsyncRetrying:
        """Return the retry policy for a step. It outlasts a bug too, so that one odd game cannot end the watching."""
        reported = ""

        def report(state: RetryCallState) -> None:
            nonlocal reported
            error = state.outcome.exception() if state.outcome else None
            if isinstance(error, RateLimited):
                self.slow_down()
            elif not isinstance(error, Unreachable) and str(error) != reported:  # the status tells of an outage
                reported, is_bug = str(error), not isinstance(error, OUTSIDE_FAULTS)
                log.warning("The watcher will try again after this: %s", error, exc_info=error if is_bug else None)

        return AsyncRetrying(
            retry=retry_if_exception(lambda it: isinstance(it, Exception) and not isinstance(it, _NOT_RETRIED)),
            wait=lambda state: self.backoff(state.attempt_number),
            after=report,
        )
