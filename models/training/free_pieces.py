"""Teaches the engine head that a strong player with time to think takes a free piece.

The games cannot teach that. Such players are hardly ever offered one, and where a scoresheet says that they were, it
was mostly typed in wrongly and the piece stays for several moves. So these examples are labelled by rule.
"""

from collections.abc import Sequence

import numpy as np

from games.engine.move_values import MoveValues
from games.engine.stockfish import winning_chances
from models.features.game_arrays import SITES, Array, GameArrays
from models.features.move_codes import UCI
from models.features.move_features import NAMES
from models.nets.move_net import PlayerContext, Positions

MIN_PAWNS = 3
MIN_GAIN = 0.25  # in winning chances, at every depth, over all moves that do not take the piece
HIGHEST_RATING = 2800
# Who does not overlook it: a site, the length of a game in seconds, and the lowest rating.
ATTENTIVE = (
    ("otb", np.nan, 1500),
    ("lichess", 1200, 1900),
    ("lichess", 300, 2300),
    ("lichess", np.nan, 1900),
    ("unknown", np.nan, 1900),
)
MAX_DOUBT = 3  # nats


def with_loose_piece(arrays: GameArrays, games: Array, plies: Array) -> Array:
    """Return the games and plies [2, n] at which a capture seems to win a piece more than was just lost.

    The choice does not depend on the move played, so it biases no probability.
    """
    positions = Positions.at(arrays, games, plies)
    return np.stack([games, plies])[:, np.maximum.reduceat(_pawns_won(positions), positions.offsets[:-1]) >= MIN_PAWNS]


def free_captures(positions: Positions, values: Sequence[MoveValues]) -> Array:
    """Return, for each position, the row of the best move if it takes a free piece, and otherwise -1."""
    rows, won = np.full(len(positions), -1), _pawns_won(positions)
    for at, moves in enumerate(values):
        ucis = [UCI[code] for code in positions.codes[positions.offsets[at] : positions.offsets[at + 1]].tolist()]
        best = next(move for move in ucis if moves[move][-1] is not None)
        others = [value for move in ucis if move[2:4] != best[2:4] for value in moves[move] if value is not None]
        row = positions.offsets[at] + ucis.index(best)
        if won[row] >= MIN_PAWNS and others:
            least = min(value for value in moves[best] if value is not None)
            if winning_chances(least) - winning_chances(max(others)) >= MIN_GAIN:
                rows[at] = row
    return rows


def copies_of(positions: Positions, captures: Array) -> Array:
    """Return how often to show each of these captures. A free queen is rare, and least of all overlooked."""
    won = _pawns_won(positions)[captures]
    return np.select([won >= 6, won >= 5], (10, 3), 2)


def attentive_players(count: int, random: np.random.Generator) -> PlayerContext:
    """Return that many contexts of ATTENTIVE players."""
    sites, seconds, lowest = zip(*(ATTENTIVE[at] for at in random.integers(len(ATTENTIVE), size=count)), strict=True)
    rating, duration = random.uniform(lowest, HIGHEST_RATING).astype(np.float32), np.array(seconds, np.float32)
    return PlayerContext(rating, rating, duration, duration / 2, np.array([SITES.index(site) for site in sites]))


def doubted(positions: Positions, log_probs: Array, taken: Array, first: int, random: np.random.Generator) -> Array:
    """Make MoveNet's odds [rows, 1] doubt the captures in the rows `taken`, from position `first` on.

    Between strong players it takes a hanging piece for bait, as it mostly is. The free pieces that the games have were
    left by weaker ones, where it does not, so the head would never learn to overrule it.
    """
    owner, targets = positions.owner, positions.codes >> 6 & 63
    doubts = random.uniform(0, MAX_DOUBT, len(positions)) * (np.arange(len(positions)) >= first)
    logits: Array = log_probs - (doubts[owner] * (targets == targets[taken][owner]))[:, None]
    logits -= np.logaddexp.reduceat(logits, positions.offsets[:-1])[owner]
    return logits


def _pawns_won(positions: Positions) -> Array:
    won, lost, quiet = (positions.features[:, NAMES.index(name)] for name in ("settled", "just_lost", "takes_nothing"))
    pawns: Array = 4 * (won - lost) * (1 - quiet)
    return pawns
