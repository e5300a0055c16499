"""From an organiser's games, ratings and histories to one case for each player."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean, median_low
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from fairplay.report.schema import HIGHER_BY, EventSummary
from fairplay.stats import identity
from fairplay.stats.context import with_rating
from games.formats.limits import Skipped
from games.game import UNKNOWN, Game, Side
from games.players import fold_name

RatingScale = Literal["lichess", "chess.com", "otb"]
Name = Annotated[str, StringConstraints(max_length=200)]
Ratings = dict[Name, Annotated[int, Field(ge=100, le=4000)]]

UNRATED_AS = 2600  # so that nobody is sent to review only for being strong and unknown
UNSETTLED = 150  # an established rating does not move this far in a day
MAX_NOTES = 20
STATED = "as in the games"


class EventOptions(BaseModel, extra="forbid"):
    title: Name = ""
    ratings: Ratings = Field({}, max_length=10_000, description="By name. They replace the ratings in the games.")
    rating_scale: RatingScale | None = Field(None, description="Whose ratings they are, if not the games' site's.")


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
    games: list[CaseGame]
    games_left_out: dict[str, int]
    earlier: list[CaseGame]


def prepare(
    source: str, items: Iterable[Game | Skipped], history: Iterable[Game | Skipped], options: EventOptions
) -> tuple[EventSummary, list[Case]]:
    left_out: Counter[str] = Counter()
    left_out_of: dict[str, Counter[str]] = defaultdict(Counter)
    played: dict[str, list[CaseGame]] = defaultdict(list)
    names: dict[str, str] = {}
    events: Counter[str] = Counter()
    notes, seen, digest, number = [], set(), hashlib.sha256(), 0
    for number, game in enumerate(items, 1):
        if isinstance(game, Skipped):
            left_out["unreadable, or not standard chess"] += 1
            notes.append(f"Left out {game}")
            continue
        reason = "duplicate" if _fingerprint(game) in seen else _why_not(game)
        if reason:
            left_out[reason] += 1
        else:
            seen.add(_fingerprint(game))
            events[game.event] += 1
            digest.update(game.model_dump_json().encode())
            if options.rating_scale:
                game = game.model_copy(update={"site": options.rating_scale})
        for colour, name in _people(game):
            names.setdefault(name, game.players[colour].name)
            if reason:
                left_out_of[name][reason] += 1
            else:
                played[name].append(CaseGame(number=number, game=game, colour=colour))
    if not played:
        why = ", ".join(f"{count} {reason}" for reason, count in left_out.items()) or "none names its players"
        raise ValueError(f"There is no game to review: {why if number else 'the event has none yet'}.")
    notes[MAX_NOTES:] = [f"…and {len(notes) - MAX_NOTES} more."] if len(notes) > MAX_NOTES else []

    supplied = {fold_name(name): rating for name, rating in options.ratings.items()}
    if strangers := [name for name in options.ratings if fold_name(name) not in names]:
        listed = "; ".join(strangers[:10]) + (f"; and {len(strangers) - 10} more" if len(strangers) > 10 else "")
        if len(strangers) == len(options.ratings):
            raise ValueError(f"No name in the ratings ({listed}) is a player's, such as {next(iter(names.values()))}.")
        notes.append(f"Ratings were given for names that are not in the event: {listed}.")

    earlier = _earlier_games(history, played, seen, notes)
    cases = []
    for name, spelling in names.items():
        games, basis = _rated(played.get(name, []), supplied.get(name))
        cases.append(
            Case(
                name=spelling, rating_basis=basis, games=games, games_left_out=left_out_of[name], earlier=earlier[name]
            )
        )
    summary = EventSummary(
        title=options.title or (next(iter(events)) if len(events) == 1 else "") or source,
        source=source,
        digest=digest.hexdigest(),
        games=number - left_out.total(),
        games_left_out=left_out,
        notes=notes,
    )
    return summary, cases


def _why_not(game: Game) -> str | None:
    if not game.finished or game.result == "*":
        return "unfinished"
    if game.speed == "correspondence":
        return "correspondence"  # books and days of analysis are allowed there, and no calibration covers it
    return "without moves" if len(game.moves) < 2 else None


def _people(game: Game) -> list[tuple[int, str]]:
    seats = enumerate(game.players)
    return [(colour, fold_name(each.name)) for colour, each in seats if each.name != UNKNOWN and each.ai_level is None]


def _fingerprint(game: Game) -> int:
    return hash((fold_name(game.white.name), fold_name(game.black.name), game.moves))


def _earlier_games(
    history: Iterable[Game | Skipped], played: dict[str, list[CaseGame]], seen: set[int], notes: list[str]
) -> dict[str, list[CaseGame]]:
    """Each player's latest games from outside the event, at the speed that they mostly played in it."""
    speeds = {name: Counter(each.game.speed for each in games).most_common(1)[0][0] for name, games in played.items()}
    earlier: dict[str, list[CaseGame]] = defaultdict(list)
    unreadable = 0
    for game in history:
        if isinstance(game, Skipped):
            unreadable += 1
        elif not _why_not(game) and len(game.moves) >= identity.MIN_PLIES and _fingerprint(game) not in seen:
            seen.add(_fingerprint(game))
            for colour, name in _people(game):
                if name in speeds and (game.speed == speeds[name] or None in (game.speed, speeds[name])):
                    kept = earlier[name]
                    kept.append(CaseGame(number=0, game=game, colour=colour))
                    kept.sort(key=lambda each: each.game.date, reverse=True)
                    del kept[identity.MAX_EARLIER :]
    if unreadable:
        notes.append(f"{unreadable} of the earlier games could not be read.")
    return earlier


def _rated(games: Sequence[CaseGame], supplied: int | None) -> tuple[list[CaseGame], str]:
    """The games at the rating to judge by. Where that is in doubt, the doubt goes to the player."""
    stated = [each.side.player.rating for each in games]
    known = [rating for rating in stated if rating]
    if supplied:
        ratings, basis = [supplied] * len(games), "supplied by the organiser"
    elif not known:
        ratings, basis = [UNRATED_AS] * len(games), "none is known, so a grandmaster's is assumed"
    elif _provisional(games):
        raised_to = max(max(known) + HIGHER_BY, min(_performance(games), UNRATED_AS))
        ratings = [raised_to] * len(games)
        basis = f"provisional at {max(known)}, so the higher of {HIGHER_BY} more and the results' performance"
    else:
        ratings, basis = [rating or median_low(known) for rating in stated], STATED
    pairs = zip(games, ratings, strict=True)
    return [each.model_copy(update={"game": with_rating(each.side, rating).game}) for each, rating in pairs], basis


def _provisional(games: Sequence[CaseGame]) -> bool:
    """Lichess's PGN does not mark it, but a rating that leaps within a day gives it away."""
    by_day = defaultdict(list)
    for each in games:
        if len(each.game.date) >= len("2024-01-31") and each.side.player.rating:
            by_day[each.game.date[:10], each.game.speed].append(each.side.player.rating)
    leaps = any(max(ratings) - min(ratings) > UNSETTLED for ratings in by_day.values())
    return leaps or any(each.side.player.provisional for each in games)


def _performance(games: Sequence[CaseGame]) -> int:
    points = {"1-0": 400, "0-1": -400}
    shown = [
        opponent + points.get(each.game.result, 0) * (-1 if each.colour else 1)
        for each in games
        if (opponent := each.game.players[1 - each.colour].rating)
    ]
    return round(mean(shown)) if shown else 0
