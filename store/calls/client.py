"""Asking a worker a question and waiting for the answer."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from pydantic import BaseModel
from redis.asyncio import Redis

from games.errors import UserError
from games.scheduling import SHARE
from store.connection import CONNECTION_ERRORS
from store.keys import key

URGENT_CALLS = key("calls", "urgent")
OTHER_CALLS = key("calls", "other")
MAX_QUEUED = 10_000

# The first byte of a reply.
ANSWERED, REFUSED, FAILED = b"=", b"!", b"?"

Request = TypeVar("Request", bound=BaseModel)
Reply = TypeVar("Reply", bound=BaseModel)


class NoAnswer(Exception):
    """No worker answered in time, or the one that tried failed."""


class Refused(UserError):
    """The worker found fault with the request. The message is meant for the user."""


def request_key(call_id: str) -> str:
    return key("call", call_id)


def reply_key(call_id: str) -> str:
    return key("reply", call_id)


@dataclass(frozen=True)
class WorkerCall(Generic[Request, Reply]):
    """A kind of call, with the types that it takes and gives. `insight.calls` has the table of them."""

    kind: str
    request: type[Request]
    reply: type[Reply]

    async def __call__(self, redis: Redis, request: Request, seconds: float, urgent: bool = False) -> Reply:
        """Return a worker's reply, or raise Refused or NoAnswer. Urgent calls go before all other work.

        The call of a worker that dies is taken over by another, so a handler may run twice.
        """
        return self.reply.model_validate_json(await _send(redis, self.kind, request, seconds, urgent))


async def _send(redis: Redis, kind: str, request: BaseModel, seconds: float, urgent: bool) -> bytes:
    call_id = secrets.token_hex(12)
    try:
        async with asyncio.timeout(seconds):
            pipe = redis.pipeline()
            # The request expires with its caller's patience, so no worker spends time on one that is too late.
            pipe.set(request_key(call_id), request.model_dump_json(), px=max(round(seconds * 1000), 1))
            stream = URGENT_CALLS if urgent else OTHER_CALLS
            fields = {"id": call_id, "kind": kind, "client": SHARE.get().client}
            pipe.xadd(stream, cast(Any, fields), maxlen=MAX_QUEUED, approximate=True)
            await pipe.execute()
            reply = await _reply(redis, call_id)
    except TimeoutError:
        raise NoAnswer(f"No worker answered within {seconds:g} s.") from None
    except CONNECTION_ERRORS as error:
        raise NoAnswer("Redis cannot be reached.") from error
    return unwrap(reply)


def unwrap(reply: bytes) -> bytes:
    """Return a reply's JSON, or raise Refused or NoAnswer."""
    if reply.startswith(REFUSED):
        raise Refused(reply[1:].decode())
    if reply.startswith(FAILED):
        raise NoAnswer(reply[1:].decode() or "The worker failed on this request; its log says why.")
    return reply[1:]


async def _reply(redis: Redis, call_id: str) -> bytes:
    while True:
        with suppress(*CONNECTION_ERRORS):  # the request outlives a restart of Redis
            if popped := await redis.blpop([reply_key(call_id)], timeout=5):
                return cast(bytes, popped[1])
        await asyncio.sleep(0.1)
