"""Finds the games that a target stands for, now and as they start."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from functools import partial

from games.game import Game
from games.lichess.addresses import GAME_ID
from games.lichess.client import EVENTS, Forbidden, Lichess, NotFound
from games.lichess.limiter import broadcast_streams
from games.lichess.targets import Kind, Target
from games.watcher.followed import RESEND_SECONDS, FollowPriority
from games.watcher.follower import Follower
from games.watcher.status_reporter import StatusReporter

TV_CHANNELS = ("best", "bullet", "blitz", "rapid", "classical")
ARENA_OVERLAP = 10  # games paired together come in no fixed order, so read on a little past the known ones


class Finder:
    def __init__(self, lichess: Lichess, follower: Follower, report: StatusReporter) -> None:
        self._lichess, self._follower, self._report, self._pace = lichess, follower, report, follower.pace
        self._names: list[str] = []
        self._broadcasts: list[Target] = []  # in the order in which they asked for a stream

    async def run(self, targets: Sequence[Target]) -> None:
        async with asyncio.TaskGroup() as parts:
            parts.create_task(self._users())
            for target in dict.fromkeys(targets):
                parts.create_task(self._target(target))

    async def _target(self, target: Target) -> None:
        try:
            await self._follow(await self._identify(target) if target.kind == "any" else target)
        except NotFound:
            what = {"any": "game, player or event", "tv": "TV channel"}.get(target.kind) or EVENTS[target.kind]
            self._report.note(str(target), f"Lichess has no {what} {target.id}.")
        except Forbidden as error:
            self._report.note(str(target), str(error))

    async def _follow(self, target: Target) -> None:
        match target.kind:
            case "game":
                self._follower.follow(target.id, "lichess", FollowPriority.NAMED)
            case "user":
                self._names.append(target.id)
            case "arena" | "swiss":
                await self._tournament(target)
            case "round" | "broadcast":
                await self._broadcast(target)
            case "tv" if target.id:
                await self._pace.repeat(partial(self._tv_channels, [target.id]), 3)
            case "tv":
                async with asyncio.TaskGroup() as parts:
                    parts.create_task(self._repeat_for_ever(self._tv_feed, 1))
                    parts.create_task(self._repeat_for_ever(partial(self._tv_channels, TV_CHANNELS), 3))

    async def _repeat_for_ever(self, step: Callable[[], Awaitable[None]], intervals: float) -> None:
        """Repeat a step for ever, taking even a 404 for a passing fault."""
        while True:
            with suppress(NotFound):
                await self._pace.repeat(step, intervals)
            await asyncio.sleep(self._pace.seconds(10))

    async def _identify(self, word: Target) -> Target:
        """Ask Lichess what a bare word is. Raises NotFound.

        Eight characters may be the id of anything, or a name; twelve, a player's link to a game, or a name.
        """
        asks: dict[Kind, Callable[[], Awaitable[object]]] = {
            "game": lambda: self._lichess.export_game(word.id),
            "user": lambda: self._lichess.user_status([word.id]),
        }
        if GAME_ID.fullmatch(word.id):
            asks |= {kind: partial(self._lichess.event_progress, Target(kind, word.id)) for kind in ("arena", "swiss")}
        found: list[Target] = []

        async def ask() -> bool:
            for kind, exists in asks.items():
                with suppress(NotFound):
                    if await exists():
                        found.append(Target(kind, word.id[:8] if kind == "game" else word.id))
                        break
            return True

        await self._pace.repeat(ask, 1)
        if not found and not GAME_ID.fullmatch(word.id):
            raise NotFound(word.id)
        if not found:  # a round can only be told by its stream
            await self._broadcast(Target("round", word.id))
        return found[0]

    async def _tv_channels(self, names: Sequence[str]) -> None:
        channels = await self._lichess.tv_channels()
        wanted = {name.casefold() for name in names}
        game_ids = [game_id for name, game_id in channels.items() if name.casefold() in wanted]
        if channels and not game_ids:
            raise NotFound("no such channel")
        for game_id in game_ids:
            self._follower.follow(game_id, "tv", FollowPriority.FOUND)

    async def _tv_feed(self) -> None:
        async with aclosing(self._lichess.featured_games()) as featured:
            async for game_id in featured:
                self._follower.follow(game_id, "tv", FollowPriority.FOUND)

    async def _users(self) -> None:
        async def look() -> None:
            names = list(self._names)
            users = {user.id: user for user in await self._lichess.user_status(names)}
            for user in users.values():
                if user.playing_id:
                    self._follower.follow(user.playing_id, "lichess", FollowPriority.NAMED)
            unknown = [name for name in names if name.lower() not in users]
            self._report.note("unknown", f"Lichess has no player named {_some(unknown)}." if unknown else None)
            idle = users and not any(user.playing for user in users.values())
            waiting = f"Waiting for {_some([user.name for user in users.values()])} to start a game."
            self._report.note("idle", waiting if idle else None)

        await asyncio.sleep(0)  # let the targets hand in their names
        await self._repeat_for_ever(look, 5 / 3)

    async def _tournament(self, event: Target) -> None:
        known: set[str] = set()
        exported_at: tuple[int, int] | None = None

        async def look() -> bool:
            nonlocal exported_at
            over, round_number, running, _ = await self._lichess.event_progress(event)
            followed = len(known & self._follower.games.keys())
            # A Swiss comes oldest first, so it must be read whole: do that only when there is something new.
            news = exported_at is None or round_number != exported_at[0] or followed < running != exported_at[1]
            if event.kind == "arena" or news or over:
                known.update(await self._new_games(event, known))
                exported_at = round_number, running
            name = f"The {EVENTS[event.kind]} {event.id}"
            self._report.note(event.id, f"{name} is over." if over else None if known else f"{name} has no games yet.")
            return over

        await self._pace.repeat(look, 3)

    async def _new_games(self, event: Target, known: set[str]) -> set[str]:
        """Follow an event's games that are not yet `known`, and return their ids once the export is through."""
        new: set[str] = set()
        old = 0
        async with aclosing(self._lichess.event_export(event)) as games:
            async for exported in games:
                if exported.id in known:
                    old += 1
                else:
                    new.add(exported.id)
                    await self._follower.take(exported, FollowPriority.FOUND)
                if event.kind == "arena" and (old >= ARENA_OVERLAP or len(new) >= self._lichess.settings.most_games):
                    break
        return new

    async def _broadcast(self, event: Target) -> None:
        """Send on a broadcast's games as they change. One stream has every board, with the organiser's own delay."""
        sent: dict[str, tuple[Game, float]] = {}

        async def listen() -> None:
            self._report.note(f"{event.id} waits", await self._why_waiting(event))
            async with aclosing(self._lichess.broadcast_stream(event)) as stream:
                async for _, _, game, _ in stream:
                    self._report.note(f"{event.id} waits", None)
                    if not isinstance(game, Game) or not game.id:
                        reason = "it has no id" if isinstance(game, Game) else game.reason
                        self._report.note(event.id, f"A game of the broadcast {event.id} is skipped: {reason}.")
                    elif game.id not in sent or sent[game.id][0] != game:
                        await self._follower.sink.game(game, "broadcast", 0)
                        sent[game.id] = game, time.monotonic()

        async def resend() -> None:
            for game_id in list(sent):
                game, when = sent[game_id]
                if not game.finished and time.monotonic() - when > RESEND_SECONDS:
                    sent[game_id] = game, time.monotonic()
                    await self._follower.sink.game(game, "broadcast", 0)

        resending = asyncio.create_task(self._pace.repeat(resend, 5))
        self._broadcasts.append(event)
        try:
            await self._pace.repeat(listen, 1)
        finally:
            self._broadcasts.remove(event)
            resending.cancel()

    async def _why_waiting(self, event: Target) -> str | None:
        """Say so if more broadcasts were asked for before this one than Lichess will stream at once."""
        with_token = bool(await self._lichess.token_with("study:read"))
        allowed = broadcast_streams(with_token=with_token).size
        if self._broadcasts.index(event) < allowed:
            return None
        remedy = "" if with_token else f" For more, {await self._lichess.why_not('study:read')}"
        return f"Lichess streams {allowed} broadcasts at once, so {event.id} has to wait.{remedy}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" or {len(names) - 5} more" if len(names) > 5 else "")
