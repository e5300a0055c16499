"""Checks each thing that plyprint assumes of this machine and of Lichess."""

from collections.abc import Callable
from contextlib import AsyncExitStack

from plyprint.doctor.checklist import Checklist
from plyprint.doctor.lichess import check_lichess
from plyprint.doctor.machine import check_machine


async def run_checks(write: Callable[[str], object]) -> int:
    """Write a line for each check, and return how many failed."""
    checklist = Checklist(write)
    async with AsyncExitStack() as stack:
        await check_lichess(checklist, await check_machine(checklist, stack))
    return checklist.failures
