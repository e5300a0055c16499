"""Turns an organiser's games, ratings and earlier games into one case for each player."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, StringConstraints, field_validator

from fairplay.intake.assumptions import assumed_speed, clock_of, scale_of, tally, time_control_of
from fairplay.intake.history import earlier_games, reason_to_leave_out
from fairplay.intake.notes import Notes
from fairplay.intake.rating_choice import STATED, RatingChoice, choose_ratings
from fairplay.intake.ratings import MAX_PLAYERS, MAX_RATING, MIN_RATING
from fairplay.report.schema import Assumptions, EventSummary
from games.errors import UserError
from games.formats.limits import Skipped
from games.formats.timing import ASSUMPTION, stated_timing
from games.game import ONLINE, Game, Side, Site
from games.person import Person
from games.players import Roster, was_joined
from games.scheduling import with_checkpoints
from games.selection import UniqueGames, name_games, notes_on

RatingScale = Literal["lichess", "chess.com", "otb"]
ShortText = Annotated[str, StringConstraints(max_length=200)]
Ratings = dict[ShortText, Annotated[int, Field(ge=MIN_RATING, le=MAX_RATING)] | None]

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
    stated_rating: int | None = None
    rating_question: str = ""
    unrated: bool = False  # so the games carry a guess
    games: list[CaseGame]
    games_left_out: dict[str, int]
    earlier: list[CaseGame]
    no_earlier: str = "no earlier games at this speed were supplied"  # why `earlier` is empty, if it is
    assumptions: Assumptions = Assumptions()
    notes: list[str] = []  # on nobody else


class _Seat(NamedTuple):
    """One player in one game."""

    assumed: int
    known: int | None  # their rating as an opponent, which is never a cautious guess
    scale: Site | None  # the organiser's, if it applies to them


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

    notes = Notes()
    _on_scale(games, options, notes)
    _on_time(games, options, notes)
    notes.add(*roster.notes())
    choices = choose_ratings(sides, roster, options.ratings, options.rating_scale, notes)
    earlier = earlier_games(history, roster, sides, notes)
    notes.several("Notes on games", _game_notes(games, on_time=False))
    notes.several("Games left out", [f"Left out {item}" for item in items if isinstance(item, Skipped)])

    seats = {
        (number, side.colour): _seat(side, rating, choices[person], options)
        for person, own in played.items()
        for (number, side), rating in zip(own.items(), choices[person].ratings, strict=True)
    }

    cases = [
        Case(
            name=person.name,
            rating_basis=choices[person].basis,
            stated_rating=choices[person].stated,
            rating_question=choices[person].question,
            unrated=choices[person].stated is None,
            games=[_as_seen(number, side, seats) for number, side in own.items()],
            games_left_out=left_out_of[person],
            earlier=[CaseGame(number=0, game=game, colour=colour) for game, colour in earlier[person].sides],
            no_earlier=earlier[person].why_none,
            assumptions=_assumptions(
                {(number, seats[number, side.colour].scale) for number, side in own.items()}, games, options
            ),
            notes=[f"Names taken as this player's: {'; '.join(person.spellings)}."] * was_joined(person.spellings)
            + _game_notes({number: side.game for number, side in own.items()}, on_time=False),
        )
        for person, own in with_checkpoints(played.items())
    ]

    digest = hashlib.sha256()
    for number in with_checkpoints(games):
        digest.update(read[number].model_dump_json().encode())
    event, count = Counter(game.event for game in games.values()).most_common(1)[0]
    summary = EventSummary(
        title=options.title or (event if 2 * count > len(games) else "") or source,
        source=source,
        digest=digest.hexdigest(),
        games=len(games),
        games_left_out=left_out,
        notes=notes.short,
        notes_in_full=notes.in_full,
        assumptions=_assumptions({(number, seat.scale) for (number, _), seat in seats.items()}, games, options),
        rating_sources=dict(Counter(choice.source for choice in choices.values() if choice.ratings).most_common()),
    )
    return summary, cases


def _sort_out(
    read: Mapping[int, Game], roster: Roster, options: EventOptions
) -> tuple[dict[int, Game], dict[int, str]]:
    """Return the games to review, with the organiser's options applied, and why each of the others is left out."""
    changes: dict[str, object] = {"site": options.rating_scale} if options.rating_scale and not options.ratings else {}
    if options.time_control:
        timing = stated_timing(options.time_control)
        changes |= {"base": timing.base, "increment": timing.increment, "speed": timing.speed}
    unique, reasons = UniqueGames(), {}
    for number, game in with_checkpoints(read.items()):
        if reason := reason_to_leave_out(game):
            reasons[number] = reason
        elif repeat := unique.add(number, roster.renamed(game)):
            reasons[repeat] = "duplicate"
    return {number: game.model_copy(update=changes) for number, game in sorted(unique.by_number().items())}, reasons


def _seat(side: Side, assumed: int, choice: RatingChoice, options: EventOptions) -> _Seat:
    """With a list of ratings, the organiser's scale is the list's, and other players keep that of their games."""
    on_scale = choice.is_listed or not options.ratings or side.game.site == "unknown"
    return _Seat(
        assumed, assumed if choice.basis == STATED else choice.stated, options.rating_scale if on_scale else None
    )


def _as_seen(number: int, side: Side, seats: Mapping[tuple[int, int], _Seat]) -> CaseGame:
    """Return the game on this player's scale. An opponent whose rating is on another counts as unrated."""
    game, colour = side
    own, other = seats[number, colour], seats.get((number, 1 - colour))
    other = other or _Seat(0, game.players[1 - colour].rating, None)  # an unnamed opponent
    site = own.scale or game.site
    ratings = {colour: own.assumed, 1 - colour: other.known if site == (other.scale or game.site) else None}
    white, black = (player.model_copy(update={"rating": ratings[at]}) for at, player in enumerate(game.players))
    game = game.model_copy(update={"white": white, "black": black, "site": site})
    return CaseGame(number=number, game=game, colour=colour)


def _assumptions(scales: set[tuple[int, Site | None]], games: Mapping[int, Game], options: EventOptions) -> Assumptions:
    """Return what was assumed of these games, each given by its number and the organiser's scale for it."""
    judged = [(games[number], scale or games[number].site, bool(scale)) for number, scale in sorted(scales, key=str)]
    return Assumptions(
        time_control=tally(time_control_of(game, site, bool(options.time_control)) for game, site, _ in judged),
        rating_scale=tally(scale_of(site, is_set) for _, site, is_set in judged),
    )


def _on_scale(games: Mapping[int, Game], options: EventOptions, notes: Notes) -> None:
    if options.rating_scale:
        return
    if unknown := [number for number, game in games.items() if game.site == "unknown"]:
        notes.add(
            f"{name_games(unknown)}: the tags do not show whose ratings they have, so over-the-board (FIDE) ratings"
            f" were assumed. {_SET_SCALE}"
        )
    for site in sorted({game.site for game in games.values()}.intersection(ONLINE if options.ratings else ())):
        notes.add(f"In games played on {site}, the listed ratings were assumed to be that site's. {_SET_SCALE}")


def _on_time(games: Mapping[int, Game], options: EventOptions, notes: Notes) -> None:
    if options.time_control:
        notes.add(f"The time control was set to {options.time_control}: {clock_of(next(iter(games.values())))}.")
        return
    unknown = defaultdict(list)
    for number, game in games.items():
        if not game.speed:
            unknown[assumed_speed(game)].append(number)
    guesses = _game_notes(games, on_time=True)
    guesses += [
        f"{name_games(each)}: the time control is unknown, so {to} was assumed." for to, each in unknown.items()
    ]
    notes.several("Time controls", [f"{first} {_SET_TIME}" for first in guesses[:1]] + guesses[1:])


def _game_notes(games: Mapping[int, Game], on_time: bool) -> list[str]:
    """Return the reader's notes on the time control, or else its others."""
    return notes_on(
        {
            number: Game(notes=tuple(note for note in game.notes if note.startswith(ASSUMPTION) == on_time))
            for number, game in games.items()
            if game.notes
        }
    )
