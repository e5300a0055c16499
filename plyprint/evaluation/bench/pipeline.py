"""Drives a real Redis, worker and WebSockets, and times them."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice

import aiohttp
from pydantic_core import from_json
from redis.asyncio import Redis

from games.game import Game
from plyprint.evaluation.bench.load import LoadBoard
from plyprint.evaluation.bench.rig import Rig
from store.connection import run_script
from store.keys import game_key, notice_channel
from store.live import queue

GROUP = 100  # boards that move together at the top rate
TICK_SECONDS = 0.004
WATCHED_EVERY = 25  # moves, at most, while latency is measured
BACKLOG_SAMPLES = 40

_ALL_STORED = """
for i = #ARGV, 1, -1 do
    if redis.call('HEXISTS', ARGV[i], 'next') == 1 then return 0 end
end
return 1
"""


class Driver:
    def __init__(self, rig: Rig, redis: Redis, boards: Sequence[LoadBoard]) -> None:
        self._rig = rig
        self._redis = redis
        self._boards = boards
        self._unseen: dict[str, deque[tuple[int, float]]] = {}  # of each watched game: plies sent, and when
        self._latencies: list[float] = []

    async def fill(self) -> None:
        """Bring every board to its starting point, the watched ones in their own lane."""

        async def all_followed() -> bool:
            followers = await self._redis.pubsub_numsub(*map(notice_channel, self._unseen))
            return bool(followers) and all(count for _, count in followers)

        await self._rig.until(all_followed)
        for group in self._groups():
            await self._submit([board.now() for board in group], time.perf_counter())
        await self._drained()

    async def watch(self, session: aiohttp.ClientSession, api_url: str, board: LoadBoard) -> None:
        unseen = self._unseen[board.game.id] = deque()
        while True:
            async with session.ws_connect(f"{api_url}/api/v1/games/{board.game.id}/ws") as socket:
                async for frame in socket:
                    now, message = time.perf_counter(), from_json(frame.data)
                    if message["type"] == "game":  # a board that starts again brings no new plies
                        # An overlay answers the move that it ends on, and any before it that were merged into it.
                        while any(ply == message["ply"] for ply, _ in unseen):
                            self._latencies.append(now - unseen.popleft()[1])

    async def top_rate(self, seconds: float) -> tuple[int, float]:
        """Return the moves made and the seconds taken, with each board moving as soon as its last move is stored."""
        start, moves = time.perf_counter(), 0
        pause = min(len(self._boards) / 40_000, 0.025)  # asking takes CPU time; a long queue cannot run dry meanwhile
        for group in cycle(self._groups()):
            keys = [game_key(board.game.id) for board in group]
            await self._rig.until(partial(run_script, self._redis, _ALL_STORED, *keys), every=pause)
            if moves and time.perf_counter() - start > seconds:
                break
            await self._submit([board.advance() for board in group], time.perf_counter())
            moves += len(group)
        await self._drained()
        return moves, time.perf_counter() - start

    async def latencies(self, rate: float, seconds: float) -> list[float]:
        """Return the seconds from each watched move being due to its overlay arriving, at `rate` moves a second."""
        self._latencies.clear()
        order = self._move_order()
        start = time.perf_counter()
        sent = 0
        # The schedule is fixed: where the driver itself is held up, the delay counts against the pipeline.
        for tick in range(1, max(round(seconds / TICK_SECONDS), 1) + 1):
            due_at = start + tick * TICK_SECONDS
            await asyncio.sleep(due_at - time.perf_counter())
            due = max(round(tick * TICK_SECONDS * rate), 1) - sent
            await self._submit([board.advance() for board in islice(order, due)], due_at)
            sent += due
        await self._drained()
        return self._latencies

    async def backlogs(self, seconds: float) -> list[int]:
        """Sample the number of games that are queued or being analysed, evenly over `seconds`."""
        found = []
        for _ in range(BACKLOG_SAMPLES):
            await asyncio.sleep(seconds / BACKLOG_SAMPLES)
            found.append(await queue.backlog(self._redis))
        return found

    def _move_order(self) -> Iterator[LoadBoard]:
        """Yield boards in their order of moving. Watched ones may come more often, so the p99 has enough samples."""
        watched = [board for board in self._boards if board.game.id in self._unseen]
        others = [board for board in self._boards if board.game.id not in self._unseen]
        between, rest = min(len(self._boards) // len(watched), WATCHED_EVERY) - 1, cycle(others)
        for board in cycle(watched):
            yield board
            yield from islice(rest, between)

    def _groups(self) -> list[Sequence[LoadBoard]]:
        return [self._boards[start : start + GROUP] for start in range(0, len(self._boards), GROUP)]

    async def _submit(self, games: list[Game], due_at: float) -> None:
        for game in games:
            if game.id in self._unseen:
                self._unseen[game.id].append((len(game.moves), due_at))
        if games:
            await queue.submit_many(self._redis, games, "replay", behind=0)

    async def _drained(self) -> None:
        async def idle() -> bool:
            return not await queue.backlog(self._redis) and not any(self._unseen.values())

        await self._rig.until(idle, every=0.02)
