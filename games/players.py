"""Finding one player among a file's games."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from games.game import UNKNOWN, Game, Side

MAX_LISTED = 12
UNREADABLE = "\ufffd"  # stands for a letter that the file did not write in UTF-8


class UnknownPlayer(ValueError):
    """The message lists the names that are there."""


def pick_player(games: Iterable[Game], name: str | None) -> str:
    """The name as the games spell it. Without one, the player who is in most games."""
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for game in games:
        names = {fold_name(player.name): player.name for player in game.players if player.name != UNKNOWN}
        counts.update(spelling.setdefault(folded, written) for folded, written in names.items())
    if not counts:
        raise UnknownPlayer("no game names its players")
    if name is None:
        return counts.most_common(1)[0][0]
    wanted = fold_name(name)
    if wanted in spelling:
        return spelling[wanted]
    loose = [written for folded, written in spelling.items() if _words_match(folded, wanted)]
    if len(loose) == 1:
        return loose[0]
    close = [spelling[folded] for folded in difflib.get_close_matches(wanted, spelling, cutoff=0.75)]
    listed = list(dict.fromkeys([*loose, *close, *(name for name, _ in counts.most_common(MAX_LISTED))]))[:MAX_LISTED]
    more = f"; and {len(counts) - len(listed)} more" if len(counts) > len(listed) else ""
    there = "; ".join(f"{written} ({counts[written]})" for written in listed)
    raise UnknownPlayer(f"no player is named {name!r}. The players, with their games: {there}{more}")


def sides_of(games: Iterable[Game], name: str) -> list[Side]:
    """That player's half of each game in which they made a move."""
    return list(each_side(games, name))


def each_side(games: Iterable[Game], name: str) -> Iterator[Side]:
    for game in games:
        colour = colour_of(game, name)
        if colour is not None and len(game.moves) > colour:
            yield Side(game, colour)


def colour_of(game: Game, name: str) -> int | None:
    names = [fold_name(player.name) for player in game.players]
    return names.index(fold_name(name)) if name != UNKNOWN and fold_name(name) in names else None


def fold_name(name: str) -> str:
    """ChessBase writes "Carlsen,Magnus" where others write "Carlsen, Magnus"."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace(",", ", ").split())


def _words_match(written: str, wanted: str) -> bool:
    """Whether "Robert Hübner" or "Hübner" is "Hübner, Robert", even with that letter unreadable."""
    words = wanted.replace(",", " ").split()
    surname, _, given = written.partition(",")
    orders = (f"{surname} {given}".split(), f"{given} {surname}".split(), surname.split())
    return any(re.fullmatch(re.escape(" ".join(order)).replace(UNREADABLE, "."), " ".join(words)) for order in orders)
