"""Says which time control and rating scale a game was taken to have, and where each came from."""

from collections import Counter
from collections.abc import Iterable

from fairplay.report.schema import Assumption
from games.formats.timing import ASSUMPTION
from games.game import ONLINE, Game, Site, Speed

BY_ORGANISER = "set by the organiser"
_SCALES: dict[Site, str] = {"lichess": "Lichess", "chess.com": "chess.com"}


def assumed_speed(game: Game) -> Speed:
    """Return the game's speed, or the one that the tests take where it is unknown."""
    return game.speed or ("rapid" if game.site in ONLINE else "classical")


def clock_of(game: Game) -> str:
    """Return the speed, with the clock if that is known."""
    clock = "" if game.base is None else f", {game.base / 60:g} min + {game.increment:g} s a move"
    return assumed_speed(game) + clock


def time_control_of(game: Game, site: Site, is_set: bool) -> tuple[str, str]:
    """Return the time control in words, and its source. `site` is the scale on which the game is judged."""
    clock = clock_of(game) + ", judged as classical" * (site not in ONLINE and assumed_speed(game) != "classical")
    if is_set:
        return clock, BY_ORGANISER
    if note := next((note for note in game.notes if note.startswith(ASSUMPTION)), None):
        return clock, f"a guess: {note}"
    return clock, "stated in the games" if game.speed else "a guess: the games do not show it"


def scale_of(site: Site, is_set: bool) -> tuple[str, str]:
    """Return the rating scale in words, and its source."""
    shown = "a guess: the games do not show it" if site == "unknown" else "where the games were played"
    return _SCALES.get(site, "FIDE, over the board"), BY_ORGANISER if is_set else shown


def tally(found: Iterable[tuple[str, str]]) -> list[Assumption]:
    return [Assumption(value=value, source=source, count=n) for (value, source), n in Counter(found).most_common()]
