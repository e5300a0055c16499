"""Organisers' API keys. Only a hash is kept, which is enough for a secret of 256 random bits."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from games.errors import UserError
from store.keys import key

KEYS = key("api-keys")  # a hash, from the secret's digest to its ApiKey


class ApiKey(BaseModel, frozen=True):
    format: Literal[1] = 1
    id: str  # owns the reviews, and outlives a change of secret
    name: str
    created: datetime


async def create(redis: Redis, name: str) -> str:
    """Make a key, and return its secret, which cannot be had again."""
    if not name.strip() or len(name) > 80 or not name.isprintable():
        raise UserError("A key's name is 1 to 80 printable characters.")
    if any(each.name == name for each in await listed(redis)):
        raise UserError(f"There is already a key named {name!r}. `plyprint keys rotate` gives it a new secret.")
    secret = _new_secret()
    record = ApiKey(id=secrets.token_hex(8), name=name, created=datetime.now(UTC))
    await redis.hset(KEYS, _digest(secret), record.model_dump_json())
    return secret


async def check(redis: Redis, secret: str) -> ApiKey | None:
    stored = await redis.hget(KEYS, _digest(secret))
    return ApiKey.model_validate_json(stored) if stored else None


async def listed(redis: Redis) -> list[ApiKey]:
    return sorted((await _by_digest(redis)).values(), key=lambda each: each.created)


async def named(redis: Redis, name: str) -> ApiKey:
    return (await _find(redis, name))[1]


async def rotate(redis: Redis, name: str) -> str:
    digest, record = await _find(redis, name)
    secret = _new_secret()
    pipe = redis.pipeline()
    pipe.hdel(KEYS, digest)
    pipe.hset(KEYS, _digest(secret), record.model_dump_json())
    await pipe.execute()
    return secret


async def revoke(redis: Redis, name: str) -> None:
    await redis.hdel(KEYS, (await _find(redis, name))[0])


async def _find(redis: Redis, name: str) -> tuple[str, ApiKey]:
    for digest, record in (await _by_digest(redis)).items():
        if record.name == name:
            return digest, record
    raise UserError(f"There is no key named {name!r}. `plyprint keys list` shows them.")


async def _by_digest(redis: Redis) -> dict[str, ApiKey]:
    stored: dict[bytes, bytes] = await redis.hgetall(KEYS)  # type: ignore[assignment]
    return {digest.decode(): ApiKey.model_validate_json(record) for digest, record in stored.items()}


def _new_secret() -> str:
    return f"plyprint_{secrets.token_urlsafe(32)}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
