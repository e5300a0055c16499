"""Reads a small table, such as a list of ratings, from a text file or an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice

from games.formats.containers import ZIP_MAGIC, open_zip
from games.formats.limits import UPLOAD_LIMITS, ReadError
from games.formats.text import lines_of
from games.scheduling import with_checkpoints

MAX_LINES, MAX_LINE_CHARS, MAX_COLUMNS = 50_000, 10_000, 100

_OPEN_CELL = re.compile(r'(?:^|[,;\t])"[^"]*+$')


def table_lines(data: bytes) -> list[str]:
    """Return the file's lines; those of a workbook are the rows of its sheets, with tabs between the cells.

    Raises ReadError if the file is damaged, is not text, or is past the limits.
    """
    is_workbook = data.startswith(ZIP_MAGIC) and any(
        name.startswith("xl/") for name in open_zip(io.BytesIO(data), UPLOAD_LIMITS).namelist()
    )
    source = _workbook_lines(data) if is_workbook else lines_of(io.BytesIO(data), UPLOAD_LIMITS)
    lines = [line.rstrip("\n\x1a").replace("\xa0", " ") for line in islice(with_checkpoints(source), MAX_LINES + 1)]
    if len(lines) > MAX_LINES:
        raise ReadError(f"the file has more than {MAX_LINES:,} lines, which is the limit")
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise ReadError("this is neither text nor an .xlsx workbook: save it as .xlsx, or as CSV in UTF-8")
        if len(line) > MAX_LINE_CHARS:
            raise ReadError(f"line {number} has more than {MAX_LINE_CHARS:,} characters, which is the limit")
    return _with_wrapped_cells_joined(lines)


def _with_wrapped_cells_joined(lines: list[str]) -> list[str]:
    """Join the two lines of a quoted cell with a line break in it. An empty line keeps the numbering."""
    for at in reversed(range(len(lines) - 1)):
        if _OPEN_CELL.search(lines[at]) and lines[at].count('"') % 2 and lines[at + 1].count('"') % 2:
            lines[at : at + 2] = [f"{lines[at]} {lines[at + 1]}", ""]
    return lines


def _workbook_lines(data: bytes) -> Iterator[str]:
    import openpyxl  # slow to import, and rarely needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which chess-results leaves out
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # programs often state them wrongly
            for row in sheet.iter_rows(values_only=True, max_col=MAX_COLUMNS):
                line = "\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row)
                yield line[: MAX_LINE_CHARS + 1].rstrip("\t")
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise ReadError(f"the workbook is damaged: {str(error)[:100]}") from error
