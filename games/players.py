"""Decides who is who: among a file's games, in a list of ratings, in earlier games, and for a name that a user types.

An account or a FIDE id comes first: one id is one person, and two ids are two people. Without ids, two spellings are
one person only where that leaves a single candidate.
"""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from games.errors import UserError
from games.game import ONLINE, UNKNOWN, Game, Side
from games.lichess.addresses import USER_NAME
from games.names import (
    Name,
    abbreviates,
    fits_unreadable,
    fullness,
    has_unreadable_letters,
    has_words,
    is_illegible,
    parse_name,
    same_words,
)

MAX_LISTED = 12
MAX_NAMESAKES = 300  # a word that more people share finds nobody, which keeps the work linear
MAX_PAIRINGS = 40  # kept for each spelling, to tell namesakes apart
UNREADABLE_CAUSE = "letters were lost when the file was saved or converted; export it again as UTF-8"

_NOBODY = frozenset({UNKNOWN, "nn", "n.n.", "n.n", "n n", "unknown", "bye"})
_WITH_FIDE_ID = re.compile(r"(?:(.*) \(FIDE (\d{1,11})\)|(\d{5,11}))", re.A)


class UnknownPlayer(UserError):
    """No single player has the name that was asked for. The message lists the names that are there."""


class _Entry(NamedTuple):
    """A player as one game writes them."""

    name: str
    id: int | str | None  # a FIDE id, or an account's name in lower case


class _Pairing(NamedTuple):
    round: tuple[str, str, str] | None  # with its event and date
    opponent: _Entry | None


@dataclass(eq=False)
class Person:
    """One player, with every way in which their name was written."""

    name: str  # the fullest spelling; with the FIDE id where somebody else shares it
    id: int | str | None = None
    entries: Counter[_Entry] = field(default_factory=Counter)  # with the number of games
    pairings: list[_Pairing] = field(default_factory=list)

    @classmethod
    def named(cls, text: str) -> "Person":
        """Return the person whom a user means by a name, a FIDE id, or both as `with_fide_id` writes them."""
        found = _WITH_FIDE_ID.fullmatch(text)
        entry = _Entry(found[1] or text, int(found[2] or found[3])) if found else _Entry(text, None)
        return cls(text, entry.id, Counter([entry]))

    @property
    def games(self) -> int:
        return self.entries.total()

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self.entries))

    @property
    def fullest(self) -> _Entry:
        if len(self.entries) == 1:
            return next(iter(self.entries))
        return max(self.entries, key=lambda entry: (fullness(_words(entry)), self.entries[entry]))


class Roster:
    """A set of distinct people, in which they can be looked up."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people: list[Person] = []
        self._by_entry: dict[_Entry, Person] = {}
        self._by_key: dict[int | str, list[Person]] = defaultdict(list)  # by FIDE id, whole name and word
        for person in people:
            self.people.append(person)
            self._index(person, person.entries)

    @classmethod
    def of(cls, games: Iterable[Game]) -> "Roster":
        """Return the people who play in these games, in order of appearance. The games are not kept."""
        written = _as_written(games)
        with_ids = cls(person for person in written if isinstance(person.id, int))
        roster = cls()
        for person in sorted(written, key=_precedence, reverse=True):
            found = roster._fuller_forms(person)
            # Of two ids with the same abbreviated name, neither may claim the full one.
            is_contested = len(found) == 1 and person.id and len(with_ids._similar(found[0])) > 1
            if len(found) == 1 and not is_contested and not _met(person, found[0]):
                found[0].id = found[0].id or person.id
                found[0].entries.update(person.entries)
                found[0].pairings += person.pairings[: max(4 * MAX_PAIRINGS - len(found[0].pairings), 0)]
                roster._index(found[0], person.entries)
            else:
                roster._index(person, person.entries)
        roster.people = list(dict.fromkeys(roster._by_entry[next(iter(person.entries))] for person in written))
        shared = Counter(person.fullest.name.casefold() for person in roster.people)
        for person in roster.people:
            name = person.fullest.name
            needs_id = isinstance(person.id, int) and (shared[name.casefold()] > 1 or is_illegible(name))
            person.name = with_fide_id(name, person.id) if needs_id else name
        return roster

    def person_in(self, game: Game, colour: int) -> Person | None:
        """Return who had that colour in one of the roster's own games, or None for an unnamed player."""
        entry = _entry(game, colour)
        return self._by_entry.get(entry) if entry else None

    def colour_of(self, person: Person, game: Game) -> int | None:
        """Return the colour that the person had in one of the roster's own games, or None if they did not play."""
        return next((colour for colour in (0, 1) if self.person_in(game, colour) is person), None)

    def renamed(self, game: Game) -> Game:
        """Return one of the roster's own games with each player under their one name."""
        changed = {}
        for colour, seat in enumerate(("white", "black")):
            person, player = self.person_in(game, colour), game.players[colour]
            if (name := person.name if person else UNKNOWN) != player.name:
                changed[seat] = player.model_copy(update={"name": name})
        return game.model_copy(update=changed) if changed else game

    def candidates_in(self, game: Game, colour: int) -> list[Person]:
        """Return everybody who may be that player of a game from elsewhere."""
        entry = _entry(game, colour)
        return self._similar(Person(entry.name, entry.id, Counter([entry]))) if entry else []

    def link(self, others: Iterable[Person]) -> dict[Person, Person]:
        """Return, for each of the others who is certainly one of these people, which one. Nobody is linked twice."""
        pairs = [(other, person) for other in others for person in self._similar(other)]
        linked: dict[Person, Person] = {}
        for test in (_same_id, _same_name, lambda *_: True):
            found = [pair for pair in pairs if test(*pair)]
            counts = Counter(person for pair in found for person in pair)
            linked |= {other: person for other, person in found if counts[other] == counts[person] == 1}
            pairs = [(other, person) for other, person in pairs if other not in counts and person not in counts]
        return linked

    def find(self, name: str) -> Person | None:
        """Return the one person whom a name or a FIDE id means, or None."""
        wanted = Person.named(name.strip())
        exact = [person for person in self._by_key.get(wanted.name.casefold(), ()) if person.name == wanted.name]
        return exact[0] if len(exact) == 1 else self.link([wanted]).get(wanted)

    def pick(self, name: str | None) -> Person:
        """Return the person whom a user means, who may give a surname alone; without a name, whoever is in most games.

        Raises UnknownPlayer if there is no such person, or more than one.
        """
        ranked = self.by_games()
        if not ranked:
            raise UnknownPlayer(f"no game names its players, or their names' {UNREADABLE_CAUSE}")
        if name is None:
            return ranked[0]
        if person := self.find(name):
            return person
        words = parse_name(name)
        partial = [person for person in ranked if any(has_words(_words(entry), words) for entry in person.entries)]
        partial = partial or [person for person in ranked if fits_unreadable(person.fullest.name, name)]
        if len(partial) == 1:
            return partial[0]
        likely = [*self._similar(Person.named(name)), *partial]
        listed = list(dict.fromkeys([*likely, *nearest(name, ranked, 3), *ranked[:MAX_LISTED]]))[:MAX_LISTED]
        there = "; ".join(f"{person.name} ({person.games})" for person in listed)
        more = f"; and {len(ranked) - len(listed)} more" if len(ranked) > len(listed) else ""
        lost = any(has_unreadable_letters(person.name) for person in listed)
        raise UnknownPlayer(
            f"{'more than one player may be' if len(set(likely)) > 1 else 'no player is named'} {name!r}."
            f" The players, with their games: {there}{more}{f'. Some {UNREADABLE_CAUSE}' if lost else ''}"
        )

    def by_games(self) -> list[Person]:
        """Return the people, from the one who is in most games."""
        return sorted(self.people, key=lambda person: person.games, reverse=True)

    def _index(self, person: Person, entries: Iterable[_Entry]) -> None:
        for entry in entries:
            self._by_entry[entry] = person
            for key in _keys(entry):
                if (bucket := self._by_key[key])[-1:] != [person]:
                    bucket.append(person)

    def _sharing(self, keys: Iterable[int | str]) -> list[Person]:
        buckets = (self._by_key.get(key, ()) for key in keys)
        return list(dict.fromkeys(person for bucket in buckets if len(bucket) <= MAX_NAMESAKES for person in bucket))

    def _fuller_forms(self, person: Person) -> list[Person]:
        """Return the people of whose names this person's is a spelling or an abbreviation."""
        entry = person.fullest
        words = [word.spellings for word in _words(entry) if not word.is_initial]
        rarest = min(words, key=lambda keys: sum(len(self._by_key.get(key, ())) for key in keys), default=())
        others = [each for each in self._sharing([entry.name.casefold(), *rarest]) if not (each.id and person.id)]
        found = [each for each in others if _abbreviates(entry, each)]
        return [each for each in found if _same_name(person, each)] or found

    def _similar(self, other: Person) -> list[Person]:
        """Return the people with the same id, or with no other id and a name that may be the same."""
        return [
            person
            for person in self._sharing(key for entry in other.entries for key in _keys(entry))
            if _same_id(person, other)
            or (
                not _ids_differ(person, other)
                and (_abbreviates(other.fullest, person) or _abbreviates(person.fullest, other))
            )
        ]


def with_fide_id(name: str, fide_id: int | str | None) -> str:
    """Return a name that also carries the id, if there is one."""
    return f"{name} (FIDE {fide_id})" if fide_id else name


def nearest(name: str, people: Iterable[Person], count: int = 1) -> list[Person]:
    """Return the people whose names are spelt most like this one, if any are close."""
    by_name = {_sorted_words(person.fullest.name): person for person in people}
    wanted = _sorted_words(Person.named(name).fullest.name)
    return [by_name[each] for each in difflib.get_close_matches(wanted, by_name, count, cutoff=0.7)]


def pick_player(games: Iterable[Game], name: str | None) -> str:
    """Return the name of the player that `Roster.pick` finds in these games."""
    return Roster.of(games).pick(name).name


def sides_of(games: Iterable[Game], name: str) -> list[Side]:
    """Return that player's half of each game in which they made a move."""
    roster = Roster.of(games := list(games))
    person = roster.find(name)
    colours = ((game, roster.colour_of(person, game)) for game in games) if person else ()
    return [Side(game, colour) for game, colour in colours if colour is not None and len(game.moves) > colour]


def _entry(game: Game, colour: int) -> _Entry | None:
    player = game.players[colour]
    if player.fide_id:
        return _Entry(player.name, player.fide_id)
    if game.site in ONLINE and USER_NAME.fullmatch(player.name):
        return _Entry(player.name, player.name.casefold())
    return None if player.name.casefold() in _NOBODY or is_illegible(player.name) else _Entry(player.name, None)


def _as_written(games: Iterable[Game]) -> list[Person]:
    """Return one person for each id, and one for each spelling without an id."""
    people: dict[int | str | _Entry, Person] = {}
    for game in games:
        entries = _entry(game, 0), _entry(game, 1)
        for entry, opponent in (entries, entries[::-1]):
            if entry:
                if not (person := people.get(key := entry.id or entry)):
                    person = people[key] = Person(entry.name, entry.id)
                person.entries[entry] += 1
                if len(person.pairings) < MAX_PAIRINGS and not isinstance(entry.id, str):
                    is_dated = game.round and len(game.date) >= len("2024-01-31")
                    person.pairings.append(
                        _Pairing((game.event, game.date[:10], game.round.split(".")[0]) if is_dated else None, opponent)
                    )
    return list(people.values())


def _precedence(person: Person) -> tuple[int, ...]:
    """Return a key that sorts a person above everybody whose name may abbreviate theirs."""
    whole_words, words, spellings = fullness(_words(person.fullest))
    return whole_words, words, person.id is not None, spellings


def _met(one: Person, other: Person) -> bool:
    """Return whether they played each other, or different opponents in one round, and so are two people."""
    if any(
        pairing.opponent in second.entries
        for first, second in ((one, other), (other, one))
        for pairing in first.pairings
    ):
        return True
    rounds = [_opponents_by_round(person) for person in (one, other)]
    if any(len(opponents) > 1 for each in rounds for opponents in each.values()):
        return False  # the Round tags mean nothing
    return any(
        _spellings(*rounds[0][key]).isdisjoint(_spellings(*rounds[1][key]))
        for key in rounds[0].keys() & rounds[1].keys()
    )


def _opponents_by_round(person: Person) -> dict[tuple[str, str, str], set[_Entry]]:
    opponents = defaultdict(set)
    for pairing in person.pairings:
        if pairing.round and pairing.opponent:
            opponents[pairing.round].add(pairing.opponent)
    return opponents


def _words(entry: _Entry) -> Name:
    return parse_name(entry.name, isinstance(entry.id, str))


def _spellings(entry: _Entry) -> set[str]:
    return {spelling for word in _words(entry) if not word.is_initial for spelling in word.spellings}


def _keys(entry: _Entry) -> Iterator[int | str]:
    if isinstance(entry.id, int):
        yield entry.id
    yield entry.name.casefold()
    yield from sorted(_spellings(entry))


def _sorted_words(name: str) -> str:
    return " ".join(sorted(min(word.spellings) for word in parse_name(name)))


def _abbreviates(entry: _Entry, person: Person) -> bool:
    if is_illegible(entry.name):
        return False
    name, words = entry.name.casefold(), _words(entry)
    return any(name == each.name.casefold() or abbreviates(words, _words(each)) for each in person.entries)


def _same_id(one: Person, other: Person) -> bool:
    return one.id is not None and one.id == other.id


def _ids_differ(one: Person, other: Person) -> bool:
    return one.id is not None and type(one.id) is type(other.id) and one.id != other.id


def _same_name(one: Person, other: Person) -> bool:
    first, second = one.fullest, other.fullest
    return first.name.casefold() == second.name.casefold() or same_words(_words(first), _words(second))
