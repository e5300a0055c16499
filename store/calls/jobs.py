"""Long calls, whose callers poll. Each runs once for its key, however many ask, and its result is kept."""

import asyncio
import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any, Generic

from redis.asyncio import Redis

from games.errors import UserError
from games.scheduling import SHARE
from store.calls.client import MAX_QUEUED, OTHER_CALLS, Reply, Request, request_key, unwrap
from store.connection import run_script
from store.keys import key

MAX_UNFINISHED = 8  # of one kind, for each client
FAILURE_SECONDS = 10  # long enough for those who poll to learn of it; then the job may be tried again
POLL_SECONDS = 0.025

# A job is a hash: `call` (the id of the call that works on it), `keep`, `progress`, `reply` and `done`. That call's id
# is the job's name, a dot and a nonce. Lua: `job` is the job that the call ARGV[1] still works for, if any.
JOB_OF_CALL = f"""
local job = '{key("job", "")}' .. ARGV[1]:match('^[^.]*')
if redis.call('HGET', job, 'call') ~= ARGV[1] then job = nil end
"""

_START = f"""
local job, call, kind, client, request, seconds, keep = unpack(ARGV)
if redis.call('EXISTS', job) == 1 then return 1 end
local own = '{key("jobs", "")}' .. kind .. ':' .. client
for _, earlier in ipairs(redis.call('SMEMBERS', own)) do
    if redis.call('EXISTS', '{request_key("")}' .. earlier) == 0 then redis.call('SREM', own, earlier) end
end
if redis.call('SCARD', own) >= {MAX_UNFINISHED} then return 0 end
redis.call('SET', '{request_key("")}' .. call, request, 'EX', seconds)
redis.call('HSET', job, 'call', call, 'keep', keep, 'progress', 0)
redis.call('EXPIRE', job, seconds)
redis.call('SADD', own, call)
redis.call('EXPIRE', own, seconds)
redis.call('XADD', '{OTHER_CALLS}', 'MAXLEN', '~', {MAX_QUEUED}, '*', 'id', call, 'kind', kind, 'client', client)
return 1
"""

_FORGET = f"redis.call('DEL', ARGV[1], '{request_key('')}' .. (redis.call('HGET', ARGV[1], 'call') or ''))"


class TooManyJobs(UserError):
    """The client has as many unfinished jobs of this kind as they may."""


@dataclass(frozen=True)
class JobState(Generic[Reply]):
    done: bool = False
    progress: float = 0  # from 0 to 1
    result: Reply | None = None  # before it is done, what the worker last reported


@dataclass(frozen=True)
class WorkerJob(Generic[Request, Reply]):
    """A kind of job. A key must name all that the result depends on, the weights included."""

    kind: str
    request: type[Request]
    reply: type[Reply]
    keep_seconds: int = 3600
    max_seconds: int = 900  # from its start, waiting included; then it is dropped

    async def __call__(self, redis: Redis, key: str, request: Request, wait_seconds: float = 0) -> JobState[Reply]:
        """Start the job unless it is under way or done, and return its `state`. Raises TooManyJobs too."""
        call = f"{self._name(key)}.{secrets.token_hex(6)}"
        args = call, self.kind, SHARE.get().client, request.model_dump_json(), self.max_seconds, self.keep_seconds
        if not await run_script(redis, _START, self._hash(key), *args):
            raise TooManyJobs(f"You have {MAX_UNFINISHED} of these under way, which is the limit. Let one finish.")
        return await self.state(redis, key, wait_seconds) or JobState()

    async def state(self, redis: Redis, key: str, wait_seconds: float = 0) -> JobState[Reply] | None:
        """Return how the job stands once it is done or the wait is over, or None if there is no such job.

        Raises Refused or NoAnswer if it has just failed.
        """
        until = time.monotonic() + wait_seconds
        while time.monotonic() < until and not await self._is_over(redis, key):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        fields: Any = await redis.hmget(self._hash(key), ["done", "progress", "reply"])
        done, progress, reply = fields
        if progress is None:
            return None
        return JobState(bool(done), float(progress), self.reply.model_validate_json(unwrap(reply)) if reply else None)

    async def forget(self, redis: Redis, key: str) -> None:
        """Delete the job's request and result, and have its worker stop."""
        await run_script(redis, _FORGET, self._hash(key))

    async def _is_over(self, redis: Redis, key: str) -> bool:
        fields: Any = await redis.hmget(self._hash(key), ["done", "call"])
        return bool(fields[0] or not fields[1])

    def _name(self, job_key: str) -> str:
        return hashlib.sha256(f"{self.kind}:{job_key}".encode(errors="replace")).hexdigest()[:32]

    def _hash(self, job_key: str) -> str:
        return key("job", self._name(job_key))
