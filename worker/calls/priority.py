"""Lets the bot's moves go before all other work, and watched games before the calls."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from games.scheduling import Scheduler

LONGEST_WAIT_SECONDS = 0.5  # so that a stream of urgent calls slows the rest but cannot stop it


class PriorityGate:
    def __init__(self, calls: Scheduler | None = None) -> None:
        self.ahead_of_calls = (calls or Scheduler()).held
        self._urgent = 0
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

    async def give_way(self) -> None:
        if self._urgent:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._clear.wait(), LONGEST_WAIT_SECONDS)
