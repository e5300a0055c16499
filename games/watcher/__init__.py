"""Follows games on Lichess within its limits, and tells a sink what each one now is."""

import asyncio
from collections.abc import Sequence

from games.lichess.client import Lichess
from games.lichess.targets import Target
from games.watcher.finder import Finder
from games.watcher.followed import Sink
from games.watcher.follower import Follower
from games.watcher.status_reporter import StatusReporter

__all__ = ["Sink", "watch"]


async def watch(lichess: Lichess, sink: Sink, targets: Sequence[Target]) -> None:
    """Follow the targets, and whatever the sink says is being looked at, until cancelled."""
    follower = Follower(lichess, sink)
    report = StatusReporter(lichess, follower)
    async with asyncio.TaskGroup() as parts:
        parts.create_task(follower.run())
        parts.create_task(report.run())
        parts.create_task(Finder(lichess, follower, report).run(targets))
