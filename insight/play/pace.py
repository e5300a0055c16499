"""How long to seem to think, and how long to wait for help, without ever risking the clock."""

from random import Random
from typing import NamedTuple

LONGEST_PAUSE = 15
MIN_RESERVE = 35  # seconds that pauses never touch: enough for a lost stream and a long ending


class Clock(NamedTuple):
    """In seconds."""

    left: float
    base: float
    increment: float

    @property
    def patience(self) -> float:
        """The longest wait for the model, and again for the engine."""
        return min(2, max(self.left - 2, 0) / 80 + min(self.increment, self.left) / 8)

    def pause(self, ply: int, doubt: float, rng: Random) -> float:
        """The whole time to take over a move: little in the opening or for an obvious one, and now and then a lot."""
        usual = min(self.base / 70 + 0.6 * self.increment, 6)
        wanted = usual * min(0.2 + ply / 20, 1) * (0.15 + 1.5 * doubt) * rng.lognormvariate(-0.15, 0.55)
        spare = self.left - max(MIN_RESERVE, self.base / 5)
        affordable = spare / 12 + self.increment / 2 if spare > 0 else 0
        return min(wanted, affordable, 2 if ply < 2 else LONGEST_PAUSE)
