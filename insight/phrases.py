"""Figures as the bot says them, and what Lichess's chat will carry."""

import re
from collections.abc import Sequence

from insight.habits import HABITS
from insight.reading import Leaning
from insight.schema import Sureness, Trait
from insight.traits import how_often

LONGEST_LINE = 140
_LINK = re.compile(r"https?://|\w\.(?:com|org|edu)\b", re.IGNORECASE)
_HABITS = {habit.key: habit for habit in HABITS}

HEDGES: dict[Sureness, str] = {
    "too early to tell": "too early to tell",
    "a first hint": "only a first hint",
    "likely": "a likely match",
    "settled": "a settled match",
}


def sendable(text: str) -> bool:
    """Lichess refuses a longer line, counted in UTF-16, and silently drops a bot's links."""
    return 0 < len(text.strip().encode("utf-16-le")) // 2 <= LONGEST_LINE and not _LINK.search(text)


def you_do(trait: Trait) -> str:
    """Such as "trade pieces 20% more often"."""
    verb, rest = _HABITS[trait.key].does.split(" ", 1)
    action = f"{verb.removesuffix('es' if verb.endswith('shes') else 's')} {rest}"
    return f"{action} {how_often(trait.observed, trait.expected)}" if trait.observed else f"never {action}"


def counted(leaning: Leaning) -> str:
    """Such as "giving check (5 times; I expected 2)"."""
    times = {0: "never", 1: "once", 2: "twice"}.get(leaning.observed, f"{leaning.observed} times")
    return f"{_HABITS[leaning.key].doing} ({times}; I expected {round(leaning.expected)})"


def chance(p: float) -> str:
    if p >= 0.1:
        return f"{p:.0%}"
    return f"1 in {float(f'{1 / p:.2g}'):.0f}" if p > 0.001 else "under 1 in 1000"


def numbered(ply: int, san: str) -> str:
    return f"{ply // 2 + 1}{'...' if ply % 2 else '. '}{san}"


def last_games(count: int) -> str:
    return "your last game" if count == 1 else f"your last {count} games"


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]
