"""Chooses the rating at which each player is judged. Where that is in doubt, the doubt goes to the player."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, median_high, median_low
from typing import NamedTuple

from fairplay.intake.notes import Notes, with_nearest
from fairplay.report.schema import HIGHER_BY
from games.errors import UserError
from games.game import ONLINE, Side, Site
from games.names import has_unreadable_letters
from games.person import Person
from games.players import UNREADABLE_CAUSE, Roster, listing, was_joined

UNRATED_AS = 2600  # so that nobody is sent to review only for being strong and unknown
MAX_DAILY_CHANGE = 150  # of an established rating
MAX_GAP = 400  # between a listed rating and the games', or two games'; twice as much between two scales
MIN_LIKELY, STRONG_FIELD = 600, 1400  # a rating under the first, in a field whose median is over the second, is a slip
POSSIBLE: dict[Site, range] = {"lichess": range(400, 4000), "chess.com": range(100, 4000), "otb": range(100, 3000)}
FIDE_FLOOR, FIDE_FLOOR_SINCE = 1400, "2024-03"
STATED = "as in the games"


class RatingChoice(NamedTuple):
    ratings: list[int]  # one for each game
    basis: str
    source: str  # the kind of basis, which players share
    stated: int | None = None
    question: str = ""
    is_listed: bool = False


class ListEntry(NamedTuple):
    name: str
    rating: int


def choose_ratings(
    sides: Mapping[Person, Sequence[Side]],
    roster: Roster,
    listed: Mapping[str, int | None],
    scale: Site | None,
    notes: Notes,
) -> dict[Person, RatingChoice]:
    """Return the ratings to assume for each player, and note all that did not fit. `scale` is the organiser's word.

    Raises UserError if no name in the list is a player's, or if it gives one name two ratings.
    """
    entries, strangers = _match(listed, roster, notes)
    stated = [median_low(known) for own in sides.values() if (known := _stated(own))]
    field = median_low([rating for rating in listed.values() if rating] or stated or [0])
    chosen = {person: _choose(person, own, entries.get(person), scale, field) for person, own in sides.items()}
    playing = {person: choice for person, choice in chosen.items() if choice.ratings}
    unrated = [person for person, choice in playing.items() if choice.stated is None]
    notes.names(f"Without a rating, and so judged at {UNRATED_AS}", with_nearest(unrated, strangers))
    if listed:
        unlisted = [person for person, choice in playing.items() if choice.stated and person not in entries]
        notes.names("Not in the ratings, and so judged at the games' own", with_nearest(unlisted, strangers))
    notes.several(
        "Ratings to check", [f"{who.name}: {each.question}" for who, each in playing.items() if each.question]
    )
    return chosen


def _match(
    listed: Mapping[str, int | None], roster: Roster, notes: Notes
) -> tuple[dict[Person, ListEntry], list[Person]]:
    """Return the listed ratings by player, and the rated people of the list who are no player."""
    spellings: dict[str, str] = {}
    for name, rating in listed.items():
        other = spellings.setdefault(name.casefold(), name)
        if rating and listed[other] not in (None, rating):
            raise UserError(f"The ratings give {other} {listed[other]} and {name} {rating}, but that is one name.")
        spellings[name.casefold()] = name if rating else other
    entries = {Person.named(name): listed[name] for name in spellings.values()}
    linked = roster.link(entries)
    strangers = [entry for entry, rating in entries.items() if rating and entry not in linked]
    matched = set(linked.values())
    unmatched = with_nearest(strangers, [person for person in roster.people if person not in matched])
    cause = f" Some {UNREADABLE_CAUSE}." if any(has_unreadable_letters(each.name) for each in strangers) else ""
    if strangers and not linked:
        example = roster.people[0].name
        raise UserError(f"No name in the ratings ({listing(unmatched, 10)}) is a player's, such as {example}.{cause}")
    respelt = [
        f"{entry.name} = {person.name}"
        for entry, person in linked.items()
        if was_joined([entry.fullest.name, person.fullest.name])
    ]
    notes.names("Listed under another spelling", respelt)
    notes.names("In the ratings, but matched to no player", unmatched, cause)
    return {
        who: ListEntry(entry.name, rating) for entry, who in linked.items() if (rating := entries[entry])
    }, strangers


def _choose(
    person: Person, sides: Sequence[Side], entry: ListEntry | None, scale: Site | None, field: int
) -> RatingChoice:
    """Take the listed rating unless it is implausibly low, which is the only way in which one does harm."""
    own = _from_games(sides, field)
    if not entry or not sides:
        return own
    rating, site = entry.rating, scale or sides[0].game.site
    is_believed, doubt = (
        rating >= _possible(site).start,
        "cannot be a rating on this scale" * (rating not in _possible(site)),
    )
    if own.stated and abs(rating - own.stated) > MAX_GAP:
        max_gap = MAX_GAP * (1 + (site != sides[0].game.site))
        is_believed &= rating >= own.stated - max_gap or (rating >= MIN_LIKELY and _is_provisional(sides))
        doubt = f"is far from the games' {own.stated}"
    elif not own.stated and rating < MIN_LIKELY and field > STRONG_FIELD:
        is_believed, doubt = False, f"is far from the list's median of {field}"
    outcome = "was used, but check it" if is_believed else "was not used"
    question = f"The listed rating, {rating}, {doubt}. It {outcome}." if doubt else _on_floor(rating, site, sides)
    if not is_believed:
        return own._replace(question=f"{question} {own.question}".strip())
    basis = "supplied by the organiser" + f" under the name {entry.name}" * (entry.name != person.name)
    basis += f", in place of the games' {own.stated}" * (own.stated not in (None, rating))
    return RatingChoice([rating] * len(sides), basis, "the organiser's list", rating, question, is_listed=True)


def _from_games(sides: Sequence[Side], field: int) -> RatingChoice:
    """Return each game's own rating, with the player's usual one for any that is missing or must be a slip."""
    usual = median_high(_stated(side for side in sides if _is_possible(side, field)) or [0])

    def believed(side: Side) -> int | None:
        rating = side.player.rating
        is_outlier = side.game.site not in ONLINE and (rating or 0) < usual - MAX_GAP
        return rating if _is_possible(side, field) and not is_outlier else None

    slips = sorted(set(_stated(side for side in sides if not believed(side))))
    why = f"it is far from the other games' {usual}" if usual else "nobody in this field can be rated so"
    question = f"The games' rating of {' and '.join(map(str, slips))} was not used: {why}." if slips else ""
    if not usual:
        basis = "none is known, so a grandmaster's is assumed"
        return RatingChoice(
            [UNRATED_AS] * len(sides), basis, f"none is known, so {UNRATED_AS} is assumed", None, question
        )
    sound = [side for side in sides if believed(side)]
    if _is_provisional(sound):
        highest = max(_stated(sound))
        raised = max(highest + HIGHER_BY, min(_performance(sides), UNRATED_AS))
        basis = f"provisional at {highest}, so the higher of {HIGHER_BY} more and the results' performance"
        return RatingChoice([raised] * len(sides), basis, "provisional in the games, and so raised", highest, question)
    ratings = [believed(side) or median_low(_stated(sound)) for side in sides]
    question = question or _on_floor(usual, sides[0].game.site, sides)
    return RatingChoice(ratings, STATED, "the games", round(mean(ratings)), question)


def _possible(site: Site) -> range:
    return POSSIBLE.get(site, POSSIBLE["chess.com"])


def _is_possible(side: Side, field: int) -> bool:
    rating, site = side.player.rating or 0, side.game.site
    return rating in _possible(site) and (site in ONLINE or rating >= MIN_LIKELY or field <= STRONG_FIELD)


def _on_floor(rating: int, site: Site, sides: Sequence[Side]) -> str:
    if site in ONLINE or rating >= FIDE_FLOOR or max(side.game.date for side in sides) < FIDE_FLOOR_SINCE:
        return ""
    return f"No FIDE rating has been under {FIDE_FLOOR} since March 2024, so {rating} is national or out of date."


def _stated(sides: Iterable[Side]) -> list[int]:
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
