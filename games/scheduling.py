"""Shares threads fairly among clients, by the time that each has used.

Work is run in pieces, and each piece is charged to a share: a client, and a kind of work. The least served shares'
pieces run. A light client's piece therefore starts at once, and a heavy client's stops for it at its next `checkpoint`.
"""

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple, TypeVar, TypeVarTuple

from games.errors import UserError

HEAD_START_SECONDS = 0.1  # of a newcomer over those who have been working, however long that was
SLICE_SECONDS = 0.002  # a piece runs at least this long between two pauses
TICK_SECONDS = 0.05
MAX_PAUSE_SECONDS = 0.5  # then it runs a slice out of turn, so that a lock which it holds cannot stop the others
MAX_WORK_SECONDS = 30
MAX_BEGUN = 16  # pieces, running or paused: each has a thread, and perhaps an engine or a file

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Share(NamedTuple):
    client: str = ""  # a hash; empty for the server's own work
    kind: str = ""  # a route or a worker call, so that a client's own long work does not hold up their short work


SHARE: ContextVar[Share] = ContextVar("share", default=Share())  # noqa: B039
IS_WANTED: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)
_PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


class TooSlow(UserError):
    """A piece has run for longer than its scheduler allows."""


def checkpoint() -> None:
    """Let others have their turn, and stop if nobody waits for the result. Outside a scheduler it does nothing."""
    if pause := _PAUSE.get():
        pause()


@contextmanager
def pausing(pause: Callable[[], None]) -> Iterator[None]:
    """Have every checkpoint in the block call `pause`."""
    token = _PAUSE.set(pause)
    try:
        yield
    finally:
        _PAUSE.reset(token)


def with_checkpoints(items: Iterable[Result]) -> Iterable[Result]:
    """Return the items with a checkpoint before each. Outside a scheduler it costs nothing."""
    pause = _PAUSE.get()
    return (item for item, _ in zip(items, iter(pause, True), strict=False)) if pause else items


class KeyedSemaphore:
    """A semaphore for each key, which lasts only while it is in use."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._semaphores: dict[Hashable, asyncio.Semaphore] = {}
        self.users: Counter[Hashable] = Counter()  # those who hold each one, or wait for it

    @asynccontextmanager
    async def __call__(self, key: Hashable) -> AsyncIterator[None]:
        self.users[key] += 1
        try:
            async with self._semaphores.setdefault(key, asyncio.Semaphore(self._size)):
                yield
        finally:
            self.users[key] -= 1
            if not self.users[key]:
                del self.users[key], self._semaphores[key]


@dataclass(eq=False)
class _Piece:
    share: Share
    begin: Callable[[], object] = field(init=False)
    resumed: float = 0
    seconds: float = 0
    dropped: bool = False


class Scheduler:
    """Runs `slots` pieces at a time, each for at most `max_seconds` of its own time."""

    def __init__(
        self, slots: int = 1, max_seconds: float = math.inf, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._slots, self._max_seconds, self._clock = slots, max_seconds, clock
        self._idle: list[ThreadPoolExecutor] = []  # a larger pool may queue a piece behind a paused one
        self._changed = threading.Condition()
        self._queues: dict[Share, list[_Piece]] = {}
        self._used: dict[Share, float] = {}
        self._begun: set[_Piece] = set()
        self._running: dict[_Piece, float] = {}  # each has been charged up to that time
        self._turn: list[_Piece] = []
        self._holds = 0

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        """Return `function(*args)`, run in a thread and charged to SHARE. Raises TooSlow."""
        loop, piece, context = asyncio.get_running_loop(), _Piece(SHARE.get()), copy_context()
        outcome: asyncio.Future[Callable[[], Result]] = loop.create_future()

        def begin() -> None:
            thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1, "piece")
            thread.submit(context.run, work, thread).add_done_callback(
                lambda done: loop.is_closed() or loop.call_soon_threadsafe(deliver, done.result)
            )

        def work(thread: ThreadPoolExecutor) -> Result:
            try:
                self._pause(piece, due=self._holds > 0)
                with pausing(lambda: self._pause(piece)):
                    return function(*args)
            finally:
                with self._changing():
                    self._remove(piece)
                    self._idle.append(thread)

        def deliver(result: Callable[[], Result]) -> None:
            if not outcome.done():
                outcome.set_result(result)

        piece.begin = begin
        with self._changing():
            queue = self._queues.setdefault(piece.share, [])
            queue.append(piece)
            if len(queue) == 1:
                loop.call_later(TICK_SECONDS, self._tick, queue)
        try:
            return (await outcome)()
        except asyncio.CancelledError:
            with self._changing():
                piece.dropped = True
                if piece not in self._begun:
                    self._remove(piece)
            raise

    @contextmanager
    def held(self) -> Iterator[None]:
        """Have every piece wait at its start or next checkpoint, while more urgent work is done elsewhere."""
        with self._changed:
            self._holds += 1
        try:
            yield
        finally:
            with self._changed:
                self._holds -= 1
                self._changed.notify_all()

    def _tick(self, queue: list[_Piece]) -> None:
        """Keep the turns current while a share has work, since a running piece may have no checkpoints."""
        if queue:
            with self._changing():
                asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick, queue)

    def _pause(self, piece: _Piece, *, due: bool = False) -> None:
        if due or self._clock() - piece.resumed >= SLICE_SECONDS:
            with self._changing():
                del self._running[piece]
            with self._changed:
                self._changed.wait_for(
                    lambda: piece.dropped or (piece in self._turn and not self._holds), MAX_PAUSE_SECONDS
                )
                self._running[piece] = piece.resumed = self._clock()
        if piece.dropped or not IS_WANTED.get()():
            raise asyncio.CancelledError
        if piece.seconds > self._max_seconds:
            raise TooSlow(f"this takes more than {self._max_seconds:g} seconds of work, which is the limit")

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Charge the running pieces, let the block change the state, and work out whose turn it is."""
        with self._changed:
            self._charge()
            yield
            shares = sorted(self._queues, key=lambda share: self._used.get(share, 0))
            pieces: Iterator[_Piece] = chain.from_iterable(map(self._queues.__getitem__, shares))
            room = MAX_BEGUN - len(self._begun)
            self._turn = list(islice(pieces if room else filter(self._begun.__contains__, pieces), self._slots))
            for piece in [piece for piece in self._turn if piece not in self._begun][:room]:
                self._begun.add(piece)
                self._running[piece] = piece.resumed = self._clock()
                piece.begin()
            self._changed.notify_all()

    def _charge(self) -> None:
        now = self._clock()
        for piece, since in self._running.items():
            self._running[piece] = now
            piece.seconds += now - since
            kinds = sum(share.client == piece.share.client for share in self._queues)  # they divide the client's part
            self._used[piece.share] = self._used.get(piece.share, 0) + (now - since) * kinds
        # Only differences count. Taking the same from all lets the idle be forgotten, and limits a newcomer's lead.
        excess = min((self._used.get(share, 0) for share in self._queues), default=0) - HEAD_START_SECONDS
        if excess > 0:
            self._used = {share: used - excess for share, used in self._used.items() if used > excess}

    def _remove(self, piece: _Piece) -> None:
        self._begun.discard(piece)
        self._running.pop(piece, None)
        if piece in (queue := self._queues.get(piece.share, [])):
            queue.remove(piece)
            if not queue:
                del self._queues[piece.share]


# Outside a worker, `await compute(function, *args)` is for any work over a millisecond. The GIL makes one slot enough.
compute = Scheduler(1, MAX_WORK_SECONDS).run
