"""The bot's time management: how long to pause like a person, and how long to wait for the model and the engine."""

from random import Random
from typing import NamedTuple

LONGEST_PAUSE = 15
MIN_RESERVE = 35  # seconds that pauses never touch: enough for a lost stream and a long ending


class Clock(NamedTuple):
    """The bot's clock, in seconds."""

    left: float
    base: float
    increment: float

    @property
    def patience(self) -> float:
        """Return the longest wait in seconds for the model, and again for the engine."""
        return min(2, max(self.left - 2, 0) / 80 + min(self.increment, self.left) / 8)

    def pause(self, ply: int, doubt: float, rng: Random) -> float:
        """Return the seconds to spend on a move: few in the opening or on an obvious move, and sometimes many."""
        usual = min(self.base / 70 + 0.6 * self.increment, 6)
        wanted = usual * min(0.2 + ply / 20, 1) * (0.15 + 1.5 * doubt) * rng.lognormvariate(-0.15, 0.55)
        spare = self.left - max(MIN_RESERVE, self.base / 5)
        affordable = spare / 12 + self.increment / 2 if spare > 0 else 0
        return min(wanted, affordable, 2 if ply < 2 else LONGEST_PAUSE)
