"""Chooses the rating at which each player is judged. Where that is in doubt, the doubt goes to the player."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, median_low
from typing import NamedTuple

from fairplay.report.schema import HIGHER_BY
from games.errors import UserError
from games.game import Side
from games.names import has_unreadable_letters
from games.person import Person
from games.players import MAX_NAMED, UNREADABLE_CAUSE, Roster, listing, nearest, was_joined

UNRATED_AS = 2600  # so that nobody is sent to review only for being strong and unknown
MAX_DAILY_CHANGE = 150  # of an established rating
MAX_GAP = 400  # between a listed rating and the games'; twice as much between two scales
MIN_LIKELY, STRONG_FIELD = 600, 1400  # a rating under the first, in a list whose median is over the second, is a slip
STATED = "as in the games"
UNKNOWN_BASIS = "none is known, so a grandmaster's is assumed"


class Assumed(NamedTuple):
    ratings: list[int]  # one for each game
    basis: str


def assume_ratings(sides: Sequence[Side], supplied: int | None) -> Assumed:
    """Return the rating to assume in each of a player's games, and the reason for it."""
    known = _stated(sides)
    if supplied:
        return Assumed([supplied] * len(sides), "supplied by the organiser")
    if not known:
        return Assumed([UNRATED_AS] * len(sides), UNKNOWN_BASIS)
    if _is_provisional(sides):
        raised = max(max(known) + HIGHER_BY, min(_performance(sides), UNRATED_AS))
        basis = f"provisional at {max(known)}, so the higher of {HIGHER_BY} more and the results' performance"
        return Assumed([raised] * len(sides), basis)
    usual = median_low(known)
    return Assumed([side.player.rating or usual for side in sides], STATED)


def match_ratings(
    listed: Mapping[str, int | None], roster: Roster, sides: Mapping[Person, Sequence[Side]], other_scale: bool
) -> tuple[dict[Person, int], list[str]]:
    """Return the listed ratings that are believed, by player, and notes on all that did not fit.

    `other_scale` says that the list's ratings are on another scale than the games'.
    Raises UserError if no name in the list is a player's.
    """
    entries = {Person.named(name): rating for name, rating in listed.items()}
    linked = roster.link(entries)
    strangers = [entry for entry, rating in entries.items() if rating and entry not in linked]
    matched = set(linked.values())
    unlisted = [person for person in roster.people if person not in matched]
    if strangers and not linked:
        names, example = _with_nearest(strangers, unlisted, 10), roster.people[0].name
        raise UserError(f"No name in the ratings ({names}) is a player's, such as {example}.{_cause(strangers)}")

    believed, notes, doubts = {}, [], []
    field = median_low([rating for rating in entries.values() if rating] or [0])
    for entry, person in linked.items():
        if rating := entries[entry]:
            is_believed, doubt = _check(rating, sides.get(person, ()), field, MAX_GAP * (1 + other_scale))
            if is_believed:
                believed[person] = rating
            if doubt:
                outcome = "was used, but check it" if is_believed else "was not used"
                doubts.append(f"The listed rating of {person.name}, {rating}, is far from {doubt}. It {outcome}.")
    respelt = [
        f"{entry.name} = {person.name}"
        for entry, person in linked.items()
        if was_joined([entry.fullest.name, person.fullest.name])
    ]
    if respelt:
        notes.append(f"Listed under another spelling: {listing(respelt)}.")
    if strangers:
        notes.append(
            f"In the ratings, but matched to no player: {_with_nearest(strangers, unlisted)}.{_cause(strangers)}"
        )
    playing = [person for person in roster.people if sides.get(person)]
    if unrated := [person for person in playing if person not in believed and not _stated(sides[person])]:
        notes.append(f"Without a rating, and so judged at {UNRATED_AS}: {_with_nearest(unrated, strangers)}.")
    if entries and (others := [person for person in unlisted if _stated(sides.get(person, ()))]):
        notes.append(f"Not in the ratings, and so judged at the games' own: {_with_nearest(others, strangers)}.")
    return believed, notes + doubts


def _check(rating: int, sides: Sequence[Side], field: int, max_gap: int) -> tuple[bool, str]:
    """Return whether to believe a listed rating, and what it is far from, if anything. Only too low a one does harm."""
    known = _stated(sides)
    if known and abs(rating - median_low(known)) > MAX_GAP:
        is_believed = rating >= median_low(known) - max_gap or (rating >= MIN_LIKELY and _is_provisional(sides))
        return is_believed, f"the games' {median_low(known)}"
    if not known and rating < MIN_LIKELY and field > STRONG_FIELD:
        return False, f"the list's median of {field}"
    return True, ""


def _with_nearest(people: Sequence[Person], others: Sequence[Person], count: int = MAX_NAMED) -> str:
    texts = [person.name for person in people]
    for at, name in enumerate(texts[:count]):
        texts[at] += "".join(f" (nearest: {each.name})" for each in nearest(name, others))
    return listing(texts, count)


def _cause(people: Iterable[Person]) -> str:
    return f" Some {UNREADABLE_CAUSE}." if any(has_unreadable_letters(person.name) for person in people) else ""


def _stated(sides: Sequence[Side]) -> list[int]:
    return [side.player.rating for side in sides if side.player.rating]


def _is_provisional(sides: Sequence[Side]) -> bool:
    """Return whether the rating is provisional. Lichess's PGN does not mark that, but a leap within a day shows it."""
    by_day = defaultdict(list)
    for side in sides:
        if len(side.game.date) >= len("2024-01-31") and side.player.rating:
            by_day[side.game.date[:10], side.game.speed].append(side.player.rating)
    leaps = any(max(ratings) - min(ratings) > MAX_DAILY_CHANGE for ratings in by_day.values())
    return leaps or any(side.player.provisional for side in sides)


def _performance(sides: Sequence[Side]) -> int:
    points = {"1-0": 400, "0-1": -400}
    shown = [
        opponent + points.get(game.result, 0) * (-1 if colour else 1)
        for game, colour in sides
        if (opponent := game.players[1 - colour].rating)
    ]
    return round(mean(shown)) if shown else 0
