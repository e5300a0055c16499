"""Reads the main line, the times and the result from PGN movetext."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from games.game import MAX_PLIES, Result
from games.scheduling import with_checkpoints

_SCORE = r"(?:1/2|0[.,]5|[01])"
_RESULT_TEXT = rf"(?!0-0(?![.,]5)){_SCORE}\s?[-:]\s?{_SCORE}|1/2|\*"
_TOKEN = re.compile(
    rf"""\s*+(?:([1-9]\d{{0,5}}+)\s*+\.[.\s]*+)?+(?:
        ([NBRQK]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:[=/]?[NBRQnbrq]|\([NBRQ]\))?|[O0o]-[O0o](?:-[O0o])?(?![.,]5))
        (?:\s?e\.?p\.?)?[+\#!?]*+(?!\w)
        (?:\ \{{\ ?(?:\[%eval[^\]}}]*+\]\ )?\[%clk\ (\d):(\d\d):(\d\d(?:\.\d)?)\]\ ?\}})?
      | \{{([^}}]*+)\}}
      | ({_RESULT_TEXT})(?!\d)
      | ;[^\n]*+ | \$\d++ | (?!0000)\d++(?=\s) | \.++ | \(=\) | (?!--(?![-+/]))[-+=/:!?±∓⩲⩱∞□]++ | N\b | \Z
      | ([()] | \{{[^}}]*+ | [^\s(){{;]++)
    )""",
    re.VERBOSE,
)
# The groups above. For speed, a clock as Lichess and chess.com write it is part of its move's token.
_NUMBER, _MOVE, _HOURS, _MINUTES, _SECONDS, _COMMENT, _RESULT, _OTHER = range(1, 9)
_PLAIN_MOVE = (
    r"(?:[a-h](?:x[a-h])?+[2-7]|[NBRQK]x?+[a-h][1-8]|[NBRQ][a-h1-8]x?+[a-h][1-8]|O-O(?:-O)?+)\+?+\s++(?!e\.?p)"
)
_PLAIN_MOVES = re.compile(rf"\s*+(?:(?:[1-9]\d{{0,2}}+\. ?+)?+{_PLAIN_MOVE}{_PLAIN_MOVE})*+")
_MOVE_NUMBERS = [f"{number}." for number in range(1, MAX_PLIES // 2 + 1)]
_CLOCK = re.compile(r"\[%clk\s+(?:(\d{1,4}):)?(\d{1,3}):(\d\d?(?:\.\d{1,6})?)\s*\]")
_ELAPSED = re.compile(r"\[%emt\s+(?:(?:(\d{1,4}):)?(\d{1,3}):)?(\d{1,5}(?:\.\d{1,6})?)\s*\]")
_NULL_MOVES = frozenset({"--", "Z0", "0000", "@@@@", "<>", "null", "pass"})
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

_POINTS = {"1": "1", "+": "1", "0": "0", "-": "0", "1/2": "1/2", "0.5": "1/2", "0,5": "1/2", "=": "1/2"}
_RESULT_TAG = re.compile(r"(1/2|0[.,]5|[-+=01])(?:\.0)?[Ff]?[-:/]?(1/2|0[.,]5|[-+=01])(?:\.0)?(?:\(?[A-Za-z.]+\)?)?")
_RESULTS: dict[str, Result] = {result: result for result in get_args(Result)}
_RESULTS |= {word: "1/2-1/2" for word in ("1/2", "=", "draw", "remis")}


class Mainline(NamedTuple):
    san: list[str]
    clocks: Sequence[float | None]  # from %clk; as long as `san`, or empty
    elapsed: Sequence[float | None]  # from %emt; likewise
    short_clocks: frozenset[int]  # the plies whose clock has two parts, and was read as M:SS
    result: Result | None  # None if the text just stops
    fault: str | None  # why the game cannot be used
    notes: tuple[str, ...] = ()

    def cut(self, plies: int) -> "Mainline":
        """Return the line with only its first plies."""
        return self._replace(san=self.san[:plies], clocks=self.clocks[:plies], elapsed=self.elapsed[:plies])


def move_label(ply: int, san: str) -> str:
    """Return a move with its number, such as "12... Nf6"."""
    return f"{ply // 2 + 1}{'...' if ply % 2 else '.'} {printable(san, 20)}"


def printable(text: str, max_chars: int) -> str:
    """Return the start of a text from a file, with anything that could drive a terminal made a space."""
    text = text[:max_chars]
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def parse_result(text: str) -> Result | None:
    """Return the result that a text such as "1:0", "½-½" or "+/-" stands for, or None if it is none."""
    if text not in _RESULTS:
        text = "".join(text[:30].translate(_TYPESET).lower().split())
        if text not in _RESULTS and (points := _RESULT_TAG.fullmatch(text)):
            text = f"{_POINTS[points[1]]}-{_POINTS[points[2]]}"
    return _RESULTS.get(text)


def main_lines(text: str, result_tag: str, max_depth: int) -> Iterator[Mainline]:
    """Yield the game's main line, and one more for each game without tags that follows its result."""
    if not text.isascii():
        text = text.translate(_TYPESET)
    start = 0
    while True:
        line, end = _main_line(text, start, max_depth)
        if line.result is None and not line.fault:
            line = _with_odd_result(line, text[start:], "" if start else result_tag)
        following = _OPENS.match(text, end) or OPENING.search(text, end)
        if _MORE_MOVES.match(text, end, following.start() if following else len(text)):
            line = line._replace(fault=line.fault or f"moves go on after the result {line.result}")
        yield line
        if not following:
            return
        start = following.start()


def _with_odd_result(line: Mainline, text: str, result_tag: str) -> Mainline:
    """Find a result at the end that looks like something else: 0-0 like castling, or +/- like an evaluation."""
    words = re.sub(r"\{[^}]*+\}?|;[^\n]*+", " ", text).split()
    last, tagged = words[-1] if words else "", parse_result(result_tag)
    if last == "0-0":
        if line.san[-1:] == ["O-O"] and not line.notes:
            if tagged != "0-0" and not (tagged in (None, "*") and "O-O" in text):
                return line
            line = line.cut(-1)
        return line._replace(result="0-0")
    if tagged and parse_result(last) == tagged:  # the double forfeit "--" is no null move
        return line._replace(result=tagged, notes=() if last == "--" else line.notes)
    return line


def _main_line(text: str, start: int, max_depth: int) -> tuple[Mainline, int]:
    """Return the line that starts there, and where it ends."""
    san, start = _plain_moves(text, start)
    clocks: dict[int, float] = {}  # by the number of plies played
    elapsed: dict[int, float] = {}
    short_clocks = []
    depth, result, fault, null_move_at, end = 0, None, None, None, len(text)
    for token in with_checkpoints(_TOKEN.finditer(text, start)):
        kind = token.lastindex
        if kind in (_MOVE, _SECONDS):
            if not depth:
                number, move = token.group(_NUMBER, _MOVE)
                if number and int(number) > len(san) // 2 + 1 and not fault:
                    fault = f"moves are missing: {number}. {move} comes where move {len(san) // 2 + 1} should"
                san.append(move if move.isalnum() else _CASTLES.get(move) or move.translate(_USUAL))
                if kind == _SECONDS:
                    clocks[len(san)] = int(token[_HOURS]) * 3600 + int(token[_MINUTES]) * 60 + float(token[_SECONDS])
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
            elif not depth and other in _NULL_MOVES:
                null_move_at = len(san) if null_move_at is None else null_move_at
                san.append(other)
            elif not depth and not fault:
                fault = f"{move_label(len(san), other)} is not a move in English algebraic notation"
                if not text[token.end() :].strip():
                    fault += ", and the game stops there: the file may have been cut off"
        elif depth:
            continue
        elif kind == _COMMENT:
            comment = token[_COMMENT]
            if clock := _CLOCK.search(comment):
                clocks[len(san)] = int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
                if not clock[1]:
                    short_clocks.append(len(san) - 1)
            if "%emt" in comment and (time := _ELAPSED.search(comment)):
                elapsed[len(san)] = int(time[1] or 0) * 3600 + int(time[2] or 0) * 60 + float(time[3])
        elif kind == _RESULT:
            result, end = parse_result(token[_RESULT]) or "*", token.end()
            break
    if depth and not fault:
        fault = f"a variation opened at move {(len(san) + 1) // 2} is never closed"
    if len(san) > MAX_PLIES:
        fault = f"it has more than {MAX_PLIES} plies, which is the limit"
    line = Mainline(san, _by_ply(clocks, len(san)), _by_ply(elapsed, len(san)), frozenset(short_clocks), result, fault)
    if null_move_at is not None:
        note = f"the moves from the null move {move_label(null_move_at, san[null_move_at])} on were left out"
        line = line.cut(null_move_at)._replace(notes=(note,))
    return line, end


def _plain_moves(text: str, start: int) -> tuple[list[str], int]:
    """Return the first moves as far as they are plain, and where they end. This is much quicker than by tokens."""
    end = plain.end() if (plain := _PLAIN_MOVES.match(text, start)) else start
    run = text[start:end]
    words = run.replace("+", "").replace(".", ". ").split()
    if "." in run:
        if words[::3] != _MOVE_NUMBERS[: run.count(".")]:
            return [], start
        del words[::3]
    return words, end


def _by_ply(times: dict[int, float], plies: int) -> Sequence[float | None]:
    times.pop(0, None)  # a comment before the first move
    return list(map(times.get, range(1, plies + 1))) if times else ()
