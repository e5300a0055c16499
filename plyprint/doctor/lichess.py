"""The checks of Lichess: the token, and each endpoint that we read, through the product's own client and parsers.

The bot's streams are left alone, since opening one would close that of a running bot.
"""

import asyncio
import io
import math
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from games.formats.reader import Skipped, read_games
from games.game import Game
from games.lichess.bot_client import BotClient
from games.lichess.client import (
    EVENTS,
    Exported,
    Forbidden,
    Lichess,
    LichessError,
    LichessSettings,
    OutOfReach,
    RateLimited,
)
from games.lichess.limiter import Limiter
from games.lichess.replies import ListedBroadcast
from games.lichess.targets import Kind, Target
from games.lichess.tokens import TokenError
from games.watcher.movestream import MoveStream, OutOfStep
from plyprint.doctor.checklist import CheckFailed, Checklist, NotChecked

T = TypeVar("T")
CHECK_SECONDS = 10
MAX_SKIPPED = 5  # games of an event that may be variants, before we take it that none can be read
OFFLINE = "Check the network, and PLYPRINT_LICHESS_URL. Files and --replay work without Lichess."
CHANGED = "If this lasts, Lichess has changed: update plyprint, or report this line."


async def check_lichess(checklist: Checklist, limiter: Limiter) -> None:
    """Run the checks one at a time, and none after a 429 or while Lichess is out of reach."""
    settings = None

    async def read_settings() -> str:
        nonlocal settings
        settings = LichessSettings()
        return settings.url

    await checklist.check("Lichess's address", read_settings)
    if settings:
        async with Lichess(settings, limiter, patient=False) as lichess:
            await _LichessChecks(lichess).run(checklist)


class _LichessChecks:
    """The checks start from a game that is on TV, and use what the earlier ones found."""

    def __init__(self, lichess: Lichess) -> None:
        self._lichess = lichess
        self._stopped = ""  # why nothing more may be asked
        self._tv_id: str | None = None
        self._running: Game | None = None
        self._finished: Game | None = None
        self._events: dict[Kind, Target | None] = {}
        self._broadcast: ListedBroadcast | None = None

    async def run(self, checklist: Checklist) -> None:
        checks: dict[str, Callable[[], Awaitable[str]]] = {
            "Token": self._token,
            "TV channels": self._tv_channels,
            "TV feed": self._tv_feed,
            "Games by id": self._games_by_id,
            "User status": self._user_status,
            "A user's running games": self._running_games,
            "A user's account": self._account,
            "A user's games": self._user_games,
            "Move stream": self._move_stream,
            "A game's PGN": self._pgn,
            "Arena": partial(self._tournament, "arena", self._lichess.recent_arena),
            "Arena games": partial(self._event_games, "arena"),
            "Swiss": partial(self._tournament, "swiss", self._lichess.recent_swiss),
            "Swiss games": partial(self._event_games, "swiss"),
            "Broadcasts": self._broadcasts,
            # The two downloads are apart, so that Lichess has seen the end of the first by the second.
            "Round games": partial(self._event_games, "round"),
            "Round stream": partial(self._event_stream, "round"),
            "Broadcast stream": partial(self._event_stream, "broadcast"),
            "Broadcast games": partial(self._event_games, "broadcast"),
        }
        for name, check in checks.items():
            await checklist.check(name, partial(self._with_remedy, check))

    async def _with_remedy(self, check: Callable[[], Awaitable[str]]) -> str:
        if self._stopped:
            raise NotChecked(self._stopped)
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return await check()
        except RateLimited:
            self._stopped = "Lichess has asked us to slow down"
            raise
        except Forbidden:
            raise
        except (LichessError, TimeoutError, CheckFailed, OutOfStep) as error:
            timed_out = isinstance(error, TimeoutError)
            if isinstance(error, OutOfReach) or (timed_out and self._lichess.reached_at == -math.inf):
                self._stopped = "Lichess is out of reach"
            why = f"Nothing usable came in {CHECK_SECONDS} seconds" if timed_out else str(error).rstrip(".")
            raise CheckFailed(f"{why[:1].upper()}{why[1:]}. {OFFLINE if self._stopped else CHANGED}") from None

    async def _token(self) -> str:
        if not self._lichess.token:
            return "none is set; only the bot needs one (bot:play), and more than two broadcasts (study:read)"
        scopes = await self._lichess.token_scopes()
        if scopes is None:
            raise TokenError(await self._lichess.why_not("bot:play"))
        found = ["the bot is off without the scope bot:play"]
        if "bot:play" in scopes:
            found = [f"bot:play, as {(await BotClient(self._lichess).playing_account()).name}"]
        found.append("study:read" if "study:read" in scopes else "broadcasts are anonymous without study:read")
        return "; ".join(found)

    async def _tv_channels(self) -> str:
        channels = await self._lichess.tv_channels()
        # Slower games are likelier to last until the checks are done.
        self._tv_id = next((channels[name] for name in ("rapid", "blitz", "best") if name in channels), None)
        if not self._tv_id:
            raise CheckFailed("there is no rapid, blitz or best channel")
        return f"{len(channels)} channels"

    async def _tv_feed(self) -> str:
        featured = await _first(self._lichess.featured_games())
        self._tv_id = self._tv_id or featured
        return f"features {featured}"

    async def _games_by_id(self) -> str:
        self._running = game = _readable(await self._lichess.export_game(_found(self._tv_id, "a game on TV")))
        return f"{game.id}, {game.white.name} against {game.black.name}"

    async def _user_status(self) -> str:
        game = _found(self._running, "a game on TV")
        users = await self._lichess.user_status([game.white.name])
        return await self._lists(game, [user.playing_id for user in users if user.playing])

    async def _running_games(self) -> str:
        game = _found(self._running, "a game on TV")
        games = [it.game for it in await self._lichess.running_games(game.white.name)]
        return await self._lists(game, [it.id for it in games if isinstance(it, Game) and not it.finished])

    async def _lists(self, game: Game, running_ids: list[str | None]) -> str:
        """Fail if a game that is still running is not among its player's: help would be given during it."""
        if game.id in running_ids:
            return f"{game.white.name} is playing {game.id}"
        if _readable(await self._lichess.export_game(game.id)).finished:
            raise NotChecked("the game on TV has just ended")
        raise CheckFailed(f"it does not show that {game.white.name} is playing {game.id}")

    async def _account(self) -> str:
        return (await self._lichess.public_account(_found(self._running, "a game on TV").white.name)).username

    async def _user_games(self) -> str:
        name = _found(self._running, "a game on TV").white.name
        exported = await self._lichess.user_games(name, MAX_SKIPPED)
        games = [game for game in exported if isinstance(game, Game) and game.moves]
        self._finished = next(iter(games), None) or _readable(_found(next(iter(exported), None), f"games of {name}"))
        if not any(game.clocks or game.base is None for game in games):
            raise CheckFailed(f"the games of {name} came without clocks")
        return f"{len(games)} of {name}"

    async def _move_stream(self) -> str:
        """A finished game's stream replays it at once, so it can be compared with the export."""
        game, stream, heard = _found(self._finished, "a finished game"), MoveStream(), None
        async with aclosing(self._lichess.move_stream(game.id)) as lines:
            async for line in lines:
                heard = stream.hear(line, game.cut(0)) or heard
        if not heard or (heard.game.moves, heard.game.finished) != (game.moves, True):
            raise CheckFailed(f"the stream of {game.id} does not match its export")
        return f"{game.id}, {len(game.moves)} plies"

    async def _pgn(self) -> str:
        game = _found(self._finished, "a finished game")
        for read in map(_readable, read_games(io.BytesIO(await self._lichess.game_pgn(game.id)))):
            if (read.site, read.id, read.moves) == ("lichess", game.id, game.moves):
                return read.url
        raise CheckFailed(f"the PGN of {game.id} is not read as that Lichess game, so files would be misread")

    async def _tournament(self, kind: Kind, find: Callable[[], Awaitable[Target | None]]) -> str:
        self._events[kind] = await find()
        event = self._event(kind)
        return f"{event.id} is {'over' if (await self._lichess.event_progress(event)).over else 'running'}"

    async def _broadcasts(self) -> str:
        self._broadcast = listed = _found(await self._lichess.recent_broadcast(), "a recent broadcast")
        self._events |= {"broadcast": Target("broadcast", listed.id), "round": Target("round", listed.round_id)}
        return f"{listed.id}, with the round {listed.round_id}"

    async def _event_games(self, kind: Kind) -> str:
        return await _first_game(self._lichess.event_export(self._event(kind)))

    async def _event_stream(self, kind: Kind) -> str:
        if kind == "broadcast" and self._broadcast and not self._broadcast.ongoing:
            raise NotChecked("no round is being played")
        return await _first_game(self._lichess.broadcast_stream(self._event(kind)))

    def _event(self, kind: Kind) -> Target:
        return _found(self._events.get(kind), f"a recent {EVENTS[kind]}")


def _found(value: T | None, what: str) -> T:
    if value is None:
        raise NotChecked(f"it needs {what}")
    return value


def _readable(game: Game | Skipped) -> Game:
    if isinstance(game, Skipped):
        raise CheckFailed(f"a game could not be read: {game.reason}")
    return game


async def _first(items: AsyncGenerator[T, None]) -> T:
    async with aclosing(items):
        async for item in items:
            return item
    raise CheckFailed("it ended with nothing that we can read")


async def _first_game(exports: AsyncGenerator[Exported, None]) -> str:
    """Describe an event's first readable game, and ask for no more."""
    reasons: list[str] = []
    async with aclosing(exports):
        async for _, _, game, _ in exports:
            if isinstance(game, Game):
                if not game.id:
                    raise CheckFailed("its games have no ids that we can read")
                return f"{game.id}, {game.white.name} against {game.black.name}"
            reasons.append(game.reason)
            if len(reasons) == MAX_SKIPPED:
                break
    if all("not standard chess" in reason or "set-up position" in reason for reason in reasons):
        raise NotChecked("that event has no game of standard chess")
    raise CheckFailed(f"a game could not be read: {reasons[0]}")
