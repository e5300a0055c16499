"""Collects what an organiser must be told of their files. Notes stay short, and what they leave off is kept."""

from collections.abc import Iterable, Sequence

from games.person import Person
from games.players import MAX_NAMED, listing, nearest

MAX_NOTES = 20  # of each kind


class Notes:
    def __init__(self) -> None:
        self.short: list[str] = []
        self.in_full: dict[str, list[str]] = {}  # every list that was cut, by its heading

    def add(self, *notes: str) -> None:
        self.short += notes

    def names(self, heading: str, names: Sequence[str], more: str = "") -> None:
        """Add one note that lists the names, if there are any."""
        if len(names) > MAX_NAMED:
            self.in_full[heading] = list(names)
            more = f" The report lists them all.{more}"
        if names:
            self.add(f"{heading}: {listing(names)}.{more}")

    def several(self, heading: str, notes: Sequence[str]) -> None:
        """Add the first notes of one kind."""
        self.add(*notes[:MAX_NOTES])
        if len(notes) > MAX_NOTES:
            self.in_full[heading] = list(notes)
            self.add(f"…and {len(notes) - MAX_NOTES:,} more, which the report lists under “{heading}”.")


def with_nearest(people: Iterable[Person], others: Sequence[Person]) -> list[str]:
    """Return the people's names, the first ones with the nearest spelling among the others."""
    names = [person.name for person in people]
    for at, name in enumerate(names[:MAX_NAMED]):
        names[at] += "".join(f" (nearest: {each.name})" for each in nearest(name, others))
    return names
