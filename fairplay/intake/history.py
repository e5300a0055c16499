"""Finds each player's earlier games for the same-player test, and accounts for those that cannot be used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fairplay.intake.notes import Notes, with_nearest
from fairplay.report.wording import counted
from fairplay.stats import identity
from games.formats.limits import Skipped
from games.game import Game, Side
from games.person import Person
from games.players import Roster, was_joined
from games.selection import Repeats


class Earlier(NamedTuple):
    sides: list[Side]
    why_none: str


def reason_to_leave_out(game: Game) -> str | None:
    if not game.finished or game.result == "*":
        return "unfinished"
    if game.speed == "correspondence":
        return "correspondence"  # books and days of analysis are allowed there, and no calibration covers it
    return "without moves" if len(game.moves) < 2 else None


def earlier_games(
    history: Iterable[Game | Skipped], roster: Roster, sides: Mapping[Person, Sequence[Side]], notes: Notes
) -> dict[Person, Earlier]:
    """Return each player's latest games from outside the event, at their main speed in it."""
    speeds = {
        person: Counter(side.game.speed for side in own).most_common(1)[0][0] for person, own in sides.items() if own
    }
    repeats = {(person, colour): Repeats() for person in speeds for colour in (0, 1)}
    kept: dict[tuple[Person, str, int | None], list[Side]] = defaultdict(list)  # by candidate and spelling
    unused: dict[Person, Counter[str]] = defaultdict(Counter)
    supplied = unreadable = 0

    def is_new(person: Person, number: int, side: Side) -> bool:
        # The opponent's name may be spelt otherwise here, so only the moves count.
        return repeats[person, side.colour].first_copy(number, Game(date=side.game.date), side.game.moves) == number

    def objection(person: Person, side: Side) -> str | None:
        if reason := reason_to_leave_out(side.game):
            return reason
        if len(side.game.moves) < identity.MIN_PLIES:
            return f"under {identity.MIN_PLIES // 2} moves"
        if side.game.speed != speeds[person] and None not in (side.game.speed, speeds[person]):
            return f"{side.game.speed}, not {speeds[person]}"
        return None if is_new(person, supplied, side) else "in the event, or repeated"

    def keeping_candidates() -> Iterator[Game]:
        nonlocal supplied, unreadable
        for game in history:
            supplied += 1
            if isinstance(game, Skipped):
                unreadable += 1
                continue
            yield game
            for side in (Side(game, 0), Side(game, 1)):
                for person in filter(speeds.__contains__, roster.candidates_in(*side)):
                    if reason := objection(person, side):
                        unused[person][reason] += 1
                    else:
                        key = person, side.player.name, side.player.fide_id
                        kept[key] = _latest([*kept[key], side])

    for person, own in sides.items():
        for side in own:
            is_new(person, 0, side)
    # Only all of the history's names show whether an abbreviation has a single candidate.
    others = Roster.of(keeping_candidates())
    if not supplied:
        return {person: Earlier([], "no earlier games were supplied") for person in sides}
    linked = roster.link(others.people)
    found: dict[Person, list[Side]] = defaultdict(list)
    for (person, *_), candidates in kept.items():
        theirs = [side for side in candidates if (other := others.person_in(*side)) and linked.get(other) is person]
        found[person] = _latest([*found[person], *theirs])
        if len(theirs) < len(candidates):
            unused[person]["under a name that may be somebody else's"] += len(candidates) - len(theirs)

    without = [person for person in speeds if not found[person]]
    notes.add(
        f"Earlier games: {supplied:,} supplied{f', of which {unreadable:,} could not be read' * bool(unreadable)}."
        f" Players who have some that can be used: {len(speeds) - len(without)} of {len(speeds)}."
    )
    respelt = [
        f"{' = '.join(other.spellings)} = {person.name}"
        for other, person in linked.items()
        if found[person] and was_joined([*other.spellings, person.fullest.name])
    ]
    notes.names("In the earlier games under another spelling", respelt)
    notes.names(
        "No earlier game can be used", [f"{each.name} ({counted(unused[each])})" for each in without if unused[each]]
    )
    strangers = [other for other in others.by_games() if other not in linked and other.games >= identity.MIN_EARLIER]
    notes.names("In the earlier games, but matched to no player", with_nearest(strangers, without))
    return {
        person: Earlier(
            found[person],
            f"none of their earlier games can be used ({counted(unused[person])})"
            if unused[person]
            else "none of the earlier games that were supplied is under this name",
        )
        for person in sides
    }


def _latest(sides: Iterable[Side]) -> list[Side]:
    return sorted(sides, key=lambda side: side.game.date, reverse=True)[: identity.MAX_EARLIER]
