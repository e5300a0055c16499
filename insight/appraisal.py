"""From one MoveNet pass to the odds at every rating, and to what each move would add to its player's tally."""

from dataclasses import dataclass

import numpy as np

from insight.habits import HABITS
from insight.tally import LEVELS
from models.compiled.facts import NAMES
from models.move_net import Context
from models.outlook import Outlook
from models.table import SITES, Array

_COLUMN = {name: column for column, name in enumerate(NAMES)}
_OTB, _LICHESS = SITES.index("otb"), SITES.index("lichess")


@dataclass(frozen=True)
class Appraisal:
    """A row for each legal move, as in `Positions`. Odds are at the mover's own rating, then at each of LEVELS."""

    offsets: Array
    odds: Array  # [rows, 1 + LEVELS]
    shows: Array  # [rows, HABITS]: 1 where the move shows the habit
    rates: Array  # [positions, 1 + LEVELS, HABITS]: the chance of a move that shows it

    @classmethod
    def of(cls, outlook: Outlook, context: Context) -> "Appraisal":
        positions, legal = outlook.positions, outlook.legal.cpu().numpy()
        odds = outlook.log_odds(_at_every_level(context)).exp().cpu().numpy()
        columns: dict[str, Array] = {}

        def fact(name: str) -> Array:
            if name not in columns:
                columns[name] = positions.facts[:, _COLUMN[name]].copy()
            return columns[name]

        shows = np.stack([habit.counts(fact) for habit in HABITS], 1, dtype=np.float32)
        laid_out = np.zeros((*legal.shape, len(HABITS)), np.float32)
        laid_out[legal] = shows
        return cls(positions.offsets, odds.swapaxes(1, 2)[legal], shows, odds @ laid_out)


def tallies(odds: Array, shows: Array, rates: Array) -> Array:
    """[moves, TALLY], from the odds and habits of moves played and their positions' rates at the mover's rating."""
    return np.concatenate([np.log(odds[:, 1:].clip(1e-9)), shows, rates, (rates * (1 - rates)).clip(0)], 1)


def _at_every_level(context: Context) -> Context:
    """The mover as they are, then two players of each level. Over-the-board games are read on Lichess's scale."""
    own = context.column()
    levels = np.broadcast_to(np.array(LEVELS, np.float32), (len(own.site), len(LEVELS)))
    scale = np.where(own.site == _OTB, _LICHESS, own.site).repeat(len(LEVELS), 1)
    rating, opponent, site = (
        np.hstack(pair) for pair in ((own.rating, levels), (own.opponent, levels), (own.site, scale))
    )
    return Context(rating, opponent, own.duration, own.clock, site)
