"""Cuts PGN text into games.

python-chess's reader is not used: it passes over words it cannot read, which can change a game without a trace.
"""

import re
from collections.abc import Iterable, Iterator

from games.formats.limits import BadGame, Limits, RawGame, Skipped
from games.formats.movetext import OPENING, Mainline, main_lines
from games.formats.tags import RESULTS, game_of
from games.formats.text import too_long

TAG = re.compile(r"""[\s\ufeff]*+\[\s*+(\w++)\s*+["“”](.{0,4000}?)["“”]\s*+\]""")
_TAG_START = re.compile(r"""[\s\ufeff]*+\[\w++\s++["“”]""")
_JOINED = re.compile(r'(?<=[01*2])[ \t\ufeff]*+(?=\[Event ")')  # files joined with no line break between them
_ESCAPE = re.compile(r'\\(["\\])')
_ENDINGS = tuple(RESULTS)
_ONCE = frozenset({"event", "white", "black"})  # a second one belongs to the next game


def read_pgn(lines: Iterable[str], limits: Limits) -> Iterator[RawGame | Skipped]:
    number = 0
    sections = _sections(lines, limits)
    try:
        for tags, text, fault, last in sections:
            for line in main_lines(text, limits.max_depth):
                number += 1
                try:
                    _check(line, tags, fault, may_be_cut=last and not text.rstrip().endswith("#"))
                    yield RawGame(number, game_of(tags, line.clocks, line.result), line.san)
                except BadGame as error:
                    yield Skipped(number, str(error))
                tags, fault = {}, None
    except OverflowError:
        raise too_long(number + 1, limits) from None


def _check(line: Mainline, tags: dict[str, str], fault: str | None, may_be_cut: bool) -> None:
    if fault or line.fault:
        game_of(tags, (), None)  # being a variant is the better reason for moves like N@f3
        raise BadGame(fault or line.fault)
    if may_be_cut and not line.result and RESULTS.get(tags.get("result", ""), "*") != "*":
        raise BadGame(
            f"the file stops after {len(line.san)} plies of it, before its result;"
            f" if no moves are missing, end them with {tags['result']}"
        )


def _sections(lines: Iterable[str], limits: Limits) -> Iterator[tuple[dict[str, str], str, str | None, bool]]:
    """Each game's tags, movetext and fault in its tags, and whether the file ends with it."""
    tags: dict[str, str] = {}
    text: list[str] = []
    fault, size, in_comment = None, 0, False
    for whole in lines:
        size += len(whole)
        if size > limits.max_game_chars:
            raise OverflowError
        if whole == "\n" or whole[0] == "%":
            continue
        for line in _JOINED.split(whole) if whole.find('[Event "', 1) > 0 else (whole,):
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
            if text and not in_comment and text[-1].rstrip().endswith(_ENDINGS) and OPENING.match(rest):
                yield tags, "".join(text), fault, False  # games without tags must not pile up either
                tags, text, fault, size = {}, [], None, len(line)
            text.append(rest)
            opened, closed = rest.rfind("{"), rest.rfind("}")
            if opened != closed:
                in_comment = opened > closed and (in_comment or ";" not in rest[closed + 1 : opened])
    if tags or text or fault:
        yield tags, "".join(text), fault, True
