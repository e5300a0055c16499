"""Keeps what the engine has said of each position, under a hash of all that it depends on. No name is part of it."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import Any

from redis.asyncio import Redis

from games.game import Game
from store.keys import key

VERSION = 1
KEEP_SECONDS = 24 * 3600


def keys_of(game: Game, weights_id: str) -> list[str]:
    """Return a key for each position, which covers the move played in it. Later moves do not change it."""
    players = [(player.rating, player.berserk) for player in game.players]
    header = f"{weights_id} {players} {game.site} {game.speed} {game.base} {float(game.increment)}"
    digest, keys = hashlib.sha256(header.encode()), []
    for ply, move in enumerate((*game.moves, "")):
        digest.update(f" {move}".encode())
        own = digest.copy()
        own.update(f" {game.clock_before(ply)}".encode())
        keys.append(key("reviewed", VERSION, own.hexdigest()[:32]))
    return keys


async def load(redis: Redis, keys: Sequence[str]) -> list[bytes | None]:
    found: Any = await redis.mget(keys)
    return [packed and zlib.decompress(packed) for packed in found]


async def save(redis: Redis, keys: Sequence[str], entries: Sequence[bytes]) -> None:
    pipe = redis.pipeline()
    for name, entry in zip(keys, entries, strict=True):
        pipe.set(name, zlib.compress(entry), ex=KEEP_SECONDS)
    await pipe.execute()
