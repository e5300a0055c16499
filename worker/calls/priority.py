"""Lets the bot's moves go before all other work, and watched games before the calls and the other games."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from games.scheduling import Scheduler, pausing

LONGEST_WAIT_SECONDS = 0.5  # so that a stream of urgent calls slows the rest but cannot stop it
LONGEST_PAUSE_SECONDS = 0.1


class PriorityGate:
    def __init__(self, calls: Scheduler | None = None) -> None:
        self.ahead_of_calls = (calls or Scheduler()).held
        self._urgent = 0
        self._no_watched_step = threading.Event()
        self._no_watched_step.set()
        self._clear = asyncio.Event()

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._urgent += 1
        self._clear.clear()
        try:
            with self.ahead_of_calls():
                yield
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._clear.set()

    @contextmanager
    def watched_step(self) -> Iterator[None]:
        """Mark the watched lane's step. Its many small operations would each wait for a busy thread's GIL."""
        self._no_watched_step.clear()
        try:
            yield
        finally:
            self._no_watched_step.set()

    def behind_watched(self) -> AbstractContextManager[None]:
        """Have the block wait for the watched lane's steps at its checkpoints, unless it has run for long."""
        until = time.monotonic() + LONGEST_PAUSE_SECONDS

        def pause() -> None:
            if not self._no_watched_step.is_set():
                self._no_watched_step.wait(until - time.monotonic())

        return pausing(pause)

    async def give_way(self) -> None:
        if self._urgent:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._clear.wait(), LONGEST_WAIT_SECONDS)
