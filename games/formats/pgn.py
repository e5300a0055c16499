"""Cuts PGN text into games.

python-chess's reader is not used: it passes over words it cannot read, which can change a game without a trace.
"""

import html
import re
from collections.abc import Iterable, Iterator

from games.formats.limits import BadGame, Limits, RawGame, Skipped
from games.formats.movetext import OPENING, Mainline, main_lines, parse_result
from games.formats.tags import game_of, require_standard
from games.scheduling import with_checkpoints

TAG = re.compile(r"""[\s\ufeff]*+\[\s*+(\w++)\s*+["“”](.{0,4000}?)["“”]\s*+\]""")
_PLAIN_TAG = re.compile(r'\[(\w++) "([^"\\“”&]{0,4000}+)"\]\n')  # the usual line, which is quicker to read
_TAG_START = re.compile(r"""[\s\ufeff]*+\[\w++\s++["“”]""")
_JOINED = re.compile(r'(?<=[01*2])[ \t\ufeff\x1a]*+(?=\[Event ")')  # files joined with no line break between them
_ESCAPE = re.compile(r'\\(["\\])')
_ENDS_IN_RESULT = re.compile(r"(?:[01][-:]1|1[-:]0|1/2|½|0[.,]5|\*)\s*$")
_ONCE = frozenset({"event", "white", "black"})  # a second one belongs to the next game
_MARKUP = re.compile(
    r"\[/?(?:pgn\w{0,9}|code|quote)(?:[ =](?!\")[^\]]{0,200})?\]"
    r"|</?(?:br|p|div|pre|code|pgn|span|blockquote|textarea)\b[^<>]{0,200}>|^\s*+```\w*|^(?:\s*+>)++",
    re.I,
)
_ENTITY = re.compile(r"&#?\w{2,8};")


def read_pgn(lines: Iterable[str], limits: Limits, first: int = 1) -> Iterator[RawGame | Skipped]:
    """Yield one item for each game, numbered from `first`. Raises ReadError at a game that is too long."""
    number = first - 1
    try:
        for tags, text, fault, is_last in _sections(lines, limits):
            for line in main_lines(text, tags.get("result", ""), limits.max_depth):
                number += 1
                try:
                    # Being a variant is the better reason for moves like N@f3.
                    require_standard(tags.get("variant", ""), tags.get("fen"))
                    if fault or line.fault:
                        raise BadGame(fault or line.fault)
                    if is_last and not line.result and parse_result(tags.get("result", "")) not in (None, "*"):
                        line = _cut_off(line, text)
                    yield RawGame(number, game_of(tags, line), line.san)
                except BadGame as error:
                    yield Skipped(number, str(error))
                tags, fault = {}, None
    except OverflowError:
        raise limits.too_long(number + 1) from None


def without_markup(line: str) -> list[str]:
    """Return the lines that remain once a forum's or web page's markup, such as [pgn] or <br>, is taken out."""
    parts = (_ENTITY.sub(lambda entity: html.unescape(entity[0]), part) for part in _MARKUP.split(line))
    return [part if part.endswith("\n") else part + "\n" for part in parts]


def _cut_off(line: Mainline, text: str) -> Mainline:
    """Return the last game of a file that stops before its result, with a note. Raise BadGame if it has no moves."""
    if text.rstrip().endswith("#"):
        return line
    if text.endswith("O-O"):  # it may be the start of O-O-O
        line = line.cut(-1)
    if not line.san:
        raise BadGame("the file stops before its moves, so it may have been cut off")
    note = f"the file stops after {len(line.san)} plies of it, before its result, so it may have been cut off"
    return line._replace(notes=(*line.notes, note))


def _plain_lines(whole: str) -> Iterable[str]:
    """Return a line of the file as lines of PGN: without markup, and cut where another file was joined on."""
    has_markup = "<" in whole or "&" in whole or "[/" in whole or whole[0] in "[>`"
    lines = without_markup(whole) if has_markup else (whole,)
    return [part for line in lines for part in _JOINED.split(line)] if whole.find('[Event "', 1) > 0 else lines


def _sections(lines: Iterable[str], limits: Limits) -> Iterator[tuple[dict[str, str], str, str | None, bool]]:
    """Yield each game's tags, its movetext, any fault in its tags, and whether the file ends with it."""
    tags: dict[str, str] = {}
    text: list[str] = []
    fault, size, in_comment = None, 0, False
    for whole in lines:
        size += len(whole)
        if size > limits.max_game_chars:
            raise OverflowError
        if whole == "\n" or whole[0] == "%":
            continue
        if not text and (tag := _PLAIN_TAG.fullmatch(whole)) and (name := tag[1].lower()) not in tags:
            tags[name] = tag[2].strip()
            continue
        for line in with_checkpoints(_plain_lines(whole)):
            at = 0
            # Inside a comment only an Event tag starts a game, so that one unclosed comment costs one game.
            while (tag := TAG.match(line, at)) and (not in_comment or tag[1] == "Event"):
                name, value = tag[1].lower(), tag[2].strip()
                if text or (name in _ONCE and name in tags):
                    yield tags, "".join(text), fault, False
                    tags, text, fault, size, in_comment = {}, [], None, len(line), False
                tags[name] = _ESCAPE.sub(r"\1", value) if "\\" in value else value
                at = tag.end()
            rest = line[at:]
            if not rest or rest.isspace():
                continue
            if not in_comment and _TAG_START.match(rest):
                if text:
                    yield tags, "".join(text), fault, False
                    tags, text, size = {}, [], len(line)
                fault = f"the tag {rest.strip()[:40]!r} is not closed"
                continue
            if text and not in_comment and OPENING.match(rest) and _ENDS_IN_RESULT.search(text[-1][-20:]):
                yield tags, "".join(text), fault, False  # games without tags must not pile up either
                tags, text, fault, size = {}, [], None, len(line)
            text.append(rest)
            opened, closed = rest.rfind("{"), rest.rfind("}")
            if opened != closed:
                in_comment = opened > closed and (in_comment or ";" not in rest[closed + 1 : opened])
    if tags or text or fault:
        yield tags, "".join(text), fault, True
