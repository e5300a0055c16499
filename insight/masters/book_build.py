"""Counts the masters' opening books, and samples their middlegames."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from insight.masters.boards import replay
from insight.masters.book import BOOK_MOVES, ENTRY, SAMPLE, Books
from insight.masters.careers import Career, famous, halves
from insight.masters.facts import choices
from insight.masters.positions import plans
from models.training.prepare import Progress

_FAMOUS_ENTRIES, _OTHER_ENTRIES, _OTHER_GAMES = 700, 100, 400
_SAMPLES = 1200


def build_books(everyone: list[Career], progress: Progress = lambda *_: None) -> Books:
    names, matched = [career.name for career in everyone], {career.name for career in famous(everyone)}
    entries: list[tuple[int, ...]] = []
    samples: list[tuple[Any, ...]] = []
    for index, career in enumerate(everyone):
        entries += [(index, *entry) for entry in _entries(career, career.name in matched)]
        if career.name in matched:
            samples += sorted((index, *sample) for sample in _samples(career, names))
        progress("counting openings", index + 1, len(everyone))
    return Books(names, np.array(entries, ENTRY), np.array(samples, SAMPLE))


def _entries(career: Career, deep: bool) -> list[tuple[int, int, int, int]]:
    """Return the moves played at least twice, in the positions that came up most."""
    games: Counter[int] = Counter()
    visits: Counter[int] = Counter()
    for half in halves(career.cohort.arrays, career.cohort.sides[: None if deep else _OTHER_GAMES]):
        games.update(facts := set(choices(half, replay(half[0][: 2 * BOOK_MOVES]), BOOK_MOVES)))
        visits.update(fact >> 16 for fact in facts)
    entries = [(fact >> 16, fact & 0xFFFF, count, visits[fact >> 16]) for fact, count in games.items() if count > 1]
    entries.sort(key=lambda entry: (-entry[3], entry))
    size = _FAMOUS_ENTRIES if deep else _OTHER_ENTRIES
    left_out = entries[size][0] if len(entries) > size else None  # a position has all its moves or none
    return [entry for entry in entries[:size] if entry[0] != left_out]


def _samples(career: Career, names: list[str]) -> Iterator[tuple[list[int], int, int, int, int]]:
    arrays, sides, seen = career.cohort.arrays, career.cohort.sides, set[bytes]()
    opponents = arrays.info["player"][sides // 2, 1 - sides % 2].tolist()
    for half, opponent, year in zip(halves(arrays, sides), opponents, career.years.tolist(), strict=True):
        name = arrays.names[opponent] if opponent >= 0 else None
        for ply, squares in plans(half):
            if len(seen) == _SAMPLES:
                return
            if squares not in seen:
                seen.add(squares)
                yield list(squares), half[0][ply], ply, year, names.index(name) if name in names else -1
