"""Turns an organiser's games, ratings and earlier games into one case for each player."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, field_validator

from fairplay.intake.rating_choice import UNKNOWN_BASIS, assume_ratings, match_ratings
from fairplay.intake.ratings import MAX_PLAYERS, MAX_RATING, MIN_RATING
from fairplay.report.schema import EventSummary
from fairplay.stats import identity
from fairplay.stats.context import with_rating
from games.errors import UserError
from games.formats.limits import Skipped
from games.formats.timing import ASSUMPTION, stated_timing
from games.game import ONLINE, Game, Side, Speed
from games.person import Person
from games.players import Roster, listing, was_joined
from games.selection import Repeats, UniqueGames, name_games, notes_on

RatingScale = Literal["lichess", "chess.com", "otb"]
ShortText = Annotated[str, StringConstraints(max_length=200)]
Ratings = dict[ShortText, Annotated[int, Field(ge=MIN_RATING, le=MAX_RATING)] | None]

MAX_NOTES = 20  # of each kind
_SET_SCALE = "Set the rating scale (--rating-scale: lichess, chess.com or otb) if that is wrong."
_SET_TIME = "Set the time control (--time-control) if that is wrong."


class EventOptions(BaseModel, extra="forbid"):
    title: ShortText = ""
    ratings: Ratings = Field(
        {},
        max_length=MAX_PLAYERS,
        description="By name, FIDE id, or `Name (FIDE id)`; null is unrated. They replace the ratings in the games.",
    )
    rating_scale: RatingScale | None = Field(None, description="Whose ratings they are, if not what the games show.")
    time_control: str = Field(
        "", max_length=100, description="Such as `90+30`, `3 min + 2 sec` or `rapid`. It replaces that of the games."
    )

    @field_validator("time_control")
    @classmethod
    def _check_time_control(cls, text: str) -> str:
        if text := text.strip():
            stated_timing(text)
        return text


class CaseGame(BaseModel):
    number: int
    game: Game
    colour: int

    @property
    def side(self) -> Side:
        return Side(self.game, self.colour)


class Case(BaseModel):
    """All that is needed to judge one player. The games carry the rating to assume."""

    format: Literal[1] = 1
    name: str
    rating_basis: str
    unrated: bool = False  # so the games carry a guess
    games: list[CaseGame]
    games_left_out: dict[str, int]
    earlier: list[CaseGame]
    no_earlier: str = "no earlier games at this speed were supplied"  # why `earlier` is empty, if it is


def prepare(
    source: str, items: Iterable[Game | Skipped], history: Iterable[Game | Skipped], options: EventOptions
) -> tuple[EventSummary, list[Case]]:
    """Return the event's summary, whose notes say all that was assumed, joined or not matched, and the cases.

    Raises UserError if no game can be reviewed, or if the ratings are of none of the players.
    """
    items = list(items)
    read = {number: item for number, item in enumerate(items, 1) if isinstance(item, Game)}
    roster = Roster.of(read.values())
    games, reasons = _sort_out(read, roster, options)
    left_out = Counter("unreadable, or not standard chess" for item in items if isinstance(item, Skipped))
    left_out.update(reasons.values())

    played: dict[Person, dict[int, Side]] = {}
    left_out_of: dict[Person, Counter[str]] = defaultdict(Counter)
    for number, game in read.items():
        for colour in (0, 1):
            if (person := roster.person_in(game, colour)) and game.players[colour].ai_level is None:
                own = played.setdefault(person, {})
                if number in games:
                    own[number] = Side(games[number], colour)
                else:
                    left_out_of[person][reasons[number]] += 1
    sides = {person: list(own.values()) for person, own in played.items()}
    if not any(sides.values()):
        why = ", ".join(f"{count} {reason}" for reason, count in left_out.items()) or "none names its players"
        first = next((f" Left out {item}." for item in items if isinstance(item, Skipped)), "")
        cause = " ".join([first, *roster.notes()]).rstrip()
        raise UserError(f"There is no game to review: {why if items else 'the event has none yet'}.{cause}")

    other_scale = any(read[number].site != game.site for number, game in games.items())
    supplied, on_ratings = match_ratings(options.ratings, roster, sides, other_scale)
    earlier, on_history = _earlier_games(history, roster, sides)
    cases = []
    for person, own in played.items():
        ratings, basis = assume_ratings(sides[person], supplied.get(person))
        rated = [
            CaseGame(number=number, game=with_rating(side, rating).game, colour=side.colour)
            for (number, side), rating in zip(own.items(), ratings, strict=True)
        ]
        cases.append(
            Case(
                name=person.name,
                rating_basis=basis,
                unrated=basis == UNKNOWN_BASIS,
                games=rated,
                games_left_out=left_out_of[person],
                earlier=[CaseGame(number=0, game=game, colour=colour) for game, colour in earlier.get(person, ())],
            )
        )

    digest = hashlib.sha256()
    for number in games:
        digest.update(read[number].model_dump_json().encode())
    events = {game.event for game in games.values()}
    summary = EventSummary(
        title=options.title or (events.pop() if len(events) == 1 else "") or source,
        source=source,
        digest=digest.hexdigest(),
        games=len(games),
        games_left_out=left_out,
        notes=[
            *_on_scale(games, options, bool(supplied)),
            *_on_time(games, options),
            *roster.notes(),
            *_at_most(on_ratings),
            *on_history,
            *_at_most(notes_on({number: _with_notes(game, on_time=False) for number, game in games.items()})),
            *_at_most([f"Left out {item}" for item in items if isinstance(item, Skipped)]),
        ],
    )
    return summary, cases


def _sort_out(
    read: Mapping[int, Game], roster: Roster, options: EventOptions
) -> tuple[dict[int, Game], dict[int, str]]:
    """Return the games to review, with the organiser's options applied, and why each of the others is left out."""
    changes: dict[str, object] = {"site": options.rating_scale} if options.rating_scale else {}
    if options.time_control:
        timing = stated_timing(options.time_control)
        changes |= {"base": timing.base, "increment": timing.increment, "speed": timing.speed}
    unique, reasons = UniqueGames(), {}
    for number, game in read.items():
        if reason := _reason_to_leave_out(game):
            reasons[number] = reason
        elif repeat := unique.add(number, roster.renamed(game)):
            reasons[repeat] = "duplicate"
    return {number: game.model_copy(update=changes) for number, game in sorted(unique.by_number().items())}, reasons


def _reason_to_leave_out(game: Game) -> str | None:
    if not game.finished or game.result == "*":
        return "unfinished"
    if game.speed == "correspondence":
        return "correspondence"  # books and days of analysis are allowed there, and no calibration covers it
    return "without moves" if len(game.moves) < 2 else None


def _earlier_games(
    history: Iterable[Game | Skipped], roster: Roster, sides: Mapping[Person, Sequence[Side]]
) -> tuple[dict[Person, list[Side]], list[str]]:
    """Return each player's latest games from outside the event, at their main speed in it, and notes on them."""
    speeds = {person: _main_speed(own) for person, own in sides.items() if own}
    repeats = {(person, colour): Repeats() for person in speeds for colour in (0, 1)}
    kept: dict[tuple[Person, str, int | None], list[Side]] = defaultdict(list)  # by candidate and spelling
    unreadable = 0

    def is_new(person: Person, number: int, side: Side) -> bool:
        # The opponent's name may be spelt otherwise here, so only the moves count.
        return repeats[person, side.colour].first_copy(number, Game(date=side.game.date), side.game.moves) == number

    def keeping_candidates() -> Iterator[Game]:
        nonlocal unreadable
        for number, game in enumerate(history, 1):
            if isinstance(game, Skipped):
                unreadable += 1
                continue
            yield game
            if _reason_to_leave_out(game) or len(game.moves) < identity.MIN_PLIES:
                continue
            for side in (Side(game, 0), Side(game, 1)):
                for person in filter(speeds.__contains__, roster.candidates_in(*side)):
                    if (game.speed == speeds[person] or None in (game.speed, speeds[person])) and is_new(
                        person, number, side
                    ):
                        key = person, side.player.name, side.player.fide_id
                        kept[key] = _latest([*kept[key], side])

    for person, own in sides.items():
        for side in own:
            is_new(person, 0, side)
    # Only all of the history's names show whether an abbreviation has a single candidate.
    others = Roster.of(keeping_candidates())
    linked = roster.link(others.people)
    earlier: dict[Person, list[Side]] = defaultdict(list)
    for (person, *_), found in kept.items():
        theirs = [side for side in found if (other := others.person_in(*side)) and linked.get(other) is person]
        earlier[person] = _latest([*earlier[person], *theirs])
    notes = [f"{unreadable} of the earlier games could not be read."] if unreadable else []
    respelt = [
        f"{' = '.join(other.spellings)} = {person.name}"
        for other, person in linked.items()
        if earlier.get(person) and was_joined([*other.spellings, person.fullest.name])
    ]
    return earlier, notes + ([f"In the earlier games under another spelling: {listing(respelt)}."] if respelt else [])


def _main_speed(sides: Iterable[Side]) -> Speed | None:
    return Counter(side.game.speed for side in sides).most_common(1)[0][0]


def _latest(sides: Iterable[Side]) -> list[Side]:
    return sorted(sides, key=lambda side: side.game.date, reverse=True)[: identity.MAX_EARLIER]


def _on_scale(games: Mapping[int, Game], options: EventOptions, has_list: bool) -> Iterator[str]:
    if unknown := [number for number, game in games.items() if game.site == "unknown"]:
        yield (
            f"{name_games(unknown)}: the tags do not show whose ratings they have, so over-the-board (FIDE) ratings"
            f" were assumed. {_SET_SCALE}"
        )
    if has_list and not options.rating_scale:
        for site in sorted({game.site for game in games.values()}.intersection(ONLINE)):
            yield f"In games played on {site}, the listed ratings were assumed to be that site's. {_SET_SCALE}"


def _on_time(games: Mapping[int, Game], options: EventOptions) -> Iterator[str]:
    if options.time_control:
        game = next(iter(games.values()))
        clock = f", {game.base / 60:g} min + {game.increment:g} s a move" if game.base is not None else ""
        yield f"The time control was set to {options.time_control}: {game.speed}{clock}."
        return
    notes = _at_most(notes_on({number: _with_notes(game, on_time=True) for number, game in games.items()}))
    for is_online, speed in ((False, "classical"), (True, "rapid")):  # as `context_of` reads them
        if unknown := [
            number for number, game in games.items() if not game.speed and (game.site in ONLINE) == is_online
        ]:
            notes.append(f"{name_games(unknown)}: the time control is unknown, so {speed} was assumed.")
    yield from notes[:-1]
    yield from (f"{last} {_SET_TIME}" for last in notes[-1:])


def _with_notes(game: Game, on_time: bool) -> Game:
    """Return the game with only its notes on the time control, or only the others."""
    notes = tuple(note for note in game.notes if note.startswith(ASSUMPTION) == on_time)
    return game if notes == game.notes else game.model_copy(update={"notes": notes})


def _at_most(notes: list[str]) -> list[str]:
    return [*notes[:MAX_NOTES], f"…and {len(notes) - MAX_NOTES} more."] if len(notes) > MAX_NOTES else notes
