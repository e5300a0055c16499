"""An organiser's list of ratings, as a spreadsheet saves it."""

import csv
import io
import re
from typing import NamedTuple

from games.formats.limits import UPLOAD_LIMITS
from games.formats.text import lines_of

LONGEST_LINE = 10_000

_HEADINGS = {
    "name": re.compile(r"^(?:(?:player|user|full)[ _]?)?name$|^player$|^user$", re.IGNORECASE),
    "rating": re.compile(r"(?<![a-z])(?:rating|elo|rtg)(?![a-z])", re.IGNORECASE),
}
_RATING = re.compile(r"(\d{3,4})(?:[.,]0+)?")
_NUMBER_COLUMN = re.compile(r'[,;\t] *"?\d')


class _Layout(NamedTuple):
    """Where a row of headings puts the two columns."""

    delimiter: str
    columns: int
    name: int
    rating: int


def read_ratings(data: bytes) -> dict[str, int]:
    """The columns headed as name and rating, or else two columns in that order. Titles above are passed over."""
    ratings: dict[str, int] = {}
    layout = None
    for number, line in enumerate(lines_of(io.BytesIO(data), UPLOAD_LIMITS), 1):
        if len(line) > LONGEST_LINE:
            raise ValueError(f"Line {number} of the ratings has over {LONGEST_LINE:,} characters.")
        if not (line := line.strip("\r\n")).strip('",; \t'):
            continue
        if not layout and not ratings and (layout := _layout(line, number)):
            continue
        name, text = _by_heading(line, layout) if layout else _two_columns(line)
        if name and (found := _RATING.fullmatch(text)):
            rating = int(found[1])
            if ratings.setdefault(name, rating) != rating:
                raise ValueError(f"Line {number} of the ratings gives {name[:60]!r} a second, different rating.")
            if not 100 <= rating <= 4000 or len(name) > 200:
                raise ValueError(f"Line {number} of the ratings needs a name and a rating from 100 to 4000.")
        elif layout and name and text in ("", "0"):
            continue  # unrated, as pairing programs write it
        elif layout or ratings or _NUMBER_COLUMN.search(line):
            raise ValueError(
                f"Line {number} of the ratings is not a name and a rating of three or four digits: {line[:60]!r}."
                + " With more than two columns, head them Name and Rating." * (not layout)
            )
    if not ratings:
        raise ValueError("The ratings hold no line like `Magnus Carlsen,2830`.")
    return ratings


def _layout(line: str, number: int) -> _Layout | None:
    for delimiter in "\t;,":
        cells = _cells(line, delimiter)
        found = [[at for at, cell in enumerate(cells) if heading.search(cell)] for heading in _HEADINGS.values()]
        if all(found):
            for kind, places in zip(_HEADINGS, found, strict=True):
                if len(places) > 1:
                    twins = " and ".join(repr(cells[at][:30]) for at in places[:2])
                    raise ValueError(f"Line {number} of the ratings has two columns for the {kind}: {twins}. Keep one.")
            return _Layout(delimiter, len(cells), found[0][0], found[1][0])
    return None


def _by_heading(line: str, layout: _Layout) -> tuple[str, str]:
    cells = _cells(line, layout.delimiter)
    if any(cells[layout.columns :]):  # only with two columns is it clear which comma belongs to the name
        return _two_columns(line) if (layout.columns, layout.name) == (2, 0) else ("", "")
    if len(cells) <= max(layout.name, layout.rating):
        return "", ""
    return cells[layout.name], cells[layout.rating]


def _two_columns(line: str) -> tuple[str, str]:
    """The name may hold an unquoted comma."""
    found = re.fullmatch(rf'(.*)[,;\t] *"?({_RATING.pattern})"?', line.strip(" \t,;"))
    return (found[1].strip(' \t,;"'), found[2]) if found and not _NUMBER_COLUMN.search(found[1]) else ("", "")


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
