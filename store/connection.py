"""The one way to reach Redis."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff

from store.keys import key

# Redis is down, restarting or still loading its data: worth waiting for.
CONNECTION_ERRORS = (exceptions.ConnectionError, exceptions.TimeoutError)
DISK_FULL = "Redis cannot write to its disk, which may be full, so nothing can be stored or computed."

# Once a script has written, Redis lets it finish whatever its memory. Deleting nothing counts as a write.
_DESPITE_MEMORY = f"""
redis.call('DEL', '{key("nothing")}')
local reply
for _, command in ipairs(cjson.decode(ARGV[1])) do reply = redis.call(unpack(command)) end
return reply
"""


def connect(url: str) -> Redis:
    """Return a client that speaks bytes and connects on first use. Close it with `aclose()` or `async with`."""
    pool = BlockingConnectionPool.from_url(
        url,
        protocol=2,
        max_connections=512,  # each call that awaits a worker holds one
        socket_connect_timeout=5,
        socket_timeout=None,  # blocking reads set their own; keep-alives find a dead peer
        retry=Retry(ExponentialBackoff(cap=0.2, base=0.05), 2),
        **({} if url.startswith("unix:") else {"socket_keepalive": True}),
    )
    return Redis.from_pool(pool)


async def run_script(redis: Redis, source: str, *args: bytes | str | float) -> Any:
    """Run a Lua script, atomically. Our scripts take key names as arguments, so Redis Cluster will not do."""
    return await redis.register_script(source)(args=args)


async def write_despite_memory(redis: Redis, *commands: tuple[str | float, ...]) -> Any:
    """Run the commands atomically even if Redis is out of memory, and return the last reply. It is for erasing."""
    return await run_script(redis, _DESPITE_MEMORY, json.dumps([list(map(str, command)) for command in commands]))


def why_full(error: BaseException) -> str | None:
    """Return the cause as a sentence if this is Redis refusing a write for want of room, and otherwise None."""
    if not isinstance(error, exceptions.ResponseError):
        return None
    if isinstance(error, exceptions.OutOfMemoryError) or "'maxmemory'" in str(error):
        return "Redis is out of memory, so nothing new can be stored or computed."
    if "MISCONF" in str(error):
        return DISK_FULL
    return None


@contextmanager
def unless_full() -> Iterator[None]:
    """Give up the block's writes if Redis has no room, so that reading goes on."""
    try:
        yield
    except exceptions.ResponseError as error:
        if not why_full(error):
            raise


async def probe_room(redis: Redis) -> str | None:
    """Try a write that changes nothing, and return why Redis has no room for it, if it has none."""
    try:
        await redis.set(key("nothing"), "", xx=True)
    except exceptions.ResponseError as error:
        return why_full(error)
    return None
