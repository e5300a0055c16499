"""Works out a game's time control, speed, clocks and think times from all that its PGN shows."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from games.errors import UserError
from games.formats.movetext import Mainline, printable
from games.formats.origin import Origin
from games.formats.time_control import MAX_CHARS, MINUTE, Period, TimeControl, parse_time_control, speed_named_in
from games.game import CLOCK_SLACK, ONLINE, Speed, speed_of

Times = Sequence[float | None]  # one for each ply

ASSUMPTION = "the time control"  # how every note of this module starts
EARLY_PLIES = 10  # until then a clock still shows roughly the base time
_CORRESPONDENCE_SITE = re.compile(r"\b(?:corr|e-?mail|iccf|iecg|iecc|lss|ficgs|bdf|schemingmind|gameknot)\b", re.I)
_USUAL_INCREMENTS = {3: 2, 5: 3, 10: 5, 15: 10, 25: 10, 45: 15, 60: 30, 90: 30, 100: 30, 120: 30}  # by minutes
_INCREMENTS = (0, 1, 2, 3, 5, 10, 15, 20, 30, 60)


class GameTiming(NamedTuple):
    """The fields of a Game that concern time."""

    base: float | None = None
    increment: float = 0
    speed: Speed | None = None
    clocks: Times = ()
    think_times: Times = ()
    notes: tuple[str, ...] = ()


def timing_of(tags: Mapping[str, str], origin: Origin, line: Mainline) -> GameTiming:
    """Return the game's timing, with a note where its time control had to be guessed."""
    text = tags.get("timecontrol", "")[:MAX_CHARS]
    control = parse_time_control(text)
    if (text == "-" and origin.site == "lichess") or (control and control.is_correspondence):
        return GameTiming(speed="correspondence")
    if origin.site in ONLINE and control:
        # Both sites write seconds, but neither offers a base time this short.
        first = control.in_seconds[0]
        is_typed = 0 < first.seconds < 10 or (first.seconds == 10 and first.increment > 0)
        return _timed(control.in_minutes if is_typed else control.in_seconds, line.clocks, line.elapsed)
    named = _named_speed(tags, text)
    if named == "correspondence":
        return GameTiming(speed="correspondence")

    periods: Sequence[Period] = ()
    notes: tuple[str, ...] = ()
    if control:
        in_minutes = _clocks_show_minutes(control, line)
        if in_minutes is None:
            in_minutes = _likely_minutes(control, named, origin.on_server)
            if control.in_minutes != control.in_seconds and control.in_seconds[0].seconds < 180:
                unit = "minutes" if in_minutes else "seconds"
                notes = (f"{ASSUMPTION} {printable(text, 40)} was read as {unit}",)
        periods = control.in_minutes if in_minutes else control.in_seconds
    clocks = line.clocks
    if in_hours := _clocks_are_hours(line, periods, named, origin):
        clocks = _from_hours(clocks, line.short_clocks)
    if not periods and origin.site in ONLINE:
        # The site would have stated the time control, so the exact one is not guessed.
        speed = next((speed_of(each.seconds, each.increment) for each in _periods_from_clocks(clocks)), named)
        return GameTiming(None, 0, speed, clocks, line.elapsed)
    if not periods and (periods := _periods_from_clocks(clocks)):
        notes = (f"{ASSUMPTION} {periods[0].seconds / MINUTE:g}+{periods[0].increment:g} was taken from the clocks",)
    # Clocks that show whole minutes would give think times that are mostly noise.
    elapsed = line.elapsed or ([None] * len(clocks) if in_hours else ())
    if periods:
        # Bare minutes were typed by hand, perhaps without the increment, so no clocks are worked out from them.
        if elapsed and not clocks and control and periods == control.in_seconds:
            clocks = _clocks_from_elapsed(periods, elapsed)
        return _timed(periods, clocks, elapsed)._replace(notes=notes)
    if speed := named or _speed_from_use(clocks, line.elapsed):
        notes = (
            f"{ASSUMPTION} is not stated, so the speed was taken as {speed} from the {'event' if named else 'times'}",
        )
    return GameTiming(None, 0, speed, clocks, elapsed, notes)


def stated_timing(text: str) -> GameTiming:
    """Return the base time, increment and speed that a user gave, such as "90+30" or "blitz".

    Raises UserError if the text is neither a time control nor a speed at which games are reviewed.
    """
    timing = GameTiming(speed=speed_named_in(text))
    if control := parse_time_control(text):
        timing = _timed(control.in_minutes if _likely_minutes(control, None, False) else control.in_seconds, (), ())
    if timing.speed in (None, "correspondence"):
        raise UserError(f"{text!r} is not a time control, such as 90+30, '3 min + 2 sec' or rapid")
    return timing


def _named_speed(tags: Mapping[str, str], control: str) -> Speed | None:
    if _CORRESPONDENCE_SITE.search(tags.get("site", "")[:MAX_CHARS]) or tags.get("mode") in ("EM", "PM"):
        return "correspondence"
    texts = (control, tags.get("eventtype", ""), tags.get("timeclass", ""), tags.get("event", ""))
    return next((speed for text in texts if text and (speed := speed_named_in(text[:MAX_CHARS]))), None)


def _clocks_show_minutes(control: TimeControl, line: Mainline) -> bool | None:
    """Return whether the game's times show the control's bare numbers to be minutes, or None if they do not tell."""
    first, total = control.in_seconds[0], sum(period.seconds for period in control.in_seconds)
    increment = max(period.increment for period in control.in_seconds)
    used = [each or 0 for each in line.elapsed]
    for ply in range(2, len(used)):
        used[ply] += used[ply - 2]
    for times in (line.clocks, used):
        if any((time or 0) > 1.5 * total + increment * (ply // 2 + 2) + 10 for ply, time in enumerate(times)):
            return True
    has_early_clock = any(line.clocks[:EARLY_PLIES]) and not line.short_clocks  # "1:30" may be either
    return False if has_early_clock or (len(used) > 40 and any(used) and first.increment <= 2) else None


def _likely_minutes(control: TimeControl, named: Speed | None, on_server: bool) -> bool:
    """Return whether bare numbers are more likely minutes. Nobody plays bullet over the board."""
    moves, amount, increment = control.in_seconds[0]
    if named == "bullet":
        return amount < 10
    if amount >= 30 and increment < 10 and (named == "blitz" or (on_server and not named and not moves)):
        return False
    return amount < 180 or (amount == 180 and (named == "classical" or increment >= 30 or bool(moves)))


def _clocks_are_hours(line: Mainline, periods: Sequence[Period], named: Speed | None, origin: Origin) -> bool:
    """Return whether clocks of two parts are H:MM, and not M:SS."""
    early = [clock for ply, clock in enumerate(line.clocks[:EARLY_PLIES]) if clock and ply in line.short_clocks][:2]
    if not early:
        return False
    if periods:
        return max(early) * 20 < periods[0].seconds
    return max(early) <= 150 and (named in ("rapid", "classical") or (not named and origin.site == "otb"))


def _from_hours(clocks: Times, short_clocks: frozenset[int]) -> Times:
    """Convert H:MM to seconds. Many clocks change to M:SS for the last 20 minutes, which shows as a leap."""
    converted = list(clocks)
    for colour in (0, 1):
        previous = None
        for ply in range(colour, len(clocks), 2):
            if (clock := clocks[ply]) is not None and ply in short_clocks:
                if previous is not None and clock * MINUTE > previous + 65 * MINUTE:
                    break
                converted[ply] = previous = clock * MINUTE
    return converted


def _periods_from_clocks(clocks: Times) -> Sequence[Period]:
    """Estimate the base time from the first clocks, and the increment from how much a clock ever rises."""
    if not (early := [clock for clock in clocks[:EARLY_PLIES] if clock]):
        return ()
    start = max(early[:2])
    rises = (after - before for before, after in zip(clocks, clocks[2:], strict=False) if before and after)
    rise = max((rise for rise in rises if rise <= _INCREMENTS[-1]), default=0)
    step = 5 * MINUTE if start > 18 * MINUTE else MINUTE if start > 50 else 15
    base = max(round((start - max(rise, 0)) / step), 1) * step
    usual = _USUAL_INCREMENTS.get(base // MINUTE, 0)
    increment = usual if 0 < rise <= usual else next(each for each in _INCREMENTS if each >= rise)
    return (Period(None, base, increment),)


def _speed_from_use(clocks: Times, elapsed: Times) -> Speed | None:
    """Estimate the speed from the time that the slower player had, or would use for 40 moves."""
    known = [[time for time in elapsed[colour:80:2] if time is not None] for colour in (0, 1)]
    needed = [40 * sum(times) / len(times) for times in known if len(times) >= 10]
    seconds = max([*needed, *filter(None, clocks)], default=0)
    return speed_of(seconds, 0) if seconds else None


def _timed(periods: Sequence[Period], clocks: Times, elapsed: Times) -> GameTiming:
    _, base, increment = periods[0]
    if len(periods) > 1 and not increment and _rises(clocks[: 2 * (periods[0].moves or 1) - 2]):
        increment = periods[-1].increment  # it was written last, but the clocks show it from the first move
        periods = [period._replace(increment=increment) for period in periods]
    if (speed := speed_of(base, increment)) == "correspondence":
        return GameTiming(base, increment, speed)
    if clocks and not elapsed and (periods[0].moves or len(periods) > 1):
        elapsed = _elapsed_from_clocks(periods, clocks)
    return GameTiming(base, increment, speed, clocks, elapsed)


def _rises(clocks: Times) -> bool:
    return any(before and after and after > before for before, after in zip(clocks, clocks[2:], strict=False))


def _schedule(periods: Sequence[Period], moves: int) -> list[tuple[float, float]]:
    """Return, for each move, its increment and the time that is added after it. A last period with a count repeats."""
    schedule: list[tuple[float, float]] = []
    for number in range(moves):
        period, following = (periods[min(at, len(periods) - 1)] for at in (number, number + 1))
        length = min(period.moves or (40 if number + 1 < len(periods) else moves + 1), moves + 1)
        schedule += [(period.increment, 0)] * (length - 1) + [(period.increment, following.seconds)]
        if len(schedule) >= moves:
            break
    return schedule[:moves]


def _clocks_from_elapsed(periods: Sequence[Period], elapsed: Times) -> Times:
    clocks: list[float | None] = [None] * len(elapsed)
    for colour in (0, 1):
        times = elapsed[colour::2]
        gains = (sum(gain) - (time or 0) for gain, time in zip(_schedule(periods, len(times)), times, strict=True))
        clocks[colour::2] = [max(periods[0].seconds + gain, 0) for gain in accumulate(gains)]
    return clocks


def _elapsed_from_clocks(periods: Sequence[Period], clocks: Times) -> Times:
    """Return think times in a game of several periods.

    Some clocks add a period's time at the control, and others only when the old time runs out. So the time is
    counted on the first move, from the control on, at which the clock rises by more than the increment.
    """
    elapsed: list[float | None] = [None] * len(clocks)
    for colour in (0, 1):
        before: float | None = periods[0].seconds
        due, plies = 0.0, range(colour, len(clocks), 2)
        for ply, (increment, added) in zip(plies, _schedule(periods, len(plies)), strict=True):
            after, due = clocks[ply], added or due
            if before is not None and after is not None:
                seconds = before - after + increment
                if seconds < -CLOCK_SLACK - MINUTE * bool(due):
                    seconds, due = seconds + due, 0
                elapsed[ply] = max(seconds, 0) if seconds >= -CLOCK_SLACK else None
            before = after
    return elapsed
