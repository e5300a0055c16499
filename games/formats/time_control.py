"""Parses a time control as people and programs write it, and the words that name a speed."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from games.game import Speed

MAX_CHARS = 300
MINUTE, HOUR, DAY = 60, 3600, 86_400
MAX_INCREMENT = 180

_UNITS = {
    1: r"""(?:seconds?|secondes?|secondi|segundos?|sekunden|secs?|seg|sek|s|сек\w*|с)(?![^\W\d])|''|["”″]""",
    MINUTE: r"(?:minut[a-z]*|mins?|mn|m|мин\w*)(?![^\W\d])|['’′]",
    HOUR: r"(?:hours?|heures?|horas?|stunden?|std|hrs?|h|час\w*|ч)(?![^\W\d])",
    DAY: r"(?:days?|tagen?|jours?|d[ií]as?|d(?!\s?/?\d)|дн\w*)(?![^\W\d])",
}
_MOVES = r"(?:moves?|mvs?|züge\w*|zuege\w*|coups|jugadas|movimientos|mosse|zetten|ход\w*)"
_TOKEN = re.compile(
    rf"""(?:from|starting|after|ab)\D{{0,20}}(?:move|zug)\s*(?P<first_move>\d{{1,3}})
    | from\ (?:the\ )?(?P<first_ordinal>\d{{1,3}})(?:st|nd|rd|th)
    | (?P<moves_in>\d{{1,3}})\s*/(?=\s*\d)
    | (?P<moves>\d{{1,3}})\s*{_MOVES} | (?:(?<=['’′nms])/|until\ move\ )(?P<moves_after>\d{{2}})\b(?!\s*{_MOVES})
    | (?P<hours>\b\d):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?![\d/])
    | (?P<plus>(?:[+|]|\binc[a-z]*|\bdelay|(?<![a-z])[di](?=\s?/?\d))[\s:/]*)?(?P<number>\d{{1,7}}(?:[.,]\d(?!\d))?)
      (?:\.\d+)?\s*(?:{"|".join(f"(?P<unit{size}>{words})" for size, words in _UNITS.items())})?""",
    re.VERBOSE,
)
_SPEED_WORDS: dict[Speed, str] = {
    "correspondence": r"\b(?:corr|corresp\w*|corrispondenza|e-?mail|postal|iccf|let's play)\b|fernschach|переписк",
    "bullet": r"bullet\b|\bпуля",
    "blitz": r"blitz|\brel[aá]mpago|\blampo\b|\btitled tue|блиц|\bsnelschaak",
    "rapid": r"\br[aá]pid[eoa]?\b(?! city)|schnellschach|semilampo|рапид|быстр",
    "classical": r"\b(?:classical|standard)\b|классик",
}
_SPEEDS = re.compile("|".join(f"(?P<{speed}>{words})" for speed, words in _SPEED_WORDS.items()))


class Period(NamedTuple):
    moves: int | None  # None for the rest of the game
    seconds: float
    increment: float


@dataclass
class _Written:
    """A period as it was written, where the unit may be missing."""

    moves: int | None
    amount: float
    unit: int | None
    increment: float | None = None


class TimeControl(NamedTuple):
    """A parsed time control, of which the unit may still be open: "90+30" does not say minutes or seconds."""

    in_seconds: tuple[Period, ...]  # the periods, if the bare numbers are seconds
    in_minutes: tuple[Period, ...]  # the same, if they are minutes

    @property
    def is_correspondence(self) -> bool:
        """Whether it gives a time for each single move, as chess.com's daily games do, or counts in days."""
        first = self.in_seconds[0]
        return first.seconds >= DAY or (first.moves == 1 and first.seconds >= HOUR)


@lru_cache(maxsize=256)
def parse_time_control(text: str) -> TimeControl | None:
    """Return the time control, or None if the text states no time.

    It reads PGN's form ("40/5400+30:1800+30"), the US one ("40/90, SD/30 d5") and words ("3 min + 2 sec per move").
    """
    written: list[_Written] = []
    moves, increment_from = None, None
    for token in _TOKEN.finditer(_with_plus(text.lower())):
        last = written[-1] if written else None
        if first_move := token["first_move"] or token["first_ordinal"]:
            increment_from = int(first_move)
        elif count := token["moves_in"] or token["moves"] or token["moves_after"]:
            if last and last.moves is None and not token["moves_in"]:
                last.moves = int(count)  # "90 minutes for 40 moves"
            else:
                moves = int(count)
        else:
            amount, unit = _quantity(token)
            is_increment = unit == 1 or (token["plus"] and unit is None)
            if last and is_increment and amount <= MAX_INCREMENT:
                last.increment = amount
            elif last and last.unit == HOUR and not token["plus"] and _follows_at_once(token):
                last.amount += amount / MINUTE  # "1h30"
            else:
                written.append(_Written(moves, amount, unit))
                moves = None
    if not written or not (written[0].amount or written[0].increment):
        return None
    _tidy(written, from_first_move=increment_from == 1 or (increment_from is None and not _is_pgn_form(text)))
    return TimeControl(_periods(written, 1), _periods(written, MINUTE))


@lru_cache(maxsize=256)
def speed_named_in(text: str) -> Speed | None:
    """Return the speed that an event's name or type states, or None if it states none or several."""
    found = {match.lastgroup for match in _SPEEDS.finditer(text.lower())}
    speeds = [speed for speed in _SPEED_WORDS if speed in found]
    return speeds[0] if len(speeds) == 1 or "correspondence" in speeds else None


def _with_plus(text: str) -> str:
    """Return "3 2", "15/10" and "90:00+30" as "3+2", "15+10" and "90 min+30"."""
    text = re.sub(r"^(\d\d?(?= )|(?:[235]|[12][05])(?=/[123]?\d$))[ /](\d\d?)$", r"\1+\2", text)
    return re.sub(r"^(\d{2,3}):00(?![\d:])", r"\1 min", text)


def _quantity(token: re.Match[str]) -> tuple[float, int | None]:
    if token["hours"]:
        amount = int(token["hours"]) * MINUTE + int(token["minutes"])
        if token["seconds"]:
            return amount * MINUTE + int(token["seconds"]), 1
        return amount, MINUTE if amount < 180 else 1  # "1:30" is an hour and a half, and "3:00" three minutes
    return float(token["number"].replace(",", ".")), next((size for size in _UNITS if token[f"unit{size}"]), None)


def _follows_at_once(token: re.Match[str]) -> bool:
    return token.string[: token.start()].removesuffix("and ").rstrip().endswith(("h", "hr", "hour", "hours", "ч"))


def _is_pgn_form(text: str) -> bool:
    return bool(re.fullmatch(r"[\d/+:]+", text))


def _tidy(written: list[_Written], from_first_move: bool) -> None:
    first = written[0]
    if first.moves and first.unit is None:
        if first.moves > 60 and first.amount in (35, 36, 40):  # "90/40"
            first.moves, first.amount = int(first.amount), first.moves
        elif first.moves >= 20 and first.amount <= 3:  # "40/2, SD/1"
            for period in written:
                period.unit = period.unit or (HOUR if period.amount <= 3 else MINUTE)
    increment = written[-1].increment if from_first_move else None
    for period in written:
        period.increment = increment = increment if period.increment is None else period.increment


def _periods(written: list[_Written], bare_unit: int) -> tuple[Period, ...]:
    return tuple(Period(each.moves, each.amount * (each.unit or bare_unit), each.increment or 0) for each in written)
