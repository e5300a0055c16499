"""Hearing that a game's overlay has changed: one Redis connection for any number of followers."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, Self

from redis.asyncio import Redis

from store.connection import CONNECTION_ERRORS
from store.keys import key, notice_channel

log = logging.getLogger(__name__)

_KEEP_OPEN = key("no-notices")  # a subscription that stays, so that there is always something to read


class NewPly(NamedTuple):
    """What a notice carries when a single record was stored, so that followers need not read it."""

    over: bytes  # the revision that it replaced
    revision: bytes
    update: bytes
    record: bytes


class Changes:
    """Yields the first ply whose record has changed since the last time; 0 at the start and after an outage.

    Notices that come while the follower is busy are merged, so a slow one costs no memory and misses nothing.
    """

    def __init__(self) -> None:
        self._first = 0
        self._changed = asyncio.Event()
        self.new_ply: NewPly | None = None  # of the last change, unless that was merged from several notices

    def note(self, first: int, new_ply: NewPly | None = None) -> None:
        self._first, self.new_ply = (min(self._first, first), None) if self._changed.is_set() else (first, new_ply)
        self._changed.set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> int:
        await self._changed.wait()
        self._changed.clear()
        return self._first


class Notices:
    """One subscription to games' changes for a whole process. Enter it once, and `follow` each game."""

    def __init__(self, redis: Redis) -> None:
        self._pubsub = redis.pubsub()
        self._followers: dict[bytes, set[Changes]] = {}
        self._stale: set[bytes] = set()  # channels that gained a first follower or lost the last
        self._followers_changed = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._stay_connected())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    @asynccontextmanager
    async def follow(self, game_id: str) -> AsyncIterator[Changes]:
        channel, changes = notice_channel(game_id).encode(), Changes()
        followers = self._followers.setdefault(channel, set())
        if followers:
            changes.note(0)  # the first follower gets this when Redis confirms the subscription
        else:
            self._mark_stale(channel)
        followers.add(changes)
        try:
            yield changes
        finally:
            followers.remove(changes)
            if not followers:
                del self._followers[channel]
                self._mark_stale(channel)

    def _mark_stale(self, channel: bytes) -> None:
        self._stale.add(channel)
        self._followers_changed.set()

    async def _stay_connected(self) -> None:
        while True:
            try:
                self._stale.clear()
                await self._pubsub.subscribe(_KEEP_OPEN, *self._followers)
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._listen())
                    tasks.create_task(self._keep_subscribed())
            except* CONNECTION_ERRORS:
                log.warning("Redis is away; overlays will catch up when it is back")
            finally:
                with suppress(*CONNECTION_ERRORS):
                    await self._pubsub.aclose()
            await asyncio.sleep(0.5)

    async def _listen(self) -> None:
        async for message in self._pubsub.listen():
            if message["type"] != "unsubscribe":
                first, *rest = message["data"].split(b"\n", 4) if message["type"] == "message" else [b""]
                new_ply = NewPly(*rest) if len(rest) == len(NewPly._fields) else None
                for changes in self._followers.get(message["channel"], ()):
                    changes.note(int(first) if first.isdigit() else 0, new_ply)

    async def _keep_subscribed(self) -> None:
        while True:
            await self._followers_changed.wait()
            self._followers_changed.clear()
            stale, self._stale = self._stale, set()
            if left := [channel for channel in stale if channel not in self._followers]:
                await self._pubsub.unsubscribe(*left)
            if followed := [channel for channel in stale if channel in self._followers]:
                await self._pubsub.subscribe(*followed)
