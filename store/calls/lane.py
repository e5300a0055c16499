"""Calls: the side that workers answer them on."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple, cast

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from store.calls.client import reply_key, request_key

GROUP = "workers"
REPLY_SECONDS = 60  # for a caller that is reconnecting


class ClaimedCall(NamedTuple):
    entry: bytes
    id: str
    kind: str


class CallLane:
    """One stream of calls, as one worker sees it. A call is that worker's for as long as it keeps renewing it."""

    def __init__(self, redis: Redis, stream: str, worker: str) -> None:
        self._redis = redis
        self._stream = stream
        self._worker = worker

    async def open(self) -> None:
        with suppress(ResponseError):  # the group is there already
            await self._redis.xgroup_create(self._stream, GROUP, id="0", mkstream=True)

    async def take(self, most: int, wait_seconds: float) -> list[ClaimedCall]:
        block = max(round(wait_seconds * 1000), 1)
        streams: Any = await self._redis.xreadgroup(GROUP, self._worker, {self._stream: ">"}, count=most, block=block)
        return [_call(entry, fields) for _, entries in streams or () for entry, fields in entries]

    async def take_over(self, most: int, idle_seconds: float) -> list[ClaimedCall]:
        """Claim the calls that nobody has renewed for this long."""
        idle = round(idle_seconds * 1000)
        pending: Any = await self._redis.xpending_range(self._stream, GROUP, "-", "+", 1000)
        stale = [call["message_id"] for call in pending if call["time_since_delivered"] >= idle][:most]
        claimed: Any = await self._redis.xclaim(self._stream, GROUP, self._worker, idle, stale) if stale else []
        return [_call(entry, fields) for entry, fields in claimed if entry]

    async def renew(self, calls: Collection[ClaimedCall]) -> None:
        if calls:
            await self._redis.xclaim(self._stream, GROUP, self._worker, 0, [call.entry for call in calls], justid=True)

    async def request(self, call: ClaimedCall) -> bytes | None:
        """Return what was asked, or None if the caller has stopped waiting."""
        return cast(bytes | None, await self._redis.get(request_key(call.id)))

    async def finish(self, call: ClaimedCall, reply: bytes | None) -> None:
        pipe = self._redis.pipeline()
        if reply is not None:
            pipe.rpush(reply_key(call.id), reply)
            pipe.expire(reply_key(call.id), REPLY_SECONDS)
        pipe.delete(request_key(call.id))
        pipe.xack(self._stream, GROUP, call.entry)
        pipe.xdel(self._stream, call.entry)
        await pipe.execute()


def _call(entry: bytes, fields: dict[bytes, bytes]) -> ClaimedCall:
    return ClaimedCall(entry, *(fields.get(name, b"").decode(errors="replace") for name in (b"id", b"kind")))
