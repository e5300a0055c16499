"""Who is in a running game: by our own games, by Lichess's user status, and by their own word."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from redis.asyncio import Redis

from games.lichess.client import STATUS_BATCH, Lichess, LichessError
from insight.access import forbids_help
from store.connection import CONNECTION_ERRORS
from store.keys import key, records_key
from store.live import overlays
from store.live.wanted import want

PATIENCE = 3  # seconds that a request waits for Lichess
STATUS_SECONDS = 1800  # while Lichess does not answer, its last word stands this long
MEMORY_SECONDS = 3 * 3600
UNSEEN_SECONDS = 120  # a claimed game that never arrives, such as a variant, stops counting
MAX_REMEMBERED = 10
SOME_GAME = "?"
NO_RECORDS = 10**6


class KnownPlaying(NamedTuple):
    names: set[str]
    seats: set[str]


class Presence:
    def __init__(self, redis: Redis, lichess: Lichess, recheck_seconds: float) -> None:
        self._redis, self._lichess, self._recheck_seconds = redis, lichess, recheck_seconds
        self._waiting: dict[str, tuple[asyncio.Event, float]] = {}
        self._recent: dict[str, float] = {}
        self._asking: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if self._asking:
            self._asking.cancel()
            await asyncio.wait([self._asking])

    async def remember(self, account: str | None, names: Collection[str], seats: Collection[str]) -> KnownPlaying:
        """Note the names and games that somebody has claimed; None is a loopback server's owner."""
        now = time.time()
        pipe = self._redis.pipeline(transaction=False)
        for kind, claimed in (("names", [name.casefold() for name in names]), ("seats", seats)):
            if claimed:
                memory = _memory_key(account, kind)
                pipe.zadd(memory, dict.fromkeys(claimed, now))
                pipe.zremrangebyrank(memory, 0, -MAX_REMEMBERED - 1)
                pipe.expire(memory, MEMORY_SECONDS)
        for kind in ("names", "seats"):
            pipe.zrangebyscore(_memory_key(account, kind), now - MEMORY_SECONDS, "+inf", withscores=True)
        *_, known_names, known_seats = await pipe.execute()
        return KnownPlaying(
            {name.decode() for name, _ in known_names},
            {
                seat.decode()
                for seat, when in known_seats
                if now - when < UNSEEN_SECONDS or await self._redis.exists(records_key(seat.decode()))
            },
        )

    async def forget(self, name: str) -> None:
        pipe = self._redis.pipeline()
        pipe.delete(_memory_key(name, "names"), _memory_key(name, "seats"), _status_key(name), _checked_key(name))
        pipe.zrem(_memory_key(None, "names"), name.casefold())
        await pipe.execute()

    async def playing(self, names: Collection[str], seats: Collection[str], *, ask_lichess: bool) -> frozenset[str]:
        """The ids of their running games against a person or a bot. A game that we cannot see counts as one."""
        games = {
            update.game.id: update for name in names for update in await overlays.running_games_of(self._redis, name)
        }
        ids = {*games, *seats}
        if ask_lichess:
            ids.update(filter(None, await asyncio.gather(*map(self.game_on_lichess, names))))
        playing = set()
        for game_id in ids:
            stored = None if game_id in games else await overlays.read(self._redis, game_id, NO_RECORDS)
            update = stored.update if stored else games.get(game_id)
            if update is None or forbids_help(update):
                playing.add(game_id)
                if ask_lichess:
                    await want(self._redis, game_id)  # or we might never hear of its end
        return frozenset(playing)

    async def game_on_lichess(self, name: str) -> str | None:
        """The real-time game that Lichess says this user is in."""
        name, now = name.casefold(), time.monotonic()
        self._recent[name] = now
        if not await self._redis.exists(_checked_key(name)):
            answered, since = self._waiting.setdefault(name, (asyncio.Event(), now))
            if self._asking is None or self._asking.done():
                self._asking = asyncio.create_task(self._keep_asking())
            with suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), since + PATIENCE - now)
        game_id = await self._redis.get(_status_key(name))
        return game_id.decode() if isinstance(game_id, bytes) else None

    async def _keep_asking(self) -> None:
        """Each request takes other recent viewers along, so that a hundred of them cost no more than one."""
        while self._waiting:
            lately = time.monotonic() - 2 * self._recheck_seconds
            self._recent = {name: seen for name, seen in self._recent.items() if seen > lately}
            names = list(dict.fromkeys([*self._waiting, *self._recent]))[:STATUS_BATCH]
            with suppress(*CONNECTION_ERRORS):
                await self._ask(names)
            for name in self._waiting.keys() & names:
                self._waiting.pop(name)[0].set()
            await asyncio.sleep(self._recheck_seconds / 5)

    async def _ask(self, names: list[str]) -> None:
        pipe = self._redis.pipeline()
        with suppress(LichessError):
            users = await self._lichess.user_status(names)
            games = {user.id: user.playing_id or SOME_GAME for user in users if user.playing}
            for name in names:
                if name in games:
                    pipe.set(_status_key(name), games[name], ex=STATUS_SECONDS)
                else:
                    pipe.delete(_status_key(name))
        for name in names:
            pipe.set(_checked_key(name), 1, px=max(round(self._recheck_seconds * 1000), 1))
        await pipe.execute()


def _memory_key(account: str | None, kind: str) -> str:
    return key("claimed", kind, account.casefold() if account else "")


def _status_key(name: str) -> str:
    return key("status", name.casefold())


def _checked_key(name: str) -> str:
    return key("status-checked", name.casefold())
