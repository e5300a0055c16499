"""Who may see what. Every route, WebSocket and chat line asks `access`, and shows no more than it allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import chess

from games.game import UNKNOWN, Game, Player, Side
from insight.gate.positions import Moves, OffLimits
from insight.live.records import unpack
from insight.masters.match import live_match
from store.live.messages import GameUpdate

REFRESH_MOVES = 5  # a match that shifted with each move could betray a blunder

Level = Literal["everything", "masters", "own", "nothing"]


@dataclass(frozen=True)
class Activity:
    """Somebody's running games against a person or a bot."""

    playing: frozenset[str] = frozenset()  # the ids of those with a clock
    correspondence: tuple[Game, ...] = ()  # those without one, as far as their moves are known
    doubt: str | None = None  # why Lichess has not said, in which case they count as playing
    out_of_reach: bool = False  # the doubt is only that no connection to Lichess can be made
    set_ups: tuple[str, ...] = ()  # the FENs that their games from set-up positions have reached


@dataclass(frozen=True)
class Viewer:
    """What is known of who is looking. The default is an unknown viewer, such as spectator chat."""

    name: str | None = None  # signed in, or taken on the word of a loopback server's owner
    aliases: frozenset[str] = frozenset()  # names they may also go by: these only ever narrow what is shown
    seats: frozenset[str] = frozenset()  # ids of games that they say they play in, under whatever name
    activity: Activity = Activity()
    owner: bool = False  # of a loopback server
    no_account: bool = False  # an owner who has said that they have no Lichess account

    @property
    def owner_unknown(self) -> bool:
        return self.owner and self.name is None and not self.no_account


@dataclass(frozen=True)
class ProfileOwner:
    """Somebody whose profile is asked for."""

    name: str
    playing: bool = False
    from_file: bool = False


@dataclass(frozen=True)
class Line:
    """Positions of the viewer's own choosing: those of these legal moves from ply `first` on, and any `fens`."""

    moves: Moves = ()
    first: int = 0
    running: Sequence[Moves] = ()  # the known moves of the running Lichess games that the server follows
    from_file: bool = False
    fens: tuple[str, ...] = ()


Subject = GameUpdate | ProfileOwner | Line


@dataclass(frozen=True)
class Access:
    """How much may be shown.

    `masters` is the names of the nearest masters. `own` is those of the viewer alone, and their past traits.
    """

    level: Level
    reason: str | None = None  # why the rest is held back, for the viewer to read
    colour: int | None = None  # with `own` in a game: the viewer's side

    def shows_masters_of(self, colour: int) -> bool:
        return self.level in ("everything", "masters") or (self.level == "own" and colour == self.colour)


EVERYTHING = Access("everything")
OWNER_UNKNOWN = Access(
    "nothing", "This server does not know yet who you are on Lichess. Say so on its home page, or start it with --me."
)

_IN_THIS_GAME = "You are playing this game. Lichess forbids outside help, so the rest appears when it ends."
_IN_A_GAME = "You are in a running game. Lichess forbids outside help, so this appears when it ends."
_IN_DOUBT = "Lichess has not said whether you are in a game, so you count as playing until it does."
_OPPONENT = "You have a running game against this player. Lichess forbids outside help, so this appears when it ends."
_NO_CLOCK = "This game has no clock, so a delay would protect nobody. The rest appears when it ends."
_LIVE_POSITION = "A position here may be on the board in a running Lichess game. It is held back until that moves on."
_OWN_POSITION = "A position here belongs to a running game of yours. Lichess forbids outside help until that ends."
_UNKNOWN_IN_GAME = "This game is running, and you could be one of its players."
_UNKNOWN_TO_PERSON = "This player is in a running game, and you could be their opponent."


def access(viewer: Viewer, subject: Subject) -> Access:
    """Return how much of the subject this viewer may see now."""
    if isinstance(subject, GameUpdate):
        return _to_ended_game(viewer, subject) if subject.over else _to_running_game(viewer, subject)
    return _to_person(viewer, subject) if isinstance(subject, ProfileOwner) else _to_line(viewer, subject)


def forbids_help(game: Game) -> bool:
    """Return whether this game's players must do without help for now. Against Lichess's own AI they need not."""
    return not game.finished and all(player.ai_level is None for player in game.players)


def is_clockless(game: Game) -> bool:
    return game.speed == "correspondence" if game.speed else game.base is None and not any(game.clocks)


def master_names(side: Side, records: Sequence[bytes], first: int = 0, prior: Sequence[float] = ()) -> list[str]:
    """Return a player's nearest masters as of their last fifth move. `records` run from ply `first` to the last."""
    moves = (first + len(records) - side.colour) // 2 // REFRESH_MOVES * REFRESH_MOVES
    if (ply := 2 * moves - 1 + side.colour) < max(first, 1):
        return []
    return [master.name for master in live_match(side, moves, unpack(records[ply - first])[0].vector, prior).masters]


def _busy(viewer: Viewer, *, apart_from: str = "", from_file: bool = False) -> str | None:
    """Return why the viewer counts as playing, if they do."""
    activity = viewer.activity
    if activity.playing - {apart_from}:
        return _IN_A_GAME
    if activity.doubt and not (from_file and viewer.owner and activity.out_of_reach):
        return f"{_IN_DOUBT} {activity.doubt}"
    return None


def _to_line(viewer: Viewer, line: Line) -> Access:
    if reason := _busy(viewer, from_file=line.from_file):
        return Access("nothing", reason)
    if viewer.owner_unknown and not line.from_file:
        return OWNER_UNKNOWN
    own = OffLimits(own=(game.moves for game in viewer.activity.correspondence), set_ups=viewer.activity.set_ups)
    for off_limits, reason in ((own, _OWN_POSITION), (OffLimits(line.running), _LIVE_POSITION)):
        if off_limits.touches(line.moves, line.first) or any(off_limits.covers(chess.Board(it)) for it in line.fens):
            return Access("nothing", reason)
    return EVERYTHING


def _to_person(viewer: Viewer, person: ProfileOwner) -> Access:
    own = person.name.casefold() == (viewer.name or "").casefold()
    if reason := _busy(viewer, from_file=person.from_file):
        return Access("own" if own else "nothing", reason)
    if not own and any(it.is_named(person.name) for game in viewer.activity.correspondence for it in game.players):
        return Access("nothing", _OPPONENT)
    return _to_unknown(viewer, _UNKNOWN_TO_PERSON) if person.playing and viewer.name is None else EVERYTHING


def _to_ended_game(viewer: Viewer, update: GameUpdate) -> Access:
    game = update.game
    # A file's names prove nothing, and a player could name their opponent as an alias.
    colour = None if update.source == "upload" else _colour_of(replace(viewer, aliases=frozenset()), game)
    if reason := _busy(viewer, apart_from=game.id, from_file=update.source in ("upload", "replay")):
        return _own(colour, reason)
    if update.source == "replay":
        return EVERYTHING
    # Anybody can make a finished game of any moves, by importing it to Lichess or resigning it against the bot.
    own = (other.moves for other in viewer.activity.correspondence if other.id != game.id)
    off_limits = OffLimits(own=own, set_ups=viewer.activity.set_ups, past=False)
    return _own(colour, _OWN_POSITION) if off_limits.touches(game.moves) else EVERYTHING


def _to_running_game(viewer: Viewer, update: GameUpdate) -> Access:
    game, broadcast = update.game, update.source == "broadcast"
    if update.source == "upload":  # a file has no delay
        return Access(
            "nothing", "This game seems to be still running. A file is analysed only once its game has ended."
        )
    colour, busy = _colour_of(viewer, game), _busy(viewer, apart_from=game.id)
    if colour is not None or game.id in viewer.seats | viewer.activity.playing:
        reason = _IN_THIS_GAME if forbids_help(game) else busy
        return _own(colour, reason) if reason else EVERYTHING
    if busy:
        return Access("nothing", busy)
    if is_clockless(game) and not broadcast:  # games at the board have clocks even where the broadcast has none
        return Access("masters", _NO_CLOCK)
    could_play = not viewer.no_account or any(map(_is_anonymous, game.players))
    if viewer.name is not None or (viewer.owner and (broadcast or not could_play)):
        return EVERYTHING
    return _to_unknown(viewer, _UNKNOWN_IN_GAME)


def _to_unknown(viewer: Viewer, reason: str) -> Access:
    remedy = "say who you are on the server's home page, or start it with --me" if viewer.owner_unknown else "sign in"
    return Access("masters", f"{reason} To see more, {remedy}.")


def _own(colour: int | None, reason: str) -> Access:
    return Access("nothing" if colour is None else "own", reason, colour)


def _colour_of(viewer: Viewer, game: Game) -> int | None:
    for name in filter(None, (viewer.name, *sorted(viewer.aliases))):
        for colour, player in enumerate(game.players):
            if player.is_named(name):
                return colour
    nameless = [colour for colour, player in enumerate(game.players) if _is_anonymous(player)]
    return nameless[0] if game.id in viewer.seats and len(nameless) == 1 else None


def _is_anonymous(player: Player) -> bool:
    return player.name == UNKNOWN and player.ai_level is None
