"""Review jobs. A job goes through STAGES, each of one task or of one for each player, which any worker may take.

A task stays in its job's queue until its result is stored. Its score is its place in line, or the end of its lease
while a worker has it, so a killed worker's task comes up again by itself.

Tasks are run in pieces. Each piece's cost is charged to its job, and the job that has been charged least goes next.
"""

import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from games.errors import UserError
from store import reserve, scrub
from store.connection import run_script
from store.keys import key
from store.leases import NOW

State = Literal["queued", "running", "done", "failed", "cancelled"]
Stage = Literal["read", "screen", "field", "examine", "report"]

STAGES = get_args(Stage)
TURNS = key("review-turns")  # the jobs under way, by the seconds charged to each
MAX_ATTEMPTS = 4
MAX_ACTIVE, MAX_KEPT = 5, 200  # for each key
MAX_EDITIONS = 50
HEAD_START_SECONDS = 0.5  # of a new job, so that its short first tasks do not each wait for a piece of every other job
MAX_DEBT_SECONDS = 5  # a job that had spare workers to itself does not pay for that later

_FIRST_QUEUE = key("review-tasks")  # where releases up to 0.3.0 queued every job's tasks
_FIRST_SUMMARY = b"event"  # among the `:results` that they kept in place of a report


class TooManyReviews(UserError):
    """The key has as many reviews under way, or kept, as it may."""


class CannotExtend(UserError):
    """Nothing can be added to this review, or not now."""


class Job(BaseModel):
    format: int = 1
    id: str
    title: str
    state: State = Field(description="Of the latest submission. If that fails, the review stays as it was before.")
    created: datetime
    url: str = Field("", description="The address that its games last came from, if any.")
    stage: Stage = "read"
    progress: str = Field("", description="How far a long search has got.")
    players: int = Field(0, description="0 until the event has been read.")
    players_screened: int = 0
    players_done: int = 0
    editions: int = Field(0, description="Its finished reports. Each addition makes another.")
    error: str | None = None
    notes: list[str] = Field(
        [], description="What was assumed, joined or not matched. Known once the event has been read."
    )


class ReviewTask(NamedTuple):
    job: str
    part: str  # the stage, and the player's number if it has one for each: "screen:12"
    token: str
    attempt: int

    @property
    def stage(self) -> Stage:
        return self.part.partition(":")[0]  # type: ignore[return-value]


# Beside its hash, a job has `:reports` and `:event`, which stay, and while it is under way `:input` (what was
# submitted), `:tasks`, and `:work` (the claims, and what each task has left for later ones).
_PRELUDE = f"""{NOW}
local turns, prefix, id = '{TURNS}', '{key("review")}:', ARGV[1]
local job = prefix .. id
local function least() return tonumber(redis.call('ZRANGE', turns, 0, 0, 'WITHSCORES')[2] or 0) end
local function jobs_of(owner)
    local count = 0
    for _, other in ipairs(redis.call('ZRANGE', turns, 0, -1)) do
        if redis.call('HGET', prefix .. other, 'owner') == owner then count = count + 1 end
    end
    return count
end
local function start(first_input)
    for i = first_input, #ARGV do redis.call('RPUSH', job .. ':input', ARGV[i]) end
    redis.call('HSET', job, 'state', 'queued', 'stage', 'read', 'players', 0, 'players_screened', 0, 'players_done', 0)
    redis.call('HDEL', job, 'error')
    redis.call('ZADD', job .. ':tasks', 0, 'read')
    redis.call('ZADD', turns, least() - {HEAD_START_SECONDS}, id)
end
local function stop(state)
    redis.call('ZREM', turns, id)
    redis.call('UNLINK', job .. ':input', job .. ':work', job .. ':tasks', job .. ':results')
    redis.call('HSET', job, 'state', state, 'progress', '')
end
local function active()
    local state = redis.call('HGET', job, 'state')
    return state == 'queued' or state == 'running'
end
"""
_HOLDER_ONLY = f"""{_PRELUDE}
local part, work, tasks = ARGV[2], job .. ':work', job .. ':tasks'
if redis.call('HGET', work, 'holder:' .. part) ~= ARGV[3] then return 0 end
"""
_SUBMIT = f"""{_PRELUDE}
if redis.call('ZCARD', ARGV[2]) >= {MAX_KEPT} then return 'kept' end
if jobs_of(ARGV[2]) >= {MAX_ACTIVE} then return 'active' end
redis.call('HSET', job, 'format', 1, 'id', id, 'owner', ARGV[2], 'title', ARGV[3], 'created', ARGV[4])
redis.call('ZADD', ARGV[2], now, id)
start(5)
"""
_EXTEND = f"""{_PRELUDE}
if active() then return 'busy' end
if redis.call('EXISTS', job .. ':event') == 0 then return 'gone' end
if redis.call('HLEN', job .. ':reports') >= {MAX_EDITIONS} then return 'editions' end
if jobs_of(ARGV[2]) >= {MAX_ACTIVE} then return 'active' end
redis.call('HSET', job, 'owner', ARGV[2])
start(3)
"""
_CLAIM = f"""{_PRELUDE}
for _, task in ipairs(redis.call('ZRANGE', '{_FIRST_QUEUE}', 0, -1)) do
    id = string.match(task, '(.*):')
    job = prefix .. id
    if active() and redis.call('EXISTS', job .. ':input') == 1 then
        start(#ARGV + 1)
    elseif active() then
        stop('failed')
        redis.call('HSET', job, 'error', 'The server was upgraded in the middle of this review. Submit it again.')
    end
end
redis.call('UNLINK', '{_FIRST_QUEUE}')
local ready = {{}}
for i = 4, #ARGV do ready[ARGV[i]] = true end
for _, next_id in ipairs(redis.call('ZRANGE', turns, 0, -1)) do
    if ready[next_id] then return {{next_id}} end
    job = prefix .. next_id
    local part = redis.call('ZRANGEBYSCORE', job .. ':tasks', '-inf', now, 'LIMIT', 0, 1)[1]
    if part then
        redis.call('ZADD', job .. ':tasks', now + ARGV[3], part)
        redis.call('HSET', job, 'state', 'running')
        redis.call('HSET', job .. ':work', 'holder:' .. part, ARGV[2])
        return {{next_id, part, redis.call('HINCRBY', job .. ':work', 'attempts:' .. part, 1)}}
    end
end
"""
# A key's jobs divide its share: with three under way, each is charged threefold.
_CHARGE = f"""{_HOLDER_ONLY}
local owner = redis.call('HGET', job, 'owner')
local charged = math.min(tonumber(redis.call('ZSCORE', turns, id)), least() + {MAX_DEBT_SECONDS})
redis.call('ZADD', turns, 'XX', charged + ARGV[4] * (owner and jobs_of(owner) or 1), id)
redis.call('HSET', job, 'progress', ARGV[5])
"""
_RENEW = _HOLDER_ONLY + "redis.call('ZADD', tasks, 'XX', now + ARGV[4], part) return 1"
_RELEASE = f"""{_HOLDER_ONLY}
redis.call('HDEL', work, 'holder:' .. part)
redis.call('HINCRBY', work, 'attempts:' .. part, -1)
redis.call('ZADD', tasks, 'XX', 0, part)
"""
_FINISH = f"""{_HOLDER_ONLY}
local stage = string.match(part, '%a+')
redis.call('HDEL', work, 'holder:' .. part)
redis.call('ZREM', tasks, part)
for i = 4, #ARGV, 2 do
    local shown = string.match(ARGV[i], '^job:(.*)')
    redis.call('HSET', shown and job or work, shown or ARGV[i], ARGV[i + 1])
end
if stage == 'read' then redis.call('UNLINK', job .. ':input') end
if stage == 'screen' then redis.call('HINCRBY', job, 'players_screened', 1) end
if stage == 'examine' then redis.call('HINCRBY', job, 'players_done', 1) end
if stage == 'report' then
    redis.call('HSET', job .. ':reports', redis.call('HINCRBY', job, 'editions', 1), redis.call('HGET', work, 'report'))
    redis.call('SET', job .. ':event', redis.call('HGET', work, 'event'))
    stop('done')
elseif redis.call('ZCARD', tasks) == 0 then
    stage = ({{{", ".join(f"{one} = '{two}'" for one, two in pairwise(STAGES))}}})[stage]
    redis.call('HSET', job, 'stage', stage)
    if stage == 'screen' or stage == 'examine' then
        for n = 0, redis.call('HGET', job, 'players') - 1 do redis.call('ZADD', tasks, n, stage .. ':' .. n) end
    else
        redis.call('ZADD', tasks, 0, stage)
    end
end
"""
_FAIL = _HOLDER_ONLY + "stop('failed') redis.call('HSET', job, 'error', ARGV[4])"
_CANCEL = _PRELUDE + "if active() then stop('cancelled') end"
_DELETE = f"""{_PRELUDE}
stop('cancelled')
redis.call('UNLINK', job, job .. ':reports', job .. ':event')
redis.call('ZREM', ARGV[2], id)
"""
_REFUSALS = {
    b"active": (TooManyReviews, f"A key may have {MAX_ACTIVE} reviews under way. Wait for one, or cancel it."),
    b"kept": (TooManyReviews, f"A key may keep {MAX_KEPT} reviews. Save an old one and delete it."),
    b"busy": (CannotExtend, "The review is under way. Wait for it, or cancel it."),
    b"editions": (CannotExtend, f"A review may have {MAX_EDITIONS} editions. Submit the event as a new one."),
    b"gone": (CannotExtend, "This review did not keep its games. Submit all of the event as a new one."),
}


async def submit(redis: Redis, owner: str, title: str, inputs: Sequence[bytes]) -> Job:
    """Queue a new job. Raises TooManyReviews."""
    job = Job(id=secrets.token_hex(8), title=title, state="queued", created=datetime.now(UTC))
    _check(await run_script(redis, _SUBMIT, job.id, _owned(owner), title, job.created.isoformat(), *inputs))
    return job


async def extend(redis: Redis, owner: str, job_id: str, inputs: Sequence[bytes]) -> None:
    """Queue a job again with more input. Its reports stay. Raises TooManyReviews or CannotExtend."""
    _check(await run_script(redis, _EXTEND, job_id, _owned(owner), *inputs))


async def find(redis: Redis, owner: str, job_id: str) -> Job | None:
    """Return the job, unless it is another key's."""
    found = await _jobs(redis, [job_id]) if await redis.zscore(_owned(owner), job_id) is not None else []
    return found[0] if found else None


async def listed(redis: Redis, owner: str) -> list[Job]:
    """Return a key's jobs, newest first."""
    ids: list[bytes] = await redis.zrevrange(_owned(owner), 0, -1)  # type: ignore[assignment]
    return await _jobs(redis, [each.decode() for each in ids])


async def report(redis: Redis, job_id: str, edition: int) -> bytes | None:
    """Return that edition of the report, from 1, as compressed JSON."""
    return await redis.hget(key("review", job_id, "reports"), str(edition))  # type: ignore[return-value]


async def findings(redis: Redis, job_id: str) -> tuple[bytes, list[bytes]] | None:
    """Return what a release up to 0.3.0 stored in place of a report: the event's summary, and each player's finding."""
    stored: dict[bytes, bytes] = await redis.hgetall(key("review", job_id, "results"))  # type: ignore[assignment]
    return (stored.pop(_FIRST_SUMMARY), list(stored.values())) if stored else None


async def cancel(redis: Redis, job_id: str) -> None:
    await run_script(redis, _CANCEL, job_id)
    await scrub.request(redis)


async def delete(redis: Redis, owner: str, job_id: str) -> None:
    await reserve.make_room(redis)
    await run_script(redis, _DELETE, job_id, _owned(owner))
    await scrub.request(redis)


async def next_turn(redis: Redis, lease_seconds: float, ready: Collection[str] = ()) -> ReviewTask | str | None:
    """Return what to work on: a task, now leased, or else one of the `ready` jobs, whose task the caller has paused."""
    token = secrets.token_hex(8)
    match await run_script(redis, _CLAIM, "", token, lease_seconds, *ready):
        case [job, part, attempt]:
            return ReviewTask(job.decode(), part.decode(), token, attempt)
        case [job]:
            return str(job.decode())
    return None


async def charge(redis: Redis, task: ReviewTask, seconds: float, progress: str = "") -> None:
    """Charge a piece of work to the task's job."""
    await run_script(redis, _CHARGE, *task[:3], seconds, progress)


async def inputs_of(redis: Redis, task: ReviewTask) -> list[bytes] | None:
    """Return what the task's stage works on, or None once the job has been stopped."""
    job, number = key("review", task.job), task.part.partition(":")[2]
    found: list[bytes | None]
    if task.stage == "read":
        kept, submitted = await redis.get(f"{job}:event"), await redis.lrange(f"{job}:input", 0, -1)
        return [kept or b"", *submitted] if submitted else None  # type: ignore[list-item]
    players = range(int(await redis.hget(job, "players") or 0))
    names = {
        "screen": ["calibration", f"case:{number}"],
        "field": ["calibration", *(f"screen:{each}" for each in players)],
        "examine": ["calibration", "field", f"case:{number}"],
        "report": ["summary", "field", *(f"examine:{each}" for each in players)],
    }
    found = await redis.hmget(f"{job}:work", names[task.stage])  # type: ignore[assignment]
    return None if None in found else found  # type: ignore[return-value]


async def renew(redis: Redis, task: ReviewTask, lease_seconds: float) -> bool:
    """Extend the lease. Return False once the job has been stopped, or the task has gone to another worker."""
    return bool(await run_script(redis, _RENEW, *task[:3], lease_seconds))


async def release(redis: Redis, task: ReviewTask) -> None:
    await run_script(redis, _RELEASE, *task[:3])


async def finish(redis: Redis, task: ReviewTask, outputs: Mapping[str, bytes]) -> None:
    """Store a task's outputs under the names that `inputs_of` reads. One named `job:X` sets the job's field X."""
    await run_script(redis, _FINISH, *task[:3], *(each for pair in outputs.items() for each in pair))


async def fail(redis: Redis, task: ReviewTask, message: str) -> None:
    await run_script(redis, _FAIL, *task[:3], message.encode(errors="replace"))


def _check(refusal: bytes | None) -> None:
    if refusal:
        kind, message = _REFUSALS[refusal]
        raise kind(message)


async def _jobs(redis: Redis, ids: Sequence[str]) -> list[Job]:
    pipe = redis.pipeline(transaction=False)  # a Redis that is out of memory refuses transactions
    for job_id in ids:
        pipe.hgetall(key("review", job_id))
        pipe.hget(key("review", job_id, "results"), _FIRST_SUMMARY.decode())
    found, jobs = await pipe.execute(), []
    for row, summary in zip(found[::2], found[1::2], strict=True):
        if fields := {name.decode(): value.decode() for name, value in row.items()}:
            fields["notes"] = json.loads(summary).get("notes", []) if summary else json.loads(fields.get("notes", "[]"))
            jobs.append(Job.model_validate({"editions": int(fields["state"] == "done")} | fields))
    return jobs


def _owned(owner: str) -> str:
    return key("reviews-of", owner)
