"""Review jobs. One task reads the event; it leaves one task for each player, which any worker may take.

A task stays in the queue until its result is stored. Its score is its place in line, or the end of its lease while a
worker has it, so a killed worker's task comes up again by itself.
"""

import json
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from games.errors import UserError
from store import scrub
from store.connection import run_script
from store.keys import key
from store.leases import NOW

State = Literal["queued", "running", "done", "failed", "cancelled"]

TASKS = key("review-tasks")
READ_EVENT = "event"
MAX_ATTEMPTS = 4
MAX_ACTIVE, MAX_KEPT = 5, 200  # for each key


class TooManyReviews(UserError):
    """The key has as many reviews under way, or kept, as it may."""


class Job(BaseModel):
    format: int = 1
    id: str
    title: str
    state: State
    created: datetime
    players: int = Field(0, description="0 until the event has been read.")
    players_done: int = 0
    error: str | None = None
    notes: list[str] = Field(
        [], description="What was assumed, joined or not matched. Known once the event has been read."
    )


class ReviewTask(NamedTuple):
    job: str
    part: str  # READ_EVENT, or a player's number
    token: str
    attempt: int


# A job has four keys: itself; `:input`, a list of what was submitted; `:work`, its cases and claims; `:results`.
_PRELUDE = f"""{NOW}
local tasks, job, id = '{TASKS}', '{key("review")}:' .. ARGV[1], ARGV[1]
local function active(name)
    local state = redis.call('HGET', name, 'state')
    return state == 'queued' or state == 'running'
end
local function stop(state)
    redis.call('ZREM', tasks, id .. ':{READ_EVENT}')
    for part = 0, (redis.call('HGET', job, 'players') or 0) - 1 do redis.call('ZREM', tasks, id .. ':' .. part) end
    redis.call('UNLINK', job .. ':input', job .. ':work')
    if state ~= 'done' then redis.call('UNLINK', job .. ':results') end
    redis.call('HSET', job, 'state', state)
end
"""
_HOLDER_ONLY = f"""{_PRELUDE}
local part = ARGV[2]
local task = id .. ':' .. part
if redis.call('HGET', job .. ':work', 'holder:' .. part) ~= ARGV[3] then return 0 end
"""
_SUBMIT = f"""{_PRELUDE}
local owned, running = redis.call('ZRANGE', ARGV[2], 0, -1), 0
if #owned >= {MAX_KEPT} then return 'kept' end
for _, other in ipairs(owned) do
    if active('{key("review")}:' .. other) then running = running + 1 end
end
if running >= {MAX_ACTIVE} then return 'active' end
redis.call('HSET', job, 'format', 1, 'id', id, 'state', 'queued', 'title', ARGV[3], 'created', ARGV[4])
for i = 5, #ARGV do redis.call('RPUSH', job .. ':input', ARGV[i]) end
redis.call('ZADD', ARGV[2], now, id)
redis.call('ZADD', tasks, -1, id .. ':{READ_EVENT}')
"""
_CLAIM = f"""{_PRELUDE}
local task = redis.call('ZRANGEBYSCORE', tasks, '-inf', now, 'LIMIT', 0, 1)[1]
if not task then return end
local claimed, part = string.match(task, '(.*):(.*)')
job = job .. claimed
redis.call('ZADD', tasks, now + ARGV[3], task)
redis.call('HSET', job, 'state', 'running')
redis.call('HSET', job .. ':work', 'holder:' .. part, ARGV[2])
return {{claimed, part, redis.call('HINCRBY', job .. ':work', 'attempts:' .. part, 1)}}
"""
_RENEW = _HOLDER_ONLY + "redis.call('ZADD', tasks, 'XX', now + ARGV[4], task) return 1"
_RELEASE = f"""{_HOLDER_ONLY}
redis.call('HDEL', job .. ':work', 'holder:' .. part)
redis.call('HINCRBY', job .. ':work', 'attempts:' .. part, -1)
redis.call('ZADD', tasks, 'XX', 0, task)
"""
_FINISH = f"""{_HOLDER_ONLY}
redis.call('HDEL', job .. ':work', 'holder:' .. part, part)
redis.call('ZREM', tasks, task)
redis.call('HSET', job .. ':results', part, ARGV[4])
if part == '{READ_EVENT}' then
    redis.call('UNLINK', job .. ':input')
    redis.call('HSET', job, 'title', ARGV[5], 'players', #ARGV - 5)
    for number = 0, #ARGV - 6 do
        redis.call('HSET', job .. ':work', number, ARGV[number + 6])
        redis.call('ZADD', tasks, number, id .. ':' .. number)  -- so jobs take turns, and a small one ends soon
    end
elseif redis.call('HINCRBY', job, 'players_done', 1) == tonumber(redis.call('HGET', job, 'players')) then
    stop('done')
end
"""
_FAIL = _HOLDER_ONLY + "stop('failed') redis.call('HSET', job, 'error', ARGV[4])"
_CANCEL = _PRELUDE + "if active(job) then stop('cancelled') end"
_DELETE = _PRELUDE + "stop('cancelled') redis.call('UNLINK', job) redis.call('ZREM', ARGV[2], id)"


async def submit(redis: Redis, owner: str, title: str, inputs: Sequence[bytes]) -> Job:
    job = Job(id=secrets.token_hex(8), title=title, state="queued", created=datetime.now(UTC))
    refusal = await run_script(redis, _SUBMIT, job.id, _owned(owner), title, job.created.isoformat(), *inputs)
    if refusal == b"active":
        raise TooManyReviews(f"A key may have {MAX_ACTIVE} reviews under way. Wait for one, or cancel it.")
    if refusal:
        raise TooManyReviews(f"A key may keep {MAX_KEPT} reviews. Save an old one and delete it.")
    return job


async def find(redis: Redis, owner: str, job_id: str) -> Job | None:
    """Return the job, unless it is another key's."""
    found = await _jobs(redis, [job_id]) if await redis.zscore(_owned(owner), job_id) is not None else []
    return found[0] if found else None


async def listed(redis: Redis, owner: str) -> list[Job]:
    """Return a key's jobs, newest first."""
    ids: list[bytes] = await redis.zrevrange(_owned(owner), 0, -1)  # type: ignore[assignment]
    return await _jobs(redis, [each.decode() for each in ids])


async def results(redis: Redis, job_id: str) -> tuple[bytes, list[bytes]] | None:
    """Return the event's summary, and each player's finding."""
    stored: dict[bytes, bytes] = await redis.hgetall(key("review", job_id, "results"))  # type: ignore[assignment]
    return (stored.pop(READ_EVENT.encode()), list(stored.values())) if stored else None


async def cancel(redis: Redis, job_id: str) -> None:
    await run_script(redis, _CANCEL, job_id)
    await scrub.request(redis)


async def delete(redis: Redis, owner: str, job_id: str) -> None:
    await run_script(redis, _DELETE, job_id, _owned(owner))
    await scrub.request(redis)


async def claim(redis: Redis, lease_seconds: float) -> ReviewTask | None:
    token = secrets.token_hex(8)
    found = await run_script(redis, _CLAIM, "", token, lease_seconds)
    return ReviewTask(found[0].decode(), found[1].decode(), token, found[2]) if found else None


async def inputs_of(redis: Redis, task: ReviewTask) -> list[bytes]:
    """Return what was submitted, or the player's case. It is empty once the job has been stopped."""
    found: list[bytes | None]
    if task.part == READ_EVENT:
        found = await redis.lrange(key("review", task.job, "input"), 0, -1)  # type: ignore[assignment]
    else:
        found = [await redis.hget(key("review", task.job, "work"), task.part)]  # type: ignore[list-item]
    return [each for each in found if each is not None]


async def renew(redis: Redis, task: ReviewTask, lease_seconds: float) -> bool:
    """Extend the lease. Return False once the job has been stopped, or the task has gone to another worker."""
    return bool(await run_script(redis, _RENEW, *task[:3], lease_seconds))


async def release(redis: Redis, task: ReviewTask) -> None:
    await run_script(redis, _RELEASE, *task[:3])


async def finish(redis: Redis, task: ReviewTask, outputs: Sequence[bytes]) -> None:
    """Store a task's outputs: a player's finding, or the event's summary and title followed by its cases."""
    await run_script(redis, _FINISH, *task[:3], *outputs)


async def fail(redis: Redis, task: ReviewTask, message: str) -> None:
    await run_script(redis, _FAIL, *task[:3], message.encode(errors="replace"))


async def _jobs(redis: Redis, ids: Sequence[str]) -> list[Job]:
    pipe = redis.pipeline()
    for job_id in ids:
        pipe.hgetall(key("review", job_id))
        pipe.hget(key("review", job_id, "results"), READ_EVENT)
    found = await pipe.execute()
    return [
        Job.model_validate(
            {name.decode(): value.decode() for name, value in row.items()}
            | {"notes": json.loads(summary or "{}").get("notes", [])}
        )
        for row, summary in zip(found[::2], found[1::2], strict=True)
        if row
    ]


def _owned(owner: str) -> str:
    return key("reviews-of", owner)
