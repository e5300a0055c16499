"""Keeps an accelerator busy, with batches that the CPU's cores make ahead of it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from models.inference.devices import DeviceConfig

Item = TypeVar("Item")
Batch = TypeVar("Batch")


def made_ahead(config: DeviceConfig, make: Callable[[Item], Batch], items: Iterable[Item]) -> Iterator[Batch]:
    """Yield `make` of each item, in order. On the CPU there are no idle cores, so nothing is made ahead."""
    if not config.feeders:
        yield from map(make, items)
        return
    threads = max(1, (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")) - 1)
    pending: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(threads, "batches") as pool:
        for item in items:
            pending.append(pool.submit(make, item))
            if len(pending) > threads + 2:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
