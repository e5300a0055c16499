"""Puts figures into words for the bot's chat, within the limits that Lichess sets on a line."""

import re
from collections.abc import Sequence

from insight.schema.match import Sureness
from insight.schema.profile import Trait
from insight.style.habits import BY_KEY
from insight.style.traits import how_often

LONGEST_LINE = 140
_LINK = re.compile(r"https?://|\w\.(?:com|org|edu)\b", re.IGNORECASE)

# The first of each is its plain name. The others save the bot from saying the same thing four times in a game.
HEDGES: dict[Sureness, tuple[str, ...]] = {
    "too early to tell": ("too early to tell", "really too early to tell", "still too early to tell"),
    "a first hint": ("only a first hint", "a guess, for now", "don't hold me to it", "a faint signal so far"),
    "a fair guess": ("a fair guess", "a decent guess", "plausible, not certain", "a reasonable bet"),
    "likely": ("a likely match", "I'm fairly sure", "more likely than not", "a good bet"),
}


def sendable(text: str) -> bool:
    """Return whether Lichess will carry this line. It counts the length in UTF-16, and silently drops a bot's links."""
    return 0 < len(text.strip().encode("utf-16-le")) // 2 <= LONGEST_LINE and not _LINK.search(text)


def you_do(trait: Trait, peers: str | None = None) -> str:
    """Return a phrase such as "trade pieces 20% more often", followed by "than" the peers if they are given."""
    verb, rest = BY_KEY[trait.key].does.split(" ", 1)
    action = f"{verb.removesuffix('es' if verb.endswith('shes') else 's')} {rest}"
    if not trait.observed:
        return f"never {action}" + (f", unlike {peers}" if peers else "")
    return f"{action} {how_often(trait.observed, trait.expected, peers)}"


def chance(p: float) -> str:
    """Return a probability as "25%" or, below a tenth, as "1 in 40"."""
    if p >= 0.1:
        return f"{p:.0%}"
    return f"1 in {float(f'{1 / p:.2g}'):.0f}" if p > 0.001 else "less than 1 in 1000"


def numbered(ply: int, san: str) -> str:
    """Return a move with its number, such as "12...Nf6". The first move is ply 0."""
    return f"{ply // 2 + 1}{'...' if ply % 2 else '. '}{san}"


def some_games(count: int) -> str:
    """Return a phrase for a profile's games. They need not be the last ones, as it may be an hour old."""
    return f"{'one' if count == 1 else count} of your games"


def listing(names: Sequence[str]) -> str:
    """Return the names as "A, B and C"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]
