"""The chat commands. One table serves matching, help and the manual."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from bot.chat.opponent import TROUBLE, OpponentProfile
from bot.events import Room
from bot.game.state import GameState
from insight.play.phrases import LONGEST_LINE, sendable, some_games, upper_first
from insight.style.gallery import Gallery, UnknownMaster


class Conversation(Protocol):
    """What a command may use of one game's chat."""

    game: GameState
    opponent: OpponentProfile
    quiet: bool

    async def wait_for_profile(self) -> None: ...

    async def style(self, room: Room) -> list[str]: ...


class CommandCall(NamedTuple):
    chat: Conversation
    room: Room
    words: str  # those after the command


class ChatCommand(NamedTuple):
    usage: str
    help: str
    answer: Callable[[CommandCall], Awaitable[list[str]]]
    public: bool = False  # spectators may use it
    lasting: bool = False  # it holds for the rest of the game, so a restarted bot runs it again


async def _help(call: CommandCall) -> list[str]:
    entries = [f"{it.usage}: {it.help}" for it in COMMANDS.values() if it.public or call.room == "player"]
    lines = entries[:1]
    for entry in entries[1:]:
        joined = f"{lines[-1]} | {entry}"
        lines[-1:] = [joined] if len(joined) <= LONGEST_LINE else [lines[-1], entry]
    return lines


async def _style(call: CommandCall) -> list[str]:
    return await call.chat.style(call.room)


async def _quiet(call: CommandCall) -> list[str]:
    call.chat.quiet = call.words != "off"
    if call.chat.quiet:
        return ["I'll keep quiet for the rest of this game. Type !quiet off if you want the summary after all."]
    return ["I'm talking again."]


async def _mirror(call: CommandCall) -> list[str]:
    if call.words == "off":
        return _plain(call)
    opponent = call.chat.opponent
    await call.chat.wait_for_profile()
    if not opponent.profile:
        return ["I have none of your finished games to go by just now, so I can't copy your style."]
    call.chat.game.style = opponent.preference
    return [
        f"From my next move I'll play in your own style, as I learned it from {some_games(opponent.profile.games)}."
    ]


async def _as(call: CommandCall) -> list[str]:
    if call.words == "off":
        return _plain(call)
    gallery = Gallery.load()
    if not call.words:
        return [f"Name one of my {len(gallery.names)} masters, as in !as Tal or !as Judit Polgar."]
    try:
        master = call.chat.game.style = gallery.find(call.words)
    except UnknownMaster as error:  # it quotes only the gallery, never the asker
        return [next(filter(sendable, (f"{upper_first(str(error))}.", "Which one? Give me the full name.")))]
    return [f"From my next move I'll play in the style of {master}, though still like a {call.chat.game.rating}."]


def _plain(call: CommandCall) -> list[str]:
    call.chat.game.style = None
    return [f"Back to playing like any {call.chat.game.rating}."]


async def _join(call: CommandCall) -> list[str]:
    await call.chat.wait_for_profile()
    with suppress(*TROUBLE):
        if await call.chat.opponent.enrol():
            return [
                "You're in: I keep your profile, and others who look for players like them may be given your name.",
                "After each game I'll name the enrolled players most like you, if there are any. !forget undoes this.",
            ]
    return ["I have no profile of your finished games just now, so you are not enrolled. Try again next game."]


async def _forget(call: CommandCall) -> list[str]:
    if not isinstance(call.chat.game.style, str):
        call.chat.game.style = None
    try:
        await call.chat.opponent.forget()
    except TROUBLE:
        return ["I can't reach my records just now, so nothing is erased yet. Please ask again in a moment."]
    return ["Erased: your profile, its games and any enrolment. I won't read your games again unless you type !join."]


COMMANDS = {
    "help": ChatCommand("!help", "this list", _help, public=True),
    "style": ChatCommand("!style", "nearest masters", _style, public=True),
    "mirror": ChatCommand("!mirror", "I play in your style", _mirror, lasting=True),
    "as": ChatCommand("!as Tal", "I play in a master's style", _as, lasting=True),
    "quiet": ChatCommand("!quiet", "no more comments", _quiet, lasting=True),
    "join": ChatCommand("!join", "let players like you find you", _join),
    "forget": ChatCommand("!forget", "erase what I keep on you", _forget),
}


def parse(text: str) -> tuple[ChatCommand, str] | None:
    """Return the command in a chat line and the words after it, or None.

    Commands match by prefix, since Lichess drops a repeated line: "!style2" gets through where a second
    "!style" does not.
    """
    first, _, words = text.strip().casefold().partition(" ")
    for name, command in COMMANDS.items():
        if first.startswith(f"!{name}") and not first[len(name) + 1 :].strip(name[-1])[:1].isalpha():
            return command, words.strip()
    return None
