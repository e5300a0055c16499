"""Finds the habits that stand out from chance, and puts them into words."""

import numpy as np

from insight.schema.profile import Trait
from insight.style.habits import HABITS, Array
from insight.style.tally import Tally

MIN_Z = 2.3  # by chance alone, about one player in three shows one such trait
MIN_COUNT = 3  # moves seen, or moves expected and not seen
MAX_TRAITS = 5


def z_scores(tally: Tally) -> Array:
    """Return each habit's z-score, with a continuity correction for small counts."""
    gap = tally.observed - tally.expected
    z: Array = np.sign(gap) * (abs(gap) - 0.5).clip(0) / np.sqrt(tally.variance.clip(0.25))
    return z


def standing_out(tally: Tally) -> list[int]:
    """Return the indices in HABITS of the clearest traits, strongest first."""
    z = abs(z_scores(tally))
    clear = np.flatnonzero((z >= MIN_Z) & (np.maximum(tally.observed, tally.expected) >= MIN_COUNT))
    return sorted(clear.tolist(), key=lambda habit: -z[habit])[:MAX_TRAITS]


def traits(tally: Tally, rated: bool) -> list[Trait]:
    peers = "players of this rating" if rated else "other players"
    found = []
    for index in standing_out(tally):
        habit, observed, expected = HABITS[index], round(float(tally.observed[index])), float(tally.expected[index])
        if observed:
            brief = f"{habit.does} {how_often(observed, expected)}"
            text = f"{habit.does} {how_often(observed, expected, peers)} do in the same positions"
        else:
            brief = f"never {habit.does}"
            text = f"{brief}, where {peers} would have about {expected:.0f} times in the same positions"
        label, z = habit.often if observed > expected else habit.seldom, round(float(z_scores(tally)[index]), 2)
        found.append(
            Trait(
                key=habit.key, label=label, text=text, brief=brief, observed=observed, expected=round(expected, 2), z=z
            )
        )
    return found


def how_often(count: float, against: float, peers: str | None = None) -> str:
    ratio = count / max(against, 0.01)
    if ratio >= 2:
        often, link = f"{ratio:.1f} times as often" if ratio < 10 else "over ten times as often", "as"
    else:
        often, link = f"{abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} often", "than"
    return f"{often} {link} {peers}" if peers else often
