"""The main line and clocks of PGN movetext."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from games.game import MAX_PLIES

_TOKEN = re.compile(
    r"""\s*+(?:(\d{1,6}+)\s*+\.[.\s]*+)?+(?:
        ([NBRQK]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:[=/]?[NBRQnbrq]|\([NBRQ]\))?|[O0o]-[O0o](?:-[O0o])?)
        (?:\s?e\.?p\.?)?[+\#!?]*+(?!\w)
      | \{([^}]*+)\}
      | (1\s?-\s?0|0\s?-\s?1|1/2\s?-\s?1/2|1/2|0\.5-0\.5|\*)(?!\d)
      | ;[^\n]*+ | \$\d++ | \d++(?=\s) | \.++ | \(=\) | [-+=/!?±∓⩲⩱∞□]++(?<!--) | N\b | \Z
      | ([()] | \{[^}]*+ | [^\s(){;]++)
    )""",
    re.VERBOSE,
)
_NUMBER, _MOVE, _COMMENT, _RESULT, _OTHER = range(1, 6)  # the groups above
_CLOCK = re.compile(r"\[%clk\s+(?:(\d{1,4}):)?(\d{1,3}):(\d\d?(?:\.\d{1,6})?)\s*\]")
_TYPESET = str.maketrans(
    dict(zip("♔♕♖♗♘♚♛♜♝♞×–—‑−", "KQRBNKQRBNx----", strict=True))
    | {"♙": "", "♟": "", "…": "...", "½": "1/2", "\ufeff": "", "\u200b": ""}
)
_CASTLES = {king + rest: "O-O" + "-O" * (len(rest) > 2) for king in "O0o" for rest in (f"-{king}", f"-{king}-{king}")}
_USUAL = str.maketrans(":/(", "x==", ")")
_FIRST_MOVE = r"[♘♞N]?(?:[a-h][12]-?)?[a-h][34]"
_OPENS = re.compile(rf"[ \t]*+(?:1\s*+\.\s*+{_FIRST_MOVE}\b|{_FIRST_MOVE} +N?(?:[a-h][78])?[a-h][56]\b)")
OPENING = re.compile("^" + _OPENS.pattern, re.M)
_MORE_MOVES = re.compile(r"\s*+(?:\d++\s*+\.[.\s]*+)?+(?:[NBRQK]?[a-h]?x?[a-h][1-8]|O-O)\b")


class Mainline(NamedTuple):
    san: list[str]
    clocks: list[float | None]  # as long as `san`, or empty
    result: str | None  # None if the text just stops
    fault: str | None


def move_label(ply: int, san: str) -> str:
    return f"{ply // 2 + 1}{'...' if ply % 2 else '.'} {printable(san, 20)}"


def printable(text: str, most: int) -> str:
    """Text from a file, safe to show on a terminal."""
    text = text[:most]
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def main_lines(text: str, max_depth: int) -> Iterator[Mainline]:
    """One line for the game, and one more for each game without tags that follows its result."""
    if not text.isascii():
        text = text.translate(_TYPESET)
    start = 0
    while True:
        line, end = _main_line(text, start, max_depth)
        following = _OPENS.match(text, end) or OPENING.search(text, end)
        if _MORE_MOVES.match(text, end, following.start() if following else len(text)):
            line = line._replace(fault=line.fault or f"moves go on after the result {line.result}")
        yield line
        if not following:
            return
        start = following.start()


def _main_line(text: str, start: int, max_depth: int) -> tuple[Mainline, int]:
    san: list[str] = []
    clocks: list[float | None] = []
    depth, result, fault, end = 0, None, None, len(text)
    for token in _TOKEN.finditer(text, start):
        kind = token.lastindex
        if kind == _MOVE:
            if not depth:
                number, move = token.group(_NUMBER, _MOVE)
                if number and int(number) > len(san) // 2 + 1 and not fault:
                    fault = f"moves are missing: {number}. {move} comes where move {len(san) // 2 + 1} should"
                san.append(move if move.isalnum() else _CASTLES.get(move) or move.translate(_USUAL))
        elif kind == _COMMENT:
            if san and not depth and (clock := _CLOCK.search(token[_COMMENT])):
                clocks += [None] * (len(san) - len(clocks))
                clocks[-1] = int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
        elif kind == _RESULT:
            if not depth:
                result, end = token[_RESULT].replace(" ", ""), token.end()
                break
        elif kind == _OTHER:
            other = token[_OTHER]
            if other == "(":
                depth += 1
                if depth > max_depth:
                    fault = f"variations are nested more than {max_depth} deep, which is the limit"
                    break
            elif other == ")" and depth:
                depth -= 1
            elif other[0] == "{":
                fault = fault or f"a comment opened at move {len(san) // 2 + 1} is never closed"
            elif not depth and not fault:
                fault = f"{move_label(len(san), other)} is not a move in English algebraic notation"
    if depth and not fault:
        fault = f"a variation opened at move {(len(san) + 1) // 2} is never closed"
    if len(san) > MAX_PLIES:
        fault = f"it has more than {MAX_PLIES} plies, which is the limit"
    if clocks:
        clocks += [None] * (len(san) - len(clocks))
    return Mainline(san, clocks, result, fault), end
