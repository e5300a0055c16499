"""Decides who is who: among a file's games, in a list of ratings, in earlier games, and for a name that a user types.

An account or a FIDE id comes first: one id is one person, and two ids are two people. Without ids, two spellings are
one person only where that leaves a single candidate.
"""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from games.errors import UserError
from games.game import UNKNOWN, Game, Side
from games.names import fits_unreadable, fullness, has_unreadable_letters, has_words, is_illegible, parse_name
from games.person import Entry, Person, people_as_written, with_fide_id

MAX_LISTED = 12
MAX_NAMED, MAX_JOINS_LISTED = 30, 500  # in a note
MAX_NAMESAKES = 300  # a word that more people share finds nobody, which keeps the work linear
UNREADABLE_CAUSE = "letters were lost when the file was saved or converted; export it again as UTF-8"


class UnknownPlayer(UserError):
    """No single player has the name that was asked for. The message lists the names that are there."""


class Roster:
    """A set of distinct people, in which they can be looked up."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people: list[Person] = []
        self.unreadable: dict[str, None] = {}  # the names with unreadable letters, also those that are nobody's
        self._by_entry: dict[Entry, Person] = {}
        self._by_key: dict[int | str, list[Person]] = defaultdict(list)  # by FIDE id, whole name and word
        for person in people:
            self.people.append(person)
            self._index(person, person.entries)

    @classmethod
    def of(cls, games: Iterable[Game]) -> "Roster":
        """Return the people who play in these games, in order of appearance. The games are not kept."""
        roster = cls()
        written = people_as_written(roster._noting_unreadable(games))
        with_ids = cls(person for person in written if isinstance(person.id, int))
        for person in sorted(written, key=_precedence, reverse=True):
            found = roster._fuller_forms(person)
            # Of two ids with the same abbreviated name, neither may claim the full one.
            is_contested = len(found) == 1 and person.id and len(with_ids._similar(found[0])) > 1
            if len(found) == 1 and not is_contested and not person.is_distinct_from(found[0]):
                found[0].absorb(person)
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
        entry = Entry.of(game, colour)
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
        entry = Entry.of(game, colour)
        return self._similar(Person.of(entry)) if entry else []

    def link(self, others: Iterable[Person]) -> dict[Person, Person]:
        """Return, for each of the others who is certainly one of these people, which one. Nobody is linked twice."""
        pairs = [(other, person) for other in others for person in self._similar(other)]
        linked: dict[Person, Person] = {}
        for test in (Person.has_same_id, Person.has_same_name, lambda *_: True):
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
            raise UnknownPlayer(". ".join(["no game names its players", *self.notes()]))
        if name is None:
            return ranked[0]
        if person := self.find(name):
            return person
        words = parse_name(name)
        partial = [person for person in ranked if any(has_words(entry.words, words) for entry in person.entries)]
        partial = partial or [person for person in ranked if fits_unreadable(person.fullest.name, name)]
        if len(partial) == 1:
            return partial[0]
        likely = [*self._similar(Person.named(name)), *partial]
        listed = list(dict.fromkeys([*likely, *nearest(name, ranked, 3), *ranked[:MAX_LISTED]]))[:MAX_LISTED]
        there = "; ".join(f"{person.name} ({person.games})" for person in listed)
        more = f"; and {len(ranked) - len(listed)} more" if len(ranked) > len(listed) else ""
        cause = f". Some {UNREADABLE_CAUSE}" if self.unreadable else ""
        raise UnknownPlayer(
            f"{'more than one player may be' if len(set(likely)) > 1 else 'no player is named'} {name!r}."
            f" The players, with their games: {there}{more}{cause}"
        )

    def by_games(self) -> list[Person]:
        """Return the people, from the one who is in most games."""
        return sorted(self.people, key=lambda person: person.games, reverse=True)

    def notes(self, people: Iterable[Person] | None = None) -> Iterator[str]:
        """Yield notes on the names that were joined, for everybody or only these people, and on unreadable names."""
        joined = [" = ".join(person.spellings) for person in people or self.people if was_joined(person.spellings)]
        if joined:
            yield f"Names taken as one player: {listing(joined, MAX_JOINS_LISTED)}."
        if self.unreadable:
            names = listing(list(self.unreadable))
            yield f"Some names are damaged, so their games may be missed: {names}. Their {UNREADABLE_CAUSE}."

    def _noting_unreadable(self, games: Iterable[Game]) -> Iterator[Game]:
        for game in games:
            for player in game.players:
                if player.name != UNKNOWN and has_unreadable_letters(player.name):
                    self.unreadable[player.name] = None
            yield game

    def _index(self, person: Person, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._by_entry[entry] = person
            for key in entry.search_keys:
                if (bucket := self._by_key[key])[-1:] != [person]:
                    bucket.append(person)

    def _sharing(self, keys: Iterable[int | str]) -> list[Person]:
        buckets = (self._by_key.get(key, ()) for key in keys)
        return list(dict.fromkeys(person for bucket in buckets if len(bucket) <= MAX_NAMESAKES for person in bucket))

    def _fuller_forms(self, person: Person) -> list[Person]:
        """Return the people of whose names this person's is a spelling or an abbreviation."""
        entry = person.fullest
        words = [word.spellings for word in entry.words if not word.is_initial]
        rarest = min(words, key=lambda keys: sum(len(self._by_key.get(key, ())) for key in keys), default=())
        others = [each for each in self._sharing([entry.name.casefold(), *rarest]) if not (each.id and person.id)]
        found = [each for each in others if each.answers_to(entry)]
        return [each for each in found if person.has_same_name(each)] or found

    def _similar(self, other: Person) -> list[Person]:
        """Return the people with the same id, or with no other id and a name that may be the same."""
        keys = (key for entry in other.entries for key in entry.search_keys)
        return [person for person in self._sharing(keys) if person.may_be(other)]


def was_joined(spellings: Iterable[str]) -> bool:
    """Return whether a person's spellings differ in more than letter case."""
    return len({spelling.casefold() for spelling in spellings}) > 1


def listing(texts: Sequence[str], count: int = MAX_NAMED) -> str:
    """Return the first texts as a list in a sentence, with the number of the others."""
    return "; ".join(texts[:count]) + (f"; and {len(texts) - count:,} more" if len(texts) > count else "")


def nearest(name: str, people: Iterable[Person], count: int = 1) -> list[Person]:
    """Return the people whose names are spelt most like this one, if any are close."""
    by_name = {_sorted_words(person): person for person in people}
    wanted = _sorted_words(Person.named(name))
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


def _precedence(person: Person) -> tuple[int, ...]:
    """Return a key that sorts a person above everybody whose name may abbreviate theirs."""
    whole_words, words, spellings = fullness(person.fullest.words)
    return whole_words, words, person.id is not None, spellings


def _sorted_words(person: Person) -> str:
    return " ".join(sorted(min(word.spellings) for word in parse_name(person.fullest.name)))
