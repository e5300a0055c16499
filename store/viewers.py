"""What viewers have said of themselves: who a loopback server's owner is, and the names and games of their tabs."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from pydantic import BaseModel
from redis.asyncio import Redis

from store.connection import unless_full
from store.keys import key, records_key

OWNER = key("owner")
MEMORY_SECONDS = 3 * 3600
UNSEEN_SECONDS = 120  # a claimed game that never arrives, such as a variant, stops counting
MAX_REMEMBERED = 10


class StoredOwner(BaseModel):
    version: Literal[1] = 1
    name: str | None  # None: they have no Lichess account


class Claimed(NamedTuple):
    names: set[str]
    seats: set[str]


async def owner(redis: Redis) -> StoredOwner | None:
    """Return the owner's answer, or None if they have not given one."""
    stored = await redis.get(OWNER)
    return StoredOwner.model_validate_json(stored) if stored else None


async def set_owner(redis: Redis, name: str | None) -> None:
    await redis.set(OWNER, StoredOwner(name=name).model_dump_json())


async def remember(redis: Redis, account: str | None, names: Collection[str], seats: Collection[str]) -> Claimed:
    """Note these claims, and return all of the account's recent ones. The account None is a loopback server's owner."""
    now = time.time()
    pipe = redis.pipeline(transaction=False)
    for kind, claimed in (("names", [name.casefold() for name in names]), ("seats", seats)):
        if claimed:
            memory = _claims_key(account, kind)
            pipe.zadd(memory, dict.fromkeys(claimed, now))
            pipe.zremrangebyrank(memory, 0, -MAX_REMEMBERED - 1)
            pipe.expire(memory, MEMORY_SECONDS)
    with unless_full():
        await pipe.execute()
    for kind in ("names", "seats"):
        pipe.zrangebyscore(_claims_key(account, kind), now - MEMORY_SECONDS, "+inf", withscores=True)
    known_names, known_seats = await pipe.execute()
    return Claimed(
        {name.decode() for name, _ in known_names},
        {
            seat.decode()
            for seat, when in known_seats
            if now - when < UNSEEN_SECONDS or await redis.exists(records_key(seat.decode()))
        },
    )


async def forget(redis: Redis, name: str) -> None:
    """Drop this account's claims, and the owner's claim to its name."""
    await redis.delete(_claims_key(name, "names"), _claims_key(name, "seats"))
    await redis.zrem(_claims_key(None, "names"), name.casefold())


def _claims_key(account: str | None, kind: str) -> str:
    return key("claimed", kind, account.casefold() if account else "")
