"""Finds out who is in a running game: from the games that we follow, and from Lichess."""

import asyncio
import math
import time
from collections.abc import Collection
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from redis.asyncio import Redis

from games.game import Game
from games.lichess.client import STATUS_BATCH, Lichess, LichessError, NotFound, OutOfReach
from insight.access import Activity, forbids_help, is_clockless
from insight.gate.positions import Moves
from store.connection import CONNECTION_ERRORS
from store.live import overlays
from store.live.wanted import want

PATIENCE_SECONDS = 5  # how long a request waits for Lichess
MEMORY_SECONDS = 1800  # while Lichess does not answer, a game that it last showed as running still counts
MAX_COMPARED = 2000
REUSE_SECONDS = 0.5  # at most, of the list of running games; a short list is read anew each time
SOME_GAME = "?"  # stands for the id of a game that the status does not name
_NOT_ASKED = "The server failed to ask."

T = TypeVar("T")


@dataclass
class _Answer(Generic[T]):
    """Lichess's last answer to one question about one user, and how the last attempt to renew it went."""

    value: T
    error: LichessError | None = None
    answered_at: float = -math.inf
    tried_at: float = -math.inf
    asked_at: float = -math.inf
    renewed: asyncio.Event | None = None  # only while an attempt is under way

    def begin(self, max_age: float) -> bool:
        """Start an attempt and return True, unless one is under way or the last is recent enough."""
        if self.renewed or time.monotonic() - self.tried_at <= max_age:
            return False
        self.renewed, self.asked_at = asyncio.Event(), time.monotonic()
        return True

    def settle(self, outcome: T | LichessError) -> None:
        self.tried_at = time.monotonic()
        if isinstance(outcome, LichessError):
            self.error = outcome
        else:
            self.value, self.error, self.answered_at = outcome, None, self.tried_at
        if self.renewed:
            self.renewed.set()
            self.renewed = None

    async def trouble(self) -> LichessError | None:
        """Wait a little for the attempt under way, and return why `value` is not current, if it is not."""
        if self.renewed:
            try:
                await asyncio.wait_for(self.renewed.wait(), self.asked_at + PATIENCE_SECONDS - time.monotonic())
            except TimeoutError:
                return self.error or LichessError("It is slow to answer.")
        return self.error


@dataclass
class _User:
    status: _Answer[str | None] = field(default_factory=lambda: _Answer(None))  # the id of a game with a clock
    games: _Answer[list[Game]] = field(default_factory=lambda: _Answer([]))
    set_ups: list[str] = field(default_factory=list)  # FENs, from the same answer as `games`
    seen_at: float = 0


class Presence:
    """Keeps Lichess's answers in memory. A user's status is asked for again after `recheck_seconds`."""

    def __init__(self, redis: Redis, lichess: Lichess, recheck_seconds: float) -> None:
        self._redis, self._lichess, self._recheck_seconds = redis, lichess, recheck_seconds
        self._users: dict[str, _User] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._asking: asyncio.Task[None] | None = None
        self._running: dict[str, Moves] = {}
        self._running_until, self._reading = -math.inf, asyncio.Lock()

    async def close(self) -> None:
        tasks = [*self._tasks, *filter(None, [self._asking])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def followed(self, names: Collection[str], seats: Collection[str] = ()) -> Activity:
        """Return what Redis alone knows of these users, who say that they play in `seats`."""
        return await self._sort_out(names, set(seats), [])

    async def activity(
        self,
        names: Collection[str],
        seats: Collection[str] = (),
        *,
        games_seconds: float = math.inf,
        games_needed: bool = False,
    ) -> Activity:
        """Return the running games of one person, who goes by these names and says that they play in `seats`.

        User status shows one game at most, and never a correspondence game. So the list of their running games is
        fetched too, if it is older than `games_seconds` or there is a sign of a game. Where it is `games_needed`, or
        there is such a sign, a failure to get it is a doubt, as any failure of the status is.
        """
        users = {name: self._user(name) for name in {name.casefold() for name in names}}
        for user in users.values():
            if user.status.begin(self._recheck_seconds) and (self._asking is None or self._asking.done()):
                self._asking = asyncio.create_task(self._keep_asking(), context=Context())
        errors = await asyncio.gather(*(user.status.trouble() for user in users.values()))
        ids = {*seats, *filter(None, (user.status.value for user in users.values()))}
        if not (any(errors) or (await self._sort_out(names, ids, [])).playing):
            errors = await asyncio.gather(
                *(self._renew_games(*it, games_seconds, games_needed) for it in users.items())
            )
        found = await self._sort_out(names, ids, [game for user in users.values() for game in user.games.value])
        found = replace(found, set_ups=tuple(fen for user in users.values() for fen in user.set_ups))
        for game_id in found.playing:
            await want(self._redis, game_id)  # or we might never hear of its end
        if not (failed := list(filter(None, errors))):
            return found
        out_of_reach = all(isinstance(error, OutOfReach) for error in failed)
        return replace(found, doubt=str(failed[0]), out_of_reach=out_of_reach)

    async def running_games(self) -> dict[str, Moves]:
        """Return the known moves, by game id, of the followed Lichess games whose players may have no help."""
        asked_at = time.monotonic()
        async with self._reading:  # reading thousands for each request of a flood would fill the event loop
            if asked_at > self._running_until:
                started, updates = time.monotonic(), await overlays.running(self._redis, MAX_COMPARED)
                games = (update.game for update in updates if not update.over and update.source != "broadcast")
                self._running = {game.id: game.moves for game in games if forbids_help(game)}
                self._running_until = started + REUSE_SECONDS * len(updates) / MAX_COMPARED
            return self._running

    def _user(self, name: str) -> _User:
        user = self._users.setdefault(name, _User())
        user.seen_at = time.monotonic()
        if user.seen_at - user.status.answered_at > MEMORY_SECONDS:
            user.status.value, user.games.value = None, [it for it in user.games.value if not _has_clock(it)]
        return user

    async def _sort_out(self, names: Collection[str], ids: set[str], exported: list[Game]) -> Activity:
        """Combine the sources. A game that we know only by its id counts as one with a clock."""
        games = [update.game for name in names for update in await overlays.running_games_of(self._redis, name)]
        games += exported
        stored = await overlays.latest(self._redis, ids | {game.id for game in games})
        over = {update.game.id for update in stored if update.over}
        games += [update.game for update in stored]
        running = [game for game in dict.fromkeys(games) if game.id not in over and forbids_help(game)]
        playing = ids - {game.id for game in games} | {game.id for game in running if not is_clockless(game)}
        return Activity(frozenset(playing), tuple(filter(is_clockless, running)))

    async def _renew_games(self, name: str, user: _User, max_age: float, needed: bool) -> LichessError | None:
        signs = user.status.value is not None or any(map(_has_clock, user.games.value))
        if signs or (user.games.error and max_age < math.inf):
            max_age = min(max_age, self._recheck_seconds)
        if user.games.begin(max_age):
            # In a context of its own, it does not wait behind the client's other requests to Lichess.
            self._tasks.add(task := asyncio.create_task(self._ask_games(name, user), context=Context()))
            task.add_done_callback(self._tasks.discard)
        error = await user.games.trouble() if max_age < math.inf else None
        return error if needed or signs else None

    async def _ask_games(self, name: str, user: _User) -> None:
        outcome: list[Game] | LichessError = LichessError(_NOT_ASKED)
        try:
            with suppress(*CONNECTION_ERRORS):
                exported = await self._lichess.running_games(name)
                outcome = [it.game for it in exported if isinstance(it.game, Game)]
                user.set_ups = [it.set_up for it in exported if it.set_up]
        except NotFound:
            outcome, user.set_ups = [], []
        except LichessError as error:
            outcome = error
        finally:
            user.games.settle(outcome)

    async def _keep_asking(self) -> None:
        """Each request takes other recent viewers along, so that a hundred of them cost no more than one."""
        while waiting := [name for name, user in self._users.items() if user.status.renewed]:
            now = time.monotonic()
            self._users = {name: it for name, it in self._users.items() if now - it.seen_at < MEMORY_SECONDS}
            recent = [name for name, it in self._users.items() if now - it.seen_at < 2 * self._recheck_seconds]
            names = [name for name in dict.fromkeys(waiting + recent) if name in self._users]
            await self._ask_status(names[:STATUS_BATCH])
            await asyncio.sleep(self._recheck_seconds / 5)

    async def _ask_status(self, names: list[str]) -> None:
        games: dict[str, str] | LichessError = LichessError(_NOT_ASKED)
        try:
            with suppress(*CONNECTION_ERRORS):
                found = await self._lichess.user_status(names)
                games = {user.id: user.playing_id or SOME_GAME for user in found if user.playing}
        except LichessError as error:
            games = error
        finally:
            for name in names:
                user = self._users[name]
                before = user.status.value
                user.status.settle(games if isinstance(games, LichessError) else games.get(name))
                if user.status.value != before:  # the end of one game clears the status, though another may go on
                    user.games.tried_at = -math.inf


def _has_clock(game: Game) -> bool:
    return forbids_help(game) and not is_clockless(game)
