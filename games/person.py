"""One player with all the ways in which games write them, and how two such players compare."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from games.game import ONLINE, UNKNOWN, Game
from games.lichess.addresses import USER_NAME
from games.names import Name, abbreviates, fullness, is_illegible, parse_name, same_words

MAX_PAIRINGS = 60  # kept for each person, to tell namesakes apart

_NOBODY = frozenset({UNKNOWN, "nn", "n.n.", "n.n", "n n", "unknown", "bye"})
_WITH_FIDE_ID = re.compile(r"(.*) \(FIDE (\d{1,11})\)|(\d{5,11})", re.A)

Round = tuple[str, str, str]  # event, day and round


class Entry(NamedTuple):
    """A player as one game or list writes them."""

    name: str
    id: int | str | None  # a FIDE id, or an account's name in lower case

    @classmethod
    def of(cls, game: Game, colour: int) -> "Entry | None":
        """Return the entry of that player, or None if the game does not say who it was."""
        player = game.players[colour]
        if player.fide_id:
            return cls(player.name, player.fide_id)
        if game.site in ONLINE and USER_NAME.fullmatch(player.name):
            return cls(player.name, player.name.casefold())
        return None if player.name.casefold() in _NOBODY or is_illegible(player.name) else cls(player.name, None)

    @property
    def words(self) -> Name:
        return parse_name(self.name, isinstance(self.id, str))

    @property
    def whole_words(self) -> set[str]:
        """Every spelling of the words that are not initials."""
        return {spelling for word in self.words if not word.is_initial for spelling in word.spellings}

    @property
    def search_keys(self) -> list[int | str]:
        """The FIDE id, the whole name and its words. Two entries of one person share at least one."""
        return [*([self.id] if self.id else ()), self.name.casefold(), *sorted(self.whole_words)]


@dataclass(eq=False)
class Person:
    name: str  # the fullest spelling; with the FIDE id where somebody else shares it
    id: int | str | None = None
    entries: Counter[Entry] = field(default_factory=Counter)  # with the number of games
    pairings: list[tuple[Round | None, Entry]] = field(default_factory=list)  # with the opponent

    @classmethod
    def of(cls, entry: Entry) -> "Person":
        """Return a person who is known by that entry alone."""
        return cls(entry.name, entry.id, Counter([entry]))

    @classmethod
    def named(cls, text: str) -> "Person":
        """Return the person whom a user means by a name, a FIDE id, or both as `with_fide_id` writes them."""
        found = _WITH_FIDE_ID.fullmatch(text)
        entry = Entry(found[1] or text, int(found[2] or found[3])) if found else Entry(text, None)
        return cls(text, entry.id, Counter([entry]))

    @property
    def games(self) -> int:
        return self.entries.total()

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self.entries))

    @property
    def fullest(self) -> Entry:
        """The least abbreviated entry and, among equals, the commonest."""
        if len(self.entries) == 1:
            return next(iter(self.entries))
        return max(self.entries, key=lambda entry: (fullness(entry.words), self.entries[entry]))

    def absorb(self, other: "Person") -> None:
        """Take in the other's id, spellings and games."""
        self.id = self.id or other.id
        self.entries.update(other.entries)
        self.pairings = [*self.pairings, *other.pairings][:MAX_PAIRINGS]

    def has_same_id(self, other: "Person") -> bool:
        return self.id is not None and self.id == other.id

    def has_same_name(self, other: "Person") -> bool:
        """Return whether the names differ at most in letter case, accents, punctuation and word order."""
        one, two = self.fullest, other.fullest
        return one.name.casefold() == two.name.casefold() or same_words(one.words, two.words)

    def answers_to(self, entry: Entry) -> bool:
        """Return whether the entry's name is a spelling or an abbreviation of one of this person's."""
        name, words = entry.name.casefold(), entry.words
        is_known = any(name == own.name.casefold() or abbreviates(words, own.words) for own in self.entries)
        return is_known and not is_illegible(name)

    def may_be(self, other: "Person") -> bool:
        """Return whether the ids are the same or, where they cannot tell, one name may stand for the other."""
        if self.id is not None and type(self.id) is type(other.id):
            return self.id == other.id
        return self.answers_to(other.fullest) or other.answers_to(self.fullest)

    def is_distinct_from(self, other: "Person") -> bool:
        """Return whether the two played each other, or played different opponents in one round."""
        if any(opponent in two.entries for one, two in ((self, other), (other, self)) for _, opponent in one.pairings):
            return True
        mine, theirs = self._opponents_by_round(), other._opponents_by_round()
        if any(len(opponents) > 1 for opponents in (*mine.values(), *theirs.values())):
            return False  # the Round tags mean nothing
        shared = ((*mine[key], *theirs[key]) for key in mine.keys() & theirs.keys())
        return any(one.whole_words.isdisjoint(two.whole_words) for one, two in shared)

    def _opponents_by_round(self) -> dict[Round, set[Entry]]:
        opponents = defaultdict(set)
        for played, opponent in self.pairings:
            if played:
                opponents[played].add(opponent)
        return opponents


def with_fide_id(name: str, fide_id: int | str | None) -> str:
    """Return a name that also carries the id, if there is one."""
    return f"{name} (FIDE {fide_id})" if fide_id else name


def people_as_written(games: Iterable[Game]) -> list[Person]:
    """Return one person for each id, and one for each spelling without an id, in order of appearance."""
    people: dict[int | str | Entry, Person] = {}
    for game in games:
        entries = Entry.of(game, 0), Entry.of(game, 1)
        is_dated = game.round and len(game.date) >= len("2024-01-31")
        played = (game.event, game.date[:10], game.round.split(".")[0]) if is_dated else None
        for entry, opponent in (entries, entries[::-1]):
            if entry:
                if not (person := people.get(key := entry.id or entry)):
                    person = people[key] = Person(entry.name, entry.id)
                person.entries[entry] += 1
                if opponent and len(person.pairings) < MAX_PAIRINGS and not isinstance(entry.id, str):
                    person.pairings.append((played, opponent))
    return list(people.values())
