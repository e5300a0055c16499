"""Progress for jobs of many stages and many minutes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.progress import Progress

from games.formats.reader import Skipped
from plyprint.cli.terminal import progress_bar, remark

_LOG_SECONDS = 60
_MAX_SKIPS = 20


class Stages:
    """Shows progress as a bar on a terminal, and as a line a minute in a log."""

    def __init__(self, bar: Progress) -> None:
        self.bar, self._task, self._logged, self.skipped = bar, bar.add_task("", total=None), time.monotonic(), 0

    def progress(self, what: str, done: int, total: int) -> None:
        text = f"{what}: {done:,}" + (f" of {total:,}" if total else "")
        self.bar.update(self._task, description=text, completed=done, total=total or 2 * done)
        if self.bar.disable and time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            self.say(text)

    def say(self, text: str) -> None:
        remark(self.bar, text)

    def skip(self, path: Path, skipped: Skipped) -> None:
        self.skipped += 1
        if self.skipped <= _MAX_SKIPS:
            self.say(f"Left out of {path.name}: {skipped}")


@contextmanager
def stages() -> Iterator[Stages]:
    with progress_bar() as bar:
        shown = Stages(bar)
        yield shown
    if shown.skipped > _MAX_SKIPS:
        print(f"{shown.skipped:,} games were left out in all.", file=sys.stderr)
