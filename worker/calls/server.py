"""Answers the calls of one lane. It takes them as they come, and the scheduler decides whose work runs."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from games.errors import UserError
from games.scheduling import SHARE, Share
from store.calls.client import ANSWERED, FAILED, REFUSED
from store.calls.lane import CallLane, ClaimedCall
from store.connection import CONNECTION_ERRORS, unless_full, why_full
from store.leases import keep_renewing
from worker import metrics
from worker.calls.priority import PriorityGate
from worker.context import Handler, WorkerContext

log = logging.getLogger(__name__)

MAX_IN_HAND = 1000
TAKE = 4  # at a time, so that a burst is spread over the workers


class CallServer:
    def __init__(
        self,
        lane: CallLane,
        context: WorkerContext,
        handlers: Mapping[str, Handler],
        priority: PriorityGate,
        *,
        urgent: bool,
        lease_seconds: float,
    ) -> None:
        self._lane = lane
        self._context = context
        self._handlers = handlers
        self._priority = priority
        self._urgent = urgent
        self._lease_seconds = lease_seconds
        self._in_hand: dict[ClaimedCall, asyncio.Task[None]] = {}
        self._deadlines: dict[ClaimedCall, asyncio.Timeout] = {}

    async def run(self) -> None:
        """Take calls until cancelled. If Redis goes away this raises, the calls in hand go on, and it can run again."""
        await self._lane.open()
        renewing = asyncio.create_task(keep_renewing(self._renew, self._lease_seconds))
        beat, looked_at = self._lease_seconds / 5, 0.0
        try:
            while not renewing.done():
                if not (room := MAX_IN_HAND - len(self._in_hand)):
                    await asyncio.wait(self._in_hand.values(), timeout=beat, return_when=asyncio.FIRST_COMPLETED)
                    continue
                if time.monotonic() - looked_at >= beat:
                    looked_at, calls = time.monotonic(), await self._lane.take_over(room, self._lease_seconds)
                else:
                    calls = await self._lane.take(min(room, TAKE), beat)
                for call in calls:
                    if call not in self._in_hand:
                        self._in_hand[call] = asyncio.create_task(self._serve(call))
            renewing.result()
        finally:
            renewing.cancel()

    async def abandon(self) -> None:
        """Drop the calls in hand. Another worker will take them over."""
        tasks = list(self._in_hand.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _renew(self) -> None:
        """Renew the calls in hand, and end the work on those whose callers have given up."""
        for call in await self._lane.renew(self._in_hand):
            if deadline := self._deadlines.pop(call, None):
                deadline.reschedule(0)

    async def _serve(self, call: ClaimedCall) -> None:
        SHARE.set(Share(call.client, call.kind))
        try:
            with self._priority.taken() if self._urgent else nullcontext(), unless_full():
                reply = b""
                if (request := await self._lane.request(call)) is not None:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(None) as self._deadlines[call]:
                            reply = await self._answer(call, request)
                    self._deadlines.pop(call, None)
                await self._lane.finish(call, reply)
        except CONNECTION_ERRORS:
            log.warning("Redis went away during a %r call, which will be tried again", call.kind)
        finally:
            del self._in_hand[call]
            self._deadlines.pop(call, None)

    async def _answer(self, call: ClaimedCall, request: bytes) -> bytes:
        if (kind := call.kind) not in self._handlers:
            return REFUSED + f"This worker has no {kind!r} call.".encode()
        context = replace(self._context, on_report=partial(self._lane.report, call))
        try:
            with metrics.CALLS.labels(kind).time():
                return ANSWERED + (await self._handlers[kind](context, request)).model_dump_json().encode()
        except UserError as error:
            return REFUSED + str(error).encode(errors="replace")
        except CONNECTION_ERRORS:
            raise
        except Exception as error:
            if cause := why_full(error):
                return FAILED + cause.encode()
            log.exception("A %r call failed", kind, extra={"kind": kind})
            return FAILED
