"""Sign-in sessions. Redis holds only a hash of each token, and never anything of Lichess's."""

import hashlib
import secrets
from typing import Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from store.keys import key

SESSION_SECONDS = 30 * 24 * 3600


class Session(BaseModel):
    version: Literal[1] = 1
    name: str


async def begin(redis: Redis, name: str) -> str:
    """Start a session, and return its token."""
    token = secrets.token_urlsafe(32)
    pipe = redis.pipeline()
    pipe.set(_session_key(token), Session(name=name).model_dump_json(), ex=SESSION_SECONDS)
    pipe.sadd(_sessions_key(name), _session_key(token))
    pipe.expire(_sessions_key(name), SESSION_SECONDS)
    await pipe.execute()
    return token


async def name_of(redis: Redis, token: str) -> str | None:
    session = await redis.get(_session_key(token))
    return Session.model_validate_json(session).name if session else None


async def end(redis: Redis, token: str) -> None:
    if name := await name_of(redis, token):
        await redis.delete(_session_key(token))
        await redis.srem(_sessions_key(name), _session_key(token))


async def end_all(redis: Redis, name: str) -> None:
    await redis.delete(_sessions_key(name), *await redis.smembers(_sessions_key(name)))


def _session_key(token: str) -> str:
    return key("session", hashlib.sha256(token.encode(errors="replace")).hexdigest())


def _sessions_key(name: str) -> str:
    return key("sessions", name.casefold())
