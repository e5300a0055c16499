import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def within(seconds: float | None, awaitable: Awaitable[T]) -> T:
    """As `asyncio.wait_for`, which before Python 3.12 can swallow a cancellation and so keep a loop from stopping."""
    async with asyncio.timeout(seconds):
        return await awaitable
