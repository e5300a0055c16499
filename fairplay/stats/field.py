"""Checks the calibration against an event's own players, who are its best control, and corrects for what they show."""

from collections.abc import Sequence
from statistics import mean, median

import numpy as np

from fairplay.report.schema import HIGHER_BY, FieldCheck, Screening

MIN_FIELD = 15
EVENT_VARIANCE = 0.3**2  # of the shifts of ordinary events
SPREAD_PRIOR = 30  # the calibration's spread weighs as much as this many players'
# The bounds let a field of cheats show, and keep a field that plays badly from accusing its few good players.
SHIFTS, SPREADS = (-0.5, 1.5), (1, 1.3)
FAR_OFF = 0.6
OTHER_SCALE = 300  # rating points

# Scores are kept from 3 deviations below the centre to 2 above it. These are the mean and deviation of such a normal.
_KEPT, _KEPT_MEAN, _KEPT_DEVIATION = (-3, 2), -0.051, 0.934


def field_check(screenings: Sequence[Screening]) -> FieldCheck | None:
    """Return how the players score together, and the correction for it, or None if none has a score."""
    if not (scores := [each.score for each in screenings if each.score is not None]):
        return None
    (shift, spread), count = _robust(np.array(scores)), len(scores)
    by, over = 0.0, 1.0
    if count >= MIN_FIELD:
        by = np.clip(shrunk(shift, count, 0, EVENT_VARIANCE), *SHIFTS)
        over = np.clip(np.sqrt((count * spread**2 + SPREAD_PRIOR) / (count + SPREAD_PRIOR)), *SPREADS)
    shift, spread, by, over = (round(float(each), 2) for each in (shift, spread, by, over))  # so the figures add up
    far_off = count >= MIN_FIELD and abs(shift) >= FAR_OFF
    return FieldCheck(
        players=count,
        corrected=count >= MIN_FIELD,
        shift=shift,
        spread=spread,
        shift_applied=by,
        spread_applied=over,
        shift_after=round((shift - by) / over, 2),
        spread_after=round(spread / over, 2),
        far_off=far_off,
        cause=_cause(shift, [each for each in screenings if each.score is not None]) if far_off else "",
    )


def shrunk(centre: float, count: float, usual: float, variance: float) -> float:
    """Shrink the centre of that many scores towards the `usual` one. A centre that is plainly off is hardly shrunk."""
    variance = max(variance, (centre - usual) ** 2 - 1 / count)
    return float(np.average([centre, usual], weights=[count, 1 / variance]))


def corrected(z: float, field: FieldCheck | None) -> float:
    return (z - field.shift_applied) / field.spread_applied if field else z


def _robust(scores: np.ndarray) -> tuple[float, float]:
    """Return the mean and deviation of the bulk of the scores. High ones are cut sooner, since cheats are there."""
    centre, spread = np.quantile(scores, 0.4, method="lower"), 1.0
    for _ in range(20):
        low, high = centre + np.clip(spread, *SPREADS) * np.array(_KEPT)
        kept = scores[(low <= scores) & (scores <= high)]
        spread = kept.std(ddof=1) / _KEPT_DEVIATION if len(kept) > 1 else 0
        centre = kept.mean() - _KEPT_MEAN * spread
    return float(centre), float(spread)


def _cause(shift: float, players: Sequence[Screening]) -> str:
    per_point = max(median(each.drop_if_stronger for each in players), 0.1) / HIGHER_BY
    points = int(round(abs(shift) / per_point / 50) * 50)
    found = f"The field plays as if it were about {points} points {'stronger' if shift > 0 else 'weaker'} than rated."
    if mean(each.may_be_slower if shift > 0 else each.may_be_faster for each in players) > 0.5:
        assumed = "slower than the rapid" if shift > 0 else "faster than the"
        return f"{found} The likely cause is the time control: the games were {assumed} games they were judged as."
    if points >= OTHER_SCALE or mean(each.scale_is_guessed for each in players) > 0.5:
        return f"{found} The likely cause is the rating scale: check whose ratings these are."
    why = "lag behind the players, as juniors' do" if shift > 0 else "run high here"
    return f"{found} The likely cause is the ratings, which {why}."
