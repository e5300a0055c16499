"""Regan and Haworth's model of move choice (Intrinsic Chess Ratings, 2011).

A move that is δ worse than the best has u = (δ/s)^c, for a player's sensitivity s and consistency c.
"""

from typing import Literal

import numpy as np

from fairplay.stats.segments import Floats, Ints, Likelihood, Segments
from games.engine.stockfish import WIN_SLOPE

Form = Literal["shares", "powers"]
Scale = Literal["pawns", "chances"]

MAX_PAWNS = 10  # a mate counts as this much, or one blunder would outweigh a tournament
MIN_PROB = 1e-6  # mouse slips happen


def losses(pawns: Floats, segments: Segments, scale: Scale) -> Floats:
    """Return δ, each move's loss against its position's best, in scaled pawns or in winning chances."""
    pawns = pawns.clip(-MAX_PAWNS, MAX_PAWNS)
    worth = np.sign(pawns) * np.log1p(np.abs(pawns)) if scale == "pawns" else 1 / (1 + np.exp(-100 * WIN_SLOPE * pawns))
    return np.asarray(segments.spread(np.maximum.reduceat(worth, segments.starts)) - worth)


def move_probs(form: Form, loss: Floats, segments: Segments, s: Floats, c: Floats) -> Floats:
    """Return each move's probability, given s and c for each position."""
    u = (loss / segments.spread(s)) ** segments.spread(c)
    return segments.softmax(-u) if form == "shares" else _powers(np.exp(np.minimum(u, 20)), segments)


def _powers(exponents: Floats, segments: Segments) -> Floats:
    """Return p_j = p_1^L_j. Newton's method finds x = -ln p_1, starting from a lower bound."""
    x = np.maximum.reduceat(np.log(segments.ranks + 1) / exponents, segments.starts)
    for _ in range(50):
        terms = np.exp(-np.minimum(segments.spread(x) * exponents, 100))
        total = segments.total(terms)
        if np.abs(total - 1).max(initial=0) < 1e-8:
            break
        x = x + np.log(total) * total / segments.total(terms * exponents)
    return np.asarray(terms / segments.spread(total))


def likelihood(form: Form, loss: Floats, segments: Segments, played: Ints) -> Likelihood:
    """Return the log-likelihood of the moves `played` (by rank) as a function of each position's (ln s, ln c)."""

    def log_probs(parameters: Floats) -> Floats:
        s, c = np.exp(parameters.clip((-9, -3), (3, 1.5))).T
        return np.asarray(np.log(move_probs(form, loss, segments, s, c)[segments.starts + played] + MIN_PROB))

    def with_gradient(parameters: Floats) -> tuple[Floats, Floats]:
        here, epsilon = log_probs(parameters), 1e-4
        return here, np.stack([(log_probs(parameters + step) - here) / epsilon for step in epsilon * np.eye(2)], axis=1)

    return with_gradient
