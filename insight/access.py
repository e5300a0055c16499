"""Who may see what. Every route, WebSocket and chat line asks `access`, and shows no more than it allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from games.game import UNKNOWN, Game
from insight.live.overlay import side_insight
from store.live.messages import GameUpdate

REFRESH_MOVES = 5  # a match that shifted with each move could betray a blunder

Level = Literal["everything", "masters", "own", "nothing"]


@dataclass(frozen=True)
class Viewer:
    """What is known of who is looking. The default is an unknown viewer, such as spectator chat."""

    name: str | None = None  # signed in, or taken on the word of a loopback server's owner
    aliases: frozenset[str] = frozenset()  # names they may also go by: these only ever narrow what is shown
    seats: frozenset[str] = frozenset()  # ids of games that they say they play in, under whatever name
    playing: frozenset[str] = frozenset()  # ids of their running games against a person or a bot
    owner: bool = False  # a loopback server's own pages


@dataclass(frozen=True)
class Person:
    """Somebody whose profile is asked for."""

    name: str
    playing: bool = False


@dataclass(frozen=True)
class AnyPosition:
    """Odds for positions of the viewer's own choosing: an uploaded file, or the play page."""


@dataclass(frozen=True)
class Access:
    """`masters` is the names of the nearest masters. `own` is those of the viewer alone, and their past traits."""

    level: Level
    reason: str | None = None  # why the rest is held back, for the viewer to read
    colour: int | None = None  # with `own` in a game: the viewer's side

    def shows_masters_of(self, colour: int) -> bool:
        return self.level in ("everything", "masters") or (self.level == "own" and colour == self.colour)


EVERYTHING = Access("everything")

_IN_THIS_GAME = "You are playing this game. Lichess forbids outside help, so the rest appears when it ends."
_IN_A_GAME = "You are in a running game. Lichess forbids outside help, so this appears when it ends."
_NO_CLOCK = "This game has no clock, so a delay would protect nobody. The rest appears when it ends."
_RUNNING_FILE = "This game seems to be still running. A file is analysed only once its game has ended."
_UNKNOWN_IN_GAME = "This game is running, and you could be one of its players."
_UNKNOWN_TO_PERSON = "This player is in a running game, and you could be their opponent."


def access(viewer: Viewer, subject: GameUpdate | Person | AnyPosition) -> Access:
    """How much of the subject this viewer may see now."""
    if isinstance(subject, GameUpdate):
        return _to_game(viewer, subject)
    if viewer.playing:
        own = isinstance(subject, Person) and subject.name.casefold() == (viewer.name or "").casefold()
        return Access("own" if own else "nothing", _IN_A_GAME)
    if isinstance(subject, Person) and subject.playing and viewer.name is None:
        return _to_unknown(viewer, _UNKNOWN_TO_PERSON)
    return EVERYTHING


def forbids_help(update: GameUpdate) -> bool:
    """Whether this game's players must do without help for now. Against Lichess's own AI they need not."""
    return not update.over and all(player.ai_level is None for player in update.game.players)


def master_names(records: Sequence[bytes], colour: int, first: int = 0) -> list[str]:
    """A player's nearest masters as of their last fifth move. `records` start at ply `first` and reach the last."""
    moves = (first + len(records) - colour) // 2
    if moves < REFRESH_MOVES:
        return []
    ply = 2 * (moves - moves % REFRESH_MOVES) - 1 + colour
    return list(_names(records[ply - first])) if ply >= first else []


@lru_cache(4096)
def _names(record: bytes) -> tuple[str, ...]:
    side = side_insight(record)
    return tuple(master.name for master in side.style.masters) if side else ()


def _to_game(viewer: Viewer, update: GameUpdate) -> Access:
    game = update.game
    colour = _colour_of(viewer, game)
    plays = colour is not None or game.id in viewer.seats
    elsewhere = viewer.playing - {game.id}

    if update.source == "upload":  # a file has no delay, and its names prove nothing
        if viewer.playing:
            return Access("nothing", _IN_A_GAME)
        return EVERYTHING if update.over else Access("nothing", _RUNNING_FILE)
    if update.over:
        return _own(colour, _IN_A_GAME) if elsewhere else EVERYTHING
    if plays and not elsewhere and not forbids_help(update):
        return EVERYTHING
    if _clockless(update) and not elsewhere:
        return Access("masters", _NO_CLOCK)
    if plays or game.id in viewer.playing:
        return _own(colour, _IN_THIS_GAME if forbids_help(update) else _IN_A_GAME)
    if elsewhere:
        return Access("nothing", _IN_A_GAME)
    if viewer.name is not None or (viewer.owner and update.source in ("tv", "broadcast")):
        return EVERYTHING
    return _to_unknown(viewer, _UNKNOWN_IN_GAME)


def _to_unknown(viewer: Viewer, reason: str) -> Access:
    otherwise = ", or start the server with --me and your Lichess name" if viewer.owner else ""
    return Access("masters", f"{reason} To see more, sign in{otherwise}.")


def _own(colour: int | None, reason: str) -> Access:
    return Access("nothing" if colour is None else "own", reason, colour)


def _colour_of(viewer: Viewer, game: Game) -> int | None:
    for name in filter(None, (viewer.name, *sorted(viewer.aliases))):
        for colour, player in enumerate(game.players):
            if player.is_named(name):
                return colour
    nameless = [c for c, player in enumerate(game.players) if player.name == UNKNOWN and player.ai_level is None]
    return nameless[0] if game.id in viewer.seats and len(nameless) == 1 else None


def _clockless(update: GameUpdate) -> bool:
    game = update.game
    if game.speed is not None:
        return game.speed == "correspondence"
    # Games at the board have clocks even where the broadcast leaves them out.
    return game.base is None and not any(game.clocks) and update.source != "broadcast"
