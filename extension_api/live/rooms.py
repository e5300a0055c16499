"""Shares a game among its viewers. Each ply is rendered once, and only for games that somebody is looking at."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import chess
from redis.asyncio import Redis

from extension_api import metrics
from extension_api.http.shares import compute
from extension_api.live.views import Board, view_without_plies
from insight.access import Access
from insight.live.overlay import board_before, describe
from store.connection import CONNECTION_ERRORS
from store.live import overlays
from store.live.messages import GameUpdate
from store.live.notices import NewPly, Notices
from store.people.match_priors import Priors, load_priors

RECENT_SNAPSHOTS = 32
PLIES_IN_LOOP = 4  # any more are rendered in a thread


class _RenderedPly(NamedTuple):
    json: str
    board: Board


class GameSnapshot:
    """One state of a game. It reuses the rendered plies that it shares with the state before it."""

    def __init__(self, update: GameUpdate, records: list[bytes], priors: Priors, before: "GameSnapshot | None") -> None:
        self.update, self.records, self.priors = update, records, priors
        self.revision: bytes | None = None  # under which Redis held it when it was last read
        self._plies: list[_RenderedPly] = []
        self._views: dict[tuple[Access, int], str] = {}
        self._rendering = asyncio.Lock()
        self._board: chess.Board | None = None  # at the last of `_plies`, if it is at hand
        if before is not None:
            self._plies = before._plies[: self.shared_with(before)]
            self._board = before._board if len(self._plies) == len(before._plies) else None

    def shared_with(self, other: "GameSnapshot") -> int:
        """Return how many positions, from the start, are the same in both snapshots."""
        game, other_game = self.update.game, other.update.game
        if (game.players, self.priors) != (other_game.players, other.priors):
            return 0
        return min(_common(self.records, other.records), _common(game.moves, other_game.moves) + 1)

    async def view(self, granted: Access, first: int = 0) -> str:
        """Return a GameView as JSON. It is joined from the plies' own JSON, so that none is serialised twice."""
        everything = granted.level == "everything"
        if everything:
            await self._render()
        if (granted, first) not in self._views:
            board = self._plies[-1].board if len(self._plies) == len(self.records) else None
            view = view_without_plies(granted, self.update, self.records, first, board, self.priors)
            head = view.model_dump_json(exclude={"plies"})
            plies = ",".join(ply.json for ply in self._plies[first:]) if everything else ""
            self._views[granted, first] = f'{head[:-1]},"plies":[{plies}]}}'
        return self._views[granted, first]

    async def _render(self) -> None:
        async with self._rendering:
            first = len(self._plies)
            if missing := len(self.records) - first:
                few = (missing if self._board else len(self.records)) <= PLIES_IN_LOOP  # a lost board is replayed
                plies, self._board = self._describe(first) if few else await compute(self._describe, first)
                self._plies += plies
                metrics.RENDERED.inc(missing)

    def _describe(self, first: int) -> tuple[list[_RenderedPly], chess.Board]:
        game = self.update.game
        board = self._board.copy(stack=False) if self._board else board_before(game, first)
        plies = describe(game, self.records[first:], first, board, self.priors)
        return [_RenderedPly(ply.model_dump_json(), Board.of(ply)) for ply in plies], board


@dataclass
class Room:
    """A game that has followers. They are only woken when it changes, so a slow one holds up nobody."""

    snapshot: GameSnapshot | None = None
    loaded: bool = False
    followers: set[asyncio.Event] = field(default_factory=set)
    task: asyncio.Task[None] = field(init=False)


class Rooms:
    """The followed games of one process, and a small cache of other recent snapshots."""

    def __init__(self, redis: Redis, notices: Notices) -> None:
        self._redis, self._notices = redis, notices
        self._rooms: dict[str, Room] = {}
        self._recent: OrderedDict[str, GameSnapshot] = OrderedDict()

    async def snapshot(self, game_id: str) -> GameSnapshot | None:
        """Return the game as it is stored now, or None if it is not stored."""
        room = self._rooms.get(game_id)
        snapshot = await self._read(game_id, self._recent.pop(game_id, None) or (room.snapshot if room else None), 0)
        if snapshot is not None:
            self._recent[game_id] = snapshot
            if len(self._recent) > RECENT_SNAPSHOTS:
                self._recent.popitem(last=False)
        return snapshot

    @asynccontextmanager
    async def follow(self, game_id: str, changed: asyncio.Event) -> AsyncIterator[Room]:
        """Yield the game's room, and set `changed` whenever its snapshot has been read again."""
        room = self._rooms.get(game_id)
        if room is None:
            room = self._rooms[game_id] = Room()
            room.task = asyncio.create_task(self._keep_current(game_id, room))
            metrics.ROOMS.inc()
        room.followers.add(changed)
        try:
            yield room
        finally:
            room.followers.remove(changed)
            if not room.followers:
                del self._rooms[game_id]
                room.task.cancel()
                metrics.ROOMS.dec()

    async def _keep_current(self, game_id: str, room: Room) -> None:
        async with self._notices.follow(game_id) as changes:
            async for first in changes:
                try:
                    before = room.snapshot or self._recent.get(game_id)
                    room.snapshot = await self._read(game_id, before, first, changes.new_ply) or room.snapshot
                except CONNECTION_ERRORS:
                    await asyncio.sleep(0.5)
                    changes.note(0)
                    continue
                room.loaded = True
                for follower in room.followers:
                    follower.set()

    async def _read(
        self, game_id: str, before: GameSnapshot | None, first: int, new_ply: NewPly | None = None
    ) -> GameSnapshot | None:
        """Read the game's records from ply `first` on, and take the earlier ones from `before`."""
        kept = before.records[:first] if before else []
        stored: overlays.StoredGame | None
        if before and new_ply and new_ply.over == before.revision:
            stored = overlays.StoredGame(
                GameUpdate.model_validate_json(new_ply.update), [new_ply.record], new_ply.revision
            )
        else:
            stored = await overlays.read(self._redis, game_id, len(kept))
        if stored is None:
            return None
        records, moves = kept + stored.records, stored.update.game.moves
        if before and kept:
            known = len(kept) - 1
            if len(records) != len(moves) + 1 or moves[:known] != before.update.game.moves[:known]:
                return await self._read(game_id, before, 0)  # moves were taken back since the notice
        priors = before.priors if before and kept else await load_priors(self._redis, stored.update.game)
        state = stored.update.game, stored.update.source, records, priors
        if not before or (before.update.game, before.update.source, before.records, before.priors) != state:
            before = GameSnapshot(stored.update, records, priors, before)
        before.revision = stored.revision
        return before


def _common(one: Sequence[Any], other: Sequence[Any]) -> int:
    """Return the length of the common prefix."""
    shorter = min(len(one), len(other))
    if one[:shorter] == other[:shorter]:
        return shorter
    return next(index for index in range(shorter) if one[index] != other[index])
