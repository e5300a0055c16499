"""Regan and Haworth's model of move choice (Intrinsic Chess Ratings, 2011).

A move that is δ worse than the best has u = (δ/s)^c, for a player's sensitivity s and consistency c.
"""

from typing import Literal

import numpy as np

from fairplay.stats.segments import Floats, Ints, Likelihood, Segments
from games.stockfish import WIN_SLOPE

Form = Literal["shares", "powers"]
Scale = Literal["pawns", "chances"]

MAX_PAWNS = 10  # a mate counts as this much, or one blunder would outweigh a tournament
MIN_ODDS = 1e-6  # mouse slips happen


def losses(pawns: Floats, menus: Segments, scale: Scale) -> Floats:
    """δ: how much worse each move is than its position's best, in scaled pawns or in winning chances."""
    pawns = pawns.clip(-MAX_PAWNS, MAX_PAWNS)
    worth = np.sign(pawns) * np.log1p(np.abs(pawns)) if scale == "pawns" else 1 / (1 + np.exp(-100 * WIN_SLOPE * pawns))
    return np.asarray(menus.spread(worth[menus.starts]) - worth)


def odds(form: Form, loss: Floats, menus: Segments, s: Floats, c: Floats) -> Floats:
    """Each move's probability, given s and c for each position."""
    u = (loss / menus.spread(s)) ** menus.spread(c)
    return menus.softmax(-u) if form == "shares" else _powers(np.exp(np.minimum(u, 20)), menus)


def _powers(exponents: Floats, menus: Segments) -> Floats:
    """p_j = p_1^L_j. Newton's method finds x = -ln p_1, rising to it from a lower bound."""
    x = np.maximum.reduceat(np.log(menus.ranks + 1) / exponents, menus.starts)
    for _ in range(50):
        terms = np.exp(-np.minimum(menus.spread(x) * exponents, 100))
        total = menus.total(terms)
        if np.abs(total - 1).max(initial=0) < 1e-8:
            break
        x = x + np.log(total) * total / menus.total(terms * exponents)
    return np.asarray(terms / menus.spread(total))


def likelihood(form: Form, loss: Floats, menus: Segments, played: Ints) -> Likelihood:
    """Of the moves played (by rank), as a function of each position's (ln s, ln c)."""

    def logs(parameters: Floats) -> Floats:
        s, c = np.exp(parameters.clip((-9, -3), (3, 1.5))).T
        return np.asarray(np.log(odds(form, loss, menus, s, c)[menus.starts + played] + MIN_ODDS))

    def with_gradient(parameters: Floats) -> tuple[Floats, Floats]:
        here, nudge = logs(parameters), 1e-4
        return here, np.stack([(logs(parameters + step) - here) / nudge for step in nudge * np.eye(2)], axis=1)

    return with_gradient
