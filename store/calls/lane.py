"""Calls: the side that workers answer them on."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple, cast

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from store.calls.client import ANSWERED, reply_key, request_key
from store.calls.jobs import FAILURE_SECONDS, JOB_OF_CALL
from store.connection import run_script

GROUP = "workers"
REPLY_SECONDS = 60  # for a caller that is reconnecting

_REPORT = f"""
{JOB_OF_CALL}
if job then
    redis.call('HSET', job, 'progress', ARGV[2])
    if ARGV[3] ~= '' then redis.call('HSET', job, 'reply', '{ANSWERED.decode()}' .. ARGV[3]) end
end
"""

_FINISH = f"""
{JOB_OF_CALL}
local stream, entry, reply = unpack(ARGV, 2)
local wanted = redis.call('DEL', '{request_key("")}' .. ARGV[1]) == 1 and reply ~= ''
if wanted and job then
    local answered = reply:sub(1, 1) == '{ANSWERED.decode()}'
    redis.call('HSET', job, 'reply', reply, 'progress', 1, 'done', 1)
    redis.call('EXPIRE', job, answered and redis.call('HGET', job, 'keep') or {FAILURE_SECONDS})
elseif wanted then
    redis.call('RPUSH', '{reply_key("")}' .. ARGV[1], reply)
    redis.call('EXPIRE', '{reply_key("")}' .. ARGV[1], {REPLY_SECONDS})
end
redis.call('XACK', stream, '{GROUP}', entry)
redis.call('XDEL', stream, entry)
"""


class ClaimedCall(NamedTuple):
    entry: bytes
    id: str
    kind: str
    client: str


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

    async def renew(self, calls: Collection[ClaimedCall]) -> list[ClaimedCall]:
        """Renew the calls, and return those that nobody waits for any more."""
        if not (calls := list(calls)):
            return []
        pipe = self._redis.pipeline(transaction=False)
        pipe.xclaim(self._stream, GROUP, self._worker, 0, [call.entry for call in calls], justid=True)
        for call in calls:
            pipe.exists(request_key(call.id))
        _, *wanted = await pipe.execute()
        return [call for call, is_wanted in zip(calls, wanted, strict=True) if not is_wanted]

    async def request(self, call: ClaimedCall) -> bytes | None:
        """Return what was asked, or None if the caller has stopped waiting."""
        return cast(bytes | None, await self._redis.get(request_key(call.id)))

    async def report(self, call: ClaimedCall, progress: float, partial: str) -> None:
        """Note how far a job has come, and its result so far if `partial` is not empty."""
        await run_script(self._redis, _REPORT, call.id, progress, partial)

    async def finish(self, call: ClaimedCall, reply: bytes) -> None:
        """Hand over the reply if it is still wanted, and take the call out of the stream."""
        await run_script(self._redis, _FINISH, call.id, self._stream, call.entry, reply)


def _call(entry: bytes, fields: dict[bytes, bytes]) -> ClaimedCall:
    names = ClaimedCall._fields[1:]
    return ClaimedCall(entry, *(fields.get(name.encode(), b"").decode(errors="replace") for name in names))
