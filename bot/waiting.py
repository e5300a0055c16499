import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def within(seconds: float | None, awaitable: Awaitable[T]) -> T:
    """Await with a time-out. Before Python 3.12, `asyncio.wait_for` can swallow a cancellation; this cannot."""
    async with asyncio.timeout(seconds):
        return await awaitable
