"""Reads an organiser's list of ratings, as spreadsheets, chess-results and pairing programs save it."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from games.errors import UserError
from games.formats.containers import unpack
from games.formats.limits import MB, Limits, ReadError
from games.formats.tables import table_lines
from games.formats.tags import parse_fide_id, tidy_name
from games.person import with_fide_id
from games.scheduling import checkpoint

MIN_RATING, MAX_RATING = 100, 4000
MAX_PLAYERS = 10_000
LIMITS = Limits(max_bytes=8 * MB)  # unpacked; a workbook of MAX_PLAYERS has about 5
MAX_HEADINGS_CHARS, MAX_HEADING_ROWS = 1000, 1000
MAX_NAME = 170  # leaves room for a FIDE id

_SEPARATORS = "\t;,| "  # the space stands for columns that are lined up with spaces
_RATING_WORD = r"\b(?:rating|elo|rtg|rat|wertung|рейтинг|рейт)\b"
_HEADINGS = {
    "name": r"(?:(?:player|user|full) ?)?names?|players?|user"
    r"|spieler|teilnehmer|nombre|jugador|nom|naam|nome|фио|игрок|имя",
    "surname": r"surname|(?:last|family) ?name|nachname|apellidos?|фамилия",
    "given": r"(?:first|given) ?names?|forename|vorname|prénom",
    "id": r"fide ?(?:id|no|nr|number|code)|(?:id|code) ?fide",
}
_HEADING_WORDS = r"rat|elo|rtg|wz|wertung|рейт", "|".join(_HEADINGS[kind] for kind in ("name", "surname"))
# From the best rating to the last resort: FIDE's, any, and a national one.
_RATING_HEADINGS = (
    r"(?:rtg|elo|rating) ?i(?:nt)?|i ?rtg|fide ?(?:rating|elo|rtg)|(?:rating|elo|rtg) ?fide",
    rf"(?!.*\b(?:n|nat|national|local)\b).*{_RATING_WORD}.*",
    rf"(?:rtg|elo) ?n|n ?rtg|dwz|nwz|twz|.*{_RATING_WORD}.*",
)
_NOT_A_RATING = re.compile(r"\+|±|ø|\b(?:change|diff|perf\w*|avg|average|opp\w*|new|date|type)\b")
# Thousands may be set off, and federations add a letter or the number of games: "2,350", "1850P12", "1850-45".
_RATING = re.compile(r"\(?(\d{3,4}|\d[.,' \u202f]\d{3})(?:[.,]0+| ?[A-Za-z*?]\d{0,2}|[-/]\d{1,3})?\)?")
_EXPONENT = re.compile(r"\d\.\d+E\+0?[23]")  # a spreadsheet's scientific format
_UNRATED = re.compile(r"[-–—?*0.,\s]*|#?n[/.]?[ar]\.?|unr(?:ated)?\.?|ur|none|null|nan|new", re.I)
_FOOTER = re.compile(
    r"(?:grand )?(?:total|sum|average|mean|avg|count)s?(?: rating| elo| players)?:?"
    r"|(?:printed|source|saved|generated|created|exported|last updated?)(?::| (?:on|by|from|with|at|\d+)\b).*",
    re.I,
)
_NUMBER_COLUMN = re.compile(r'[,;\t|] *"?\d')
_BARE_ROW = re.compile(
    r'(?:\d{1,4}\.?[,;\t| ]+(?="?[^\W\d]))?(.*?\S)(?:[,;\t|] *|  +)'
    rf'"?({_RATING.pattern}|(?i:{_UNRATED.pattern}))"?'
)
_RATING_CELL = re.compile(r'(?:[,;\t|]|  ) ?"?\d{3,4}"? ?(?:$|[,;\t| ])')
_TWO_CELLS = re.compile(r"\w[,;\t|]++ *+\w")
_TRF_PLAYER = re.compile(r"001 [ \d]{3}\d ")


class _Row(NamedTuple):
    line: int  # from 1
    name: str
    ratings: Sequence[str]  # as written, the best first
    fide_id: str = ""


class _Layout(NamedTuple):
    """Where a row of headings puts the columns."""

    separator: str
    columns: int
    name: list[int]  # one column, or the surname's and the given name's
    ratings: list[int]
    fide_id: int | None


def read_ratings(data: bytes) -> dict[str, int | None]:
    """Return each player's rating, or None for an unrated one. A name carries its FIDE id as `with_fide_id` writes it.

    Raises UserError, naming the line, for a list that cannot be read whole.
    """
    try:
        next(unpack(io.BytesIO(data), LIMITS), None)  # which checks the size before it yields anything
        lines = table_lines(data)
    except ReadError as error:
        raise UserError(f"The ratings cannot be read: {error}.") from None
    ratings: dict[str, int | None] = {}
    for row in _trf_rows(lines) or _headed_rows(lines) or _bare_rows(lines) or _bare_rows(_tabbed(lines)):
        name, rating = with_fide_id(tidy_name(row.name), parse_fide_id(row.fide_id)), _rating(row, lines)
        if len(row.name) > MAX_NAME or (rating and not MIN_RATING <= rating <= MAX_RATING):
            raise _fault(row.line, f"needs a name and a rating from {MIN_RATING} to {MAX_RATING}.")
        if rating and ratings.get(name) not in (None, rating):
            raise _fault(
                row.line, f"gives {name[:60]!r} a second, different rating. A FIDE id column tells namesakes apart."
            )
        ratings[name] = rating or ratings.get(name)
    if len(ratings) > MAX_PLAYERS:
        raise UserError(f"The ratings list more than {MAX_PLAYERS:,} players, which is the limit.")
    if not any(ratings.values()):
        raise UserError("The ratings hold no line like `Magnus Carlsen,2830`.")
    return ratings


def _rating(row: _Row, lines: Sequence[str]) -> int | None:
    for text in row.ratings:
        if _UNRATED.fullmatch(text):
            continue
        if _EXPONENT.fullmatch(text):
            return round(float(text))
        if not (found := _RATING.fullmatch(text)):
            raise _bad_line(row.line, lines)
        return int(re.sub(r"\D", "", found[1]))
    return None


def _trf_rows(lines: Sequence[str]) -> list[_Row]:
    """Return the players of a FIDE tournament report, whose columns are fixed."""
    rows = []
    for number, line in enumerate(lines, 1):
        if _TRF_PLAYER.match(line):
            # Some programs pad a name to its width in bytes, which draws the later columns to the left.
            shift = len(line[:47].encode()) - 47 if line[47:48].strip() or line[52:53].strip() else 0
            name, rating, fide_id = line[14 : 47 - shift], line[48 - shift : 52 - shift], line[57 - shift : 68 - shift]
            rows.append(_Row(number, name.strip(), [rating.strip()], fide_id.strip()))
    return rows


def _headed_rows(lines: Sequence[str]) -> list[_Row]:
    """Return the rows below the headings, which may be repeated. Titles above them and a footer are passed over."""
    rows: list[_Row] = []
    layout, footer_from = None, None
    candidates = {line for line in lines if len(line) <= MAX_HEADINGS_CHARS and _may_be_headings(line)}
    if len(candidates) > MAX_HEADING_ROWS:
        raise UserError(f"The ratings have over {MAX_HEADING_ROWS} different rows of headings, which is the limit.")
    layouts: dict[str, _Layout | None] = {}
    for number, line in enumerate(lines, 1):
        if line in candidates and line not in layouts:
            layouts[line] = _layout(line, number)
        if found := layouts.get(line):
            del rows[len(rows) if footer_from is None else footer_from :]
            layout, footer_from = found, None
        elif layout and _is_blank(line):
            footer_from = len(rows) if rows and footer_from is None else footer_from
        elif layout and (row := _row(line, number, layout)).name and not _FOOTER.fullmatch(row.name):
            rows.append(row)
            if any(_RATING.fullmatch(text) for text in row.ratings):
                footer_from = None
    return rows[:footer_from]


def _bare_rows(lines: Sequence[str]) -> list[_Row]:
    """Return the rows of a list without headings: perhaps a number, a name that may hold a comma, and a rating."""
    rows: list[_Row] = []
    for number, line in enumerate(lines, 1):
        if row := _two_columns(line, number):
            rows += [] if _FOOTER.fullmatch(row.name) else [row]
        elif not _FOOTER.fullmatch(line) and (_NUMBER_COLUMN.search(line) or (rows and _TWO_CELLS.search(line))):
            raise _bad_line(number, lines, " With more than two columns, head them Name and Rating.")
    return rows


def _tabbed(lines: Sequence[str]) -> list[str]:
    """Return the lines of a list typed with a single space before each rating, with a tab in its place."""
    return [re.sub(r" (?=\d{3,4}$)", "\t", line.rstrip()) for line in lines]


def _two_columns(line: str, number: int) -> _Row | None:
    checkpoint()
    found = _BARE_ROW.fullmatch(line.strip(" \t,;|")) if len(line) < 2 * MAX_NAME else None
    if not found or _NUMBER_COLUMN.search(found[1]):
        return None
    return _Row(number, found[1].strip(' \t,;|"'), [found[2]])


def _may_be_headings(line: str) -> bool:
    checkpoint()
    return all(re.search(words, line, re.I) for words in _HEADING_WORDS) and not _RATING_CELL.search(line)


def _layout(line: str, number: int) -> _Layout | None:
    """Return the layout if the line is a row of headings. Raise UserError if it has two columns for one thing."""
    checkpoint()
    for separator in _SEPARATORS:
        written = _cells(line, separator)
        cells = [" ".join(re.sub(r"[-_.:()]|(?<=[a-z])(?=[A-Z])", " ", cell).lower().split()) for cell in written]
        places = {kind: _matching(pattern, cells) for kind, pattern in _HEADINGS.items()}
        name, surname, given = places["name"], places["surname"], places["given"]
        names = [surname, given or name] if surname else [name, given]
        rated = ["" if _NOT_A_RATING.search(cell) else cell for cell in cells]
        tiers = []
        for pattern in _RATING_HEADINGS:
            tiers.append(found := _matching(pattern, rated))
            rated = ["" if at in found else cell for at, cell in enumerate(rated)]
        if not names[0] or not any(tiers):
            continue
        for kind, found in (("name", names[0]), ("rating", next(filter(None, tiers)))):
            if len(found) > 1:
                twins = " and ".join(repr(written[at][:30]) for at in found[:2])
                raise _fault(number, f"has two columns for the {kind}: {twins}. Keep one.")
        name_columns, rating_columns = ([found[0] for found in each if len(found) == 1] for each in (names, tiers))
        return _Layout(separator, len(cells), name_columns, rating_columns, next(iter(places["id"]), None))
    return None


def _row(line: str, number: int, layout: _Layout) -> _Row:
    """Return a row by its headings. One with more cells than headings gets a rating that `_rating` refuses."""
    checkpoint()
    cells = _cells(line, layout.separator)
    if any(cells[layout.columns :]):
        # Only with two columns is it clear which comma belongs to the name.
        row = _two_columns(line, number) if (layout.columns, layout.name) == (2, [0]) else None
        return row or _Row(number, line, [line])
    if layout.separator == " " and 1 < len(cells) < layout.columns and layout.columns > 2:
        return _Row(number, line, [line])  # an empty cell has shifted the others
    cells += [""] * (layout.columns - len(cells))
    name = ", ".join(filter(None, (cells[at] for at in layout.name)))
    return _Row(
        number, name, [cells[at] for at in layout.ratings], "" if layout.fide_id is None else cells[layout.fide_id]
    )


def _matching(pattern: str, cells: Sequence[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if len(cell) < 60 and re.fullmatch(pattern, cell)]


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.split(r"\s{2,}", line.strip())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _is_blank(line: str) -> bool:
    return not any(map(str.isalnum, line))


def _bad_line(number: int, lines: Sequence[str], advice: str = "") -> UserError:
    return _fault(number, f"is not a name and a rating of three or four digits: {lines[number - 1][:60]!r}.{advice}")


def _fault(number: int, text: str) -> UserError:
    return UserError(f"Line {number} of the ratings {text}")
