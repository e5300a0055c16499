"""Chooses the games of a file that count: each game once, and one player's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from games.errors import UserError
from games.formats.reader import RawGame, Skipped, check_moves
from games.game import ONLINE, Game, Side
from games.person import Person
from games.players import Roster, UnknownPlayer

MAX_SHORTER = 2  # plies by which one copy of a game may fall short of another
MIN_DISTINCT_PLIES = 20  # two people may well play a shorter game twice
MAX_NUMBERS = 8
REPEATED = "it is in the file twice"

ReadGames = Callable[[], Iterable[RawGame | Skipped]]


class _Copy(NamedTuple):
    number: int
    moves: int  # their hash
    day: str
    link: str  # on the site where it was played


class Repeats:
    """Finds games that were seen before, without keeping them. The players must have their roster's names."""

    def __init__(self) -> None:
        self._seen: dict[int, _Copy] = {}

    def first_copy(self, number: int, game: Game, moves: Sequence[str]) -> int:
        """Return the number of the first copy of this game, which is `number` if it is new."""
        names, moves = (game.white.name, game.black.name), tuple(moves)
        copy = _Copy(number, hash(moves), game.date[:10], game.url if game.site in ONLINE else "")
        if len(moves) < MIN_DISTINCT_PLIES:
            keys = [hash((names, moves, game.date, game.round, game.url))]
        else:
            keys = [hash((names, moves[: len(moves) - cut])) for cut in range(MAX_SHORTER + 1)]
        earlier = next((seen for key in keys if (seen := self._seen.get(key)) and _may_be_one(seen, copy)), None)
        for key in keys:
            self._seen[key] = earlier or copy
        return (earlier or copy).number


def _may_be_one(one: _Copy, other: _Copy) -> bool:
    """Return False for games that differ both in their last moves and in their day or link."""
    other_day = len(one.day) == len(other.day) and one.day != other.day
    other_link = one.link and other.link and one.link != other.link
    return one.moves == other.moves or not (other_day or other_link)


class UniqueGames:
    """Keeps the best copy of each game: one with a result, and then the longest."""

    def __init__(self) -> None:
        self._repeats = Repeats()
        self._best: dict[int, tuple[int, Game]] = {}  # by the number of the first copy

    def __len__(self) -> int:
        return len(self._best)

    def add(self, number: int, game: Game) -> int | None:
        """Add a game, and return the number of the copy that this makes needless, if there is one."""
        first = self._repeats.first_copy(number, game, game.moves)
        kept_number, kept = self._best.setdefault(first, (number, game))
        if first == number:
            return None
        if (game.result != "*", len(game.moves)) <= (kept.result != "*", len(kept.moves)):
            return number
        self._best[first] = number, game
        return kept_number

    def by_number(self) -> dict[int, Game]:
        """Return the games in the order in which they were first added."""
        return dict(self._best.values())


class Selection(NamedTuple):
    player: str
    roster: Roster
    sides: dict[int, Side]  # by the game's number in the file; the players have their roster's names
    skipped: list[Skipped]
    notes: list[str]


def select(read: ReadGames, name: str | None, max_games: int | None = None) -> Selection:
    """Return one player's games: all in the file's order, or the latest `max_games`, newest first.

    `read` is called twice, so that only this player's games are kept in memory and tried on a board.
    Raises UserError if no game can be used, and UnknownPlayer as `Roster.pick` does.
    """
    roster = Roster.of(_headers(read()))
    person = roster.pick(name)
    theirs, skipped = [], []
    for item in read():
        if isinstance(item, Skipped):
            skipped.append(item)
        elif (colour := roster.colour_of(person, item.game)) is not None:
            theirs.append((item, colour))
    if max_games:
        theirs.sort(key=lambda pair: pair[0].game.date, reverse=True)
    unique, colours = UniqueGames(), {raw.number: colour for raw, colour in theirs}
    for raw, colour in theirs:
        if len(unique) == max_games:
            break
        if isinstance(game := check_moves(raw), Skipped):
            skipped.append(game)
        elif len(game.moves) <= colour:
            skipped.append(Skipped(raw.number, f"{person.name} made no move"))
        elif repeat := unique.add(raw.number, roster.renamed(game)):
            skipped.append(Skipped(repeat, REPEATED))
    games = unique.by_number()
    sides = {number: Side(game, colours[number]) for number, game in games.items()}
    return Selection(person.name, roster, sides, sorted(skipped), [*roster.notes([person]), *notes_on(games)])


def select_from_all(
    files: Sequence[tuple[str, ReadGames]], names: Sequence[str], max_games: int | None = None
) -> Selection:
    """Return one player's games from these named files, as `select` does. `names` are all the player's own.

    Without names, it is the player whom all the files share, or else the one whose export each file is. Games are
    numbered on from one file to the next.
    """
    if len(files) == 1 and len(names) <= 1:
        return select(files[0][1], names[0] if names else None, max_games)
    rosters, found, first = [], [], 0
    for label, read in files:
        with _naming(label):
            rosters.append(Roster.of(_headers(read())))
    for (_, read), wanted in zip(files, _names_in([label for label, _ in files], rosters, names), strict=True):
        found += [select(partial(_numbered_on, read, first), name, max_games) for name in wanted]
        first += sum(1 for _ in read())
    player, unique = found[0].player, UniqueGames()
    sides = {number: side for each in found for number, side in each.sides.items()}
    skipped = {item for each in found for item in each.skipped}
    for number, (game, colour) in sorted(sides.items(), key=lambda item: item[1].game.date, reverse=True):
        renamed = {("white", "black")[colour]: game.players[colour].model_copy(update={"name": player})}
        if len(unique) != max_games and (repeat := unique.add(number, game.model_copy(update=renamed))):
            skipped.add(Skipped(repeat, "it is there twice"))
    spellings = list(dict.fromkeys(each.player for each in found))
    joined = [f"Taken as one player: {'; '.join(spellings)}."] if spellings[1:] else []
    sides = {number: Side(game, sides[number].colour) for number, game in unique.by_number().items()}
    return Selection(player, rosters[0], sides, sorted(skipped), joined + [it for each in found for it in each.notes])


def _numbered_on(read: ReadGames, first: int) -> Iterator[RawGame | Skipped]:
    return (item._replace(number=first + item.number) for item in read())


def _names_in(files: Sequence[str], rosters: Sequence[Roster], names: Sequence[str]) -> list[list[str]]:
    """Return the player's names in each file. Raises UnknownPlayer if a file has none of them."""
    found = []
    ranked = [roster.by_games() for roster in rosters]
    leaders = [person.name for people in ranked for person in people if person.games == people[0].games]
    shared = [name for name in dict.fromkeys(leaders) if all(roster.find(name) for roster in rosters)]
    for label, roster, people in zip(files, rosters, ranked, strict=True):
        with _naming(label):
            picked = []
            for name in names or shared[:1]:
                with suppress(UnknownPlayer):
                    picked.append(roster.pick(name).name)
            if not (names or shared) and people and not _is_export(people):
                raise UnknownPlayer("it is not one player's export, so name the player")
            found.append(list(dict.fromkeys(picked)) or [roster.pick(names[0] if names else None).name])
    return found


def _is_export(ranked: Sequence[Person]) -> bool:
    """Return whether the first of these people is in more games than the second, and in most of all."""
    first, *others = (person.games for person in ranked)
    return first > max(others, default=0) and 3 * first > sum(others)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise type(error)(f"{file}: {error}") from None


def notes_on(games: Mapping[int, Game]) -> list[str]:
    """Return the reader's notes on these games as sentences, each once, with the games' numbers."""
    numbers = defaultdict(list)
    for number, game in sorted(games.items()):
        for note in game.notes:
            numbers[note].append(number)
    return [f"{name_games(each)}: {note}." for note, each in numbers.items()]


def name_games(numbers: Sequence[int]) -> str:
    """Return "Game 3", "Games 3, 5", or only the count where there are many."""
    if len(numbers) > MAX_NUMBERS:
        return f"{len(numbers):,} games"
    return f"Game{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _headers(items: Iterable[RawGame | Skipped]) -> Iterator[Game]:
    is_usable = False
    skipped: list[str] = []
    for item in items:
        if not isinstance(item, Skipped):
            is_usable = True
            yield item.game
        elif len(skipped) < 3:
            skipped.append(str(item))
    if not is_usable:
        raise UserError(f"no game in the file can be used ({'; '.join(skipped)})")
