"""Wires the watcher and the replay to Redis."""

import logging
from collections.abc import Sequence
from pathlib import Path

from redis.asyncio import Redis

from games.classics import classic_games
from games.formats.reader import read_games
from games.game import Game
from games.lichess.client import Lichess, LichessSettings
from games.lichess.targets import Target, parse_target
from games.replay import replay
from games.watcher import watch
from store.limiter import RedisLimiter
from store.live import wanted
from store.live.messages import Source
from store.live.queue import submit
from store.persist import keep_running

log = logging.getLogger(__name__)


class RedisSink:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def game(self, game: Game, source: Source, behind: int) -> None:
        """Queue the game, waiting while Redis is away so that a restart loses no game's end."""
        await keep_running("Sending a game to Redis", lambda: submit(self._redis, game, source, behind=behind))

    async def skipped(self, game_id: str, reason: str, seconds: float) -> None:
        await wanted.set_skipped(self._redis, game_id, reason, seconds)

    async def status(self, status: wanted.LichessStatus) -> None:
        await wanted.set_lichess_status(self._redis, status)

    async def wanted(self) -> list[str]:
        return await wanted.wanted(self._redis)


async def run_watcher(redis: Redis, targets: Sequence[str] = (), *, tv: bool = True) -> None:
    """Follow the targets, or else Lichess TV, and the games that people look at, until cancelled."""
    parsed = [parse_target(target) for target in targets] or ([Target("tv", "")] if tv else [])
    if parsed:
        log.info("Watching %s", ", ".join(map(_named, parsed)))
    async with Lichess(LichessSettings(), RedisLimiter(redis), background=True) as lichess:
        await watch(lichess, RedisSink(redis), parsed)


async def run_replay(redis: Redis, path: Path | None = None, speed: float = 1) -> None:
    """Play a file's games, or else the classics, through the queue once."""
    sink = RedisSink(redis)
    played = await replay(read_games(path) if path else classic_games(), lambda it: sink.game(it, "replay", 0), speed)
    log.info("The replay is over: %d game%s played.", played, "" if played == 1 else "s")


def _named(target: Target) -> str:
    if target.kind == "tv":
        return f"Lichess TV {target.id}".strip()
    # Twelve characters may be a player's link, whose last four are private.
    return target.id[:8] + "…" * (len(target.id) > 8) if target.kind == "any" else f"{target.kind} {target.id}"
