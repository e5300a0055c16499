"""The one way to reach Redis."""

from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff

# Redis is down, restarting or still loading its data: worth waiting for.
CONNECTION_ERRORS = (exceptions.ConnectionError, exceptions.TimeoutError)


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
