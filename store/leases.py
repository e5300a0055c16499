"""What every lease in Redis shares: Redis's own clock, and the loop that renews."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from store.connection import CONNECTION_ERRORS, unless_full

# Lua. Scripts go by Redis's clock, so that the machines' clocks need not agree.
NOW = """
local time = redis.call('TIME')
local now_us = time[1] * 1000000 + time[2]
local now_ms, now = math.floor(now_us / 1000), now_us / 1000000
"""


async def keep_renewing(renew: Callable[[], Awaitable[object]], lease_seconds: float) -> None:
    """Call `renew` several times in each lease, until it returns False. While Redis is away or full, keep trying."""
    while True:
        with suppress(*CONNECTION_ERRORS), unless_full():
            if await renew() is False:
                return
        await asyncio.sleep(min(lease_seconds / 5, 1))
