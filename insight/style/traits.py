"""Finds the habits that stand out from chance, and puts them into words."""

from collections.abc import Iterable

import numpy as np

from insight.schema.profile import Trait
from insight.style.habits import BY_KEY, HABITS, Array, Habit
from insight.style.tally import Tally

MIN_Z = 2.3  # by chance alone, about one player in three shows one such trait
MIN_COUNT = 3  # moves seen, or moves expected and not seen
MIN_GAP = 0.1  # of the expected count; in hundreds of games a smaller one stands out from chance, but nobody sees it
MAX_TRAITS = 5
AMBIGUOUS = BY_KEY["offers"]  # it counts sacrifices and blunders alike


def z_scores(tally: Tally) -> Array:
    return _z(tally.observed - tally.expected, tally.variance)


def traits(tally: Tally, rated: bool) -> list[Trait]:
    """Return the clearest traits of one game so far."""
    clear = np.flatnonzero(abs(z_scores(tally)) >= MIN_Z).tolist()
    count, expected, variance = (column.tolist() for column in tally[1:])
    return clearest(trait(HABITS[at], count[at], expected[at], variance[at], rated) for at in clear)


def clearest(found: Iterable[Trait]) -> list[Trait]:
    """Return the few that stand out from chance, strongest first."""
    clear = [
        it
        for it in found
        if abs(it.z) >= MIN_Z
        and max(it.observed, it.expected) >= MIN_COUNT
        and abs(it.observed - it.expected) >= MIN_GAP * it.expected
        and it.key != AMBIGUOUS.key
    ]
    return sorted(clear, key=lambda it: -abs(it.z))[:MAX_TRAITS]


def trait(habit: Habit, count: float, expected: float, variance: float, rated: bool) -> Trait:
    observed, peers = round(count), peers_name(rated)
    if observed:
        brief = f"{habit.does} {how_often(observed, expected)}"
        text = f"{habit.does} {how_often(observed, expected, peers)} do in the same positions"
    else:
        brief = f"never {habit.does}"
        text = f"{brief}, where {peers} would have about {expected:.0f} times in the same positions"
    label, z = habit.often if observed > expected else habit.seldom, float(_z(count - expected, variance))
    return Trait(
        key=habit.key,
        label=label,
        text=text,
        brief=brief,
        observed=observed,
        expected=round(expected, 2),
        z=round(z, 2),
    )


def peers_name(rated: bool) -> str:
    return "players of this rating" if rated else "other players"


def how_often(count: float, against: float, peers: str | None = None) -> str:
    ratio = count / max(against, 0.01)
    if ratio >= 2:
        often, link = f"{ratio:.1f} times as often" if ratio < 10 else "over ten times as often", "as"
    else:
        often, link = f"{abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} often", "than"
    return f"{often} {link} {peers}" if peers else often


def _z(gap: Array | float, variance: Array | float) -> Array:
    """Return the z-score, with a continuity correction for small counts."""
    z: Array = np.sign(gap) * np.maximum(np.abs(gap) - 0.5, 0) / np.sqrt(np.maximum(variance, 0.25))
    return z
