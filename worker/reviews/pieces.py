"""Runs long work in pieces, on one thread. Paused work keeps its place, so nothing is done twice."""

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from greenlet import getcurrent, greenlet

from games.errors import UserError

PIECE_SECONDS = 0.25


class Piece(NamedTuple):
    seconds: float
    progress: str = ""
    outcome: dict[str, bytes] | UserError | None = None  # None while there is more to do


class Pieces:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._resumed, self._caller = clock, 0.0, getcurrent()
        self._begun: dict[str, greenlet] = {}

    def begin(self, name: str, work: Callable[[], dict[str, bytes]]) -> None:
        self._begun[name] = greenlet(work)

    def run(self, name: str) -> Piece:
        """Go on with that work until it ends or pauses."""
        self._resumed, work = self._clock(), self._begun[name]
        try:
            found = work.switch()
        except (UserError, OSError) as error:  # such as a full disk, which another try would not mend
            found = UserError(str(error))
        seconds = self._clock() - self._resumed
        if not work.dead:
            return Piece(seconds, found)
        del self._begun[name]
        return Piece(seconds, outcome=found)

    def pause(self, progress: str) -> None:
        """End the piece if it has had its time. The work calls this often."""
        if self._clock() - self._resumed >= PIECE_SECONDS:
            self._caller.switch(progress)

    def keep_only(self, names: Collection[str]) -> None:
        """Unwind and forget all other work."""
        for name in self._begun.keys() - names:
            self._begun.pop(name).throw()
