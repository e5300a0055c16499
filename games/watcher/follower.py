"""Keeps a set of games up to date: move streams for the few that matter most, batched polling for the rest."""

import asyncio
import logging
import time
from contextlib import aclosing
from functools import partial

from games.formats.reader import Skipped
from games.game import Game
from games.lichess.addresses import GAME_ID
from games.lichess.client import Exported, Lichess, LichessError, NotFound, RateLimited
from games.watcher.followed import UNDELAYED_PLIES, FollowedGame, FollowPriority, Sink, Source
from games.watcher.movestream import DELAY, MoveStream, OutOfStep
from games.watcher.pace import OUTSIDE_FAULTS, Pace

BATCH = 100  # Lichess takes 300, but a new game would then wait ten seconds for its turn
SPARE_STREAMS = 2  # kept for viewers, since Lichess may be slow to count a closed stream as closed

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, lichess: Lichess, sink: Sink) -> None:
        self._lichess, self.sink, self._settings = lichess, sink, lichess.settings
        self.pace = Pace(self._settings)
        self.games: dict[str, FollowedGame] = {}
        self._looked_at: set[str] = set()
        self._resting: dict[str, float] = {}  # games that ended or were skipped, and when they may be asked for again
        self._max_streams = self._settings.move_streams
        self._streams_at = 0.0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            self._tasks.create_task(self.pace.repeat(self._poll, 1 / 3))
            self._tasks.create_task(self.pace.repeat(self._follow_viewers, 1 / 6))
            self._tasks.create_task(self.pace.repeat(self._resend, 5))

    def follow(self, game_id: str, source: Source, priority: FollowPriority) -> FollowedGame | None:
        if followed := self.games.get(game_id):
            followed.priority = min(followed.priority, priority)
            return followed
        # A large event must leave room for the games that people open.
        room = self._settings.most_games * (0.8 if priority is FollowPriority.FOUND else 1)
        if len(self.games) >= room or game_id in self._resting or not GAME_ID.fullmatch(game_id):
            return None
        return self.games.setdefault(game_id, FollowedGame(game_id, source, priority, self.sink))

    async def take(self, exported: Exported, priority: FollowPriority) -> None:
        """Follow a game that has come in some other export."""
        if followed := self.follow(exported.id, "lichess", priority):
            await self._take_export(followed, exported.game, fresh=False)

    async def _resend(self) -> None:
        for followed in list(self.games.values()):
            await followed.resend_if_quiet()

    # Polling

    async def _poll(self) -> None:
        now = time.monotonic()
        queue = sorted(self.games.values(), key=lambda followed: followed.poll_at)
        if not queue or queue[0].poll_at > now:
            return
        # Those nearly due come along, which draws the games into few batches.
        batch = {it.id: (it, it.game) for it in queue[:BATCH] if it.poll_at <= now + self.pace.seconds(1 / 2)}
        try:
            async with aclosing(self._lichess.export_games(list(batch))) as exports:
                async for exported in exports:
                    if asked := batch.pop(exported.id, None):
                        followed, before = asked
                        await self._take_export(followed, exported.game, fresh=followed.game is before)
        except NotFound as error:  # unknown ids are just left out, so this is not about the games
            raise LichessError("Lichess would not export games.") from error
        for followed, _ in batch.values():
            await self._miss(followed)

    async def _take_export(self, followed: FollowedGame, game: Game | Skipped, *, fresh: bool) -> None:
        """Update a game from its export. Only a `fresh` one, which nothing has overtaken, may take moves back."""
        if isinstance(game, Skipped):
            return await self._skip(followed, f"Game {followed.id} is skipped: {game.reason}.", self.pace.seconds(1200))
        if followed.game and followed.game.finished and not game.finished:
            return await self._miss(followed)
        if took_back := fresh and followed.shows_more_than(game):
            # A stream says nothing of a takeback, and would go on to send the moves that it was holding back.
            followed.takebacks += 1
            self._close_stream(followed)
        polled_only = fresh and not followed.streaming
        if game.finished or not followed.game or took_back or polled_only or _adds_to(followed.game, game):
            await followed.send(game, DELAY if len(game.moves) > UNDELAYED_PLIES else 0, may_shrink=took_back)
        followed.misses = 0
        followed.poll_at = time.monotonic() + self.pace.seconds(7 if game.speed == "correspondence" else 1)
        if game.finished:
            self._drop(followed, self.pace.seconds(20))

    async def _miss(self, followed: FollowedGame) -> None:
        followed.misses += 1  # once may be a game that has only just begun
        followed.poll_at = time.monotonic() + self.pace.seconds(1 / 3)
        if followed.misses > 1 and followed.game and followed.game.finished:
            self._drop(followed, self.pace.seconds(20))
        elif followed.misses > 1:
            # Not for long: a challenge becomes a game with the same id.
            await self._skip(followed, f"Lichess has no game {followed.id}.", self.pace.seconds(5))

    async def _skip(self, followed: FollowedGame, reason: str, seconds: float) -> None:
        await self.sink.skipped(followed.id, reason, seconds)
        log.info("%s", reason)
        self._drop(followed, seconds)

    def _drop(self, followed: FollowedGame, rest: float) -> None:
        self.games.pop(followed.id, None)
        self._resting[followed.id] = time.monotonic() + rest
        self._close_stream(followed)

    # Streams

    async def _follow_viewers(self) -> None:
        now = time.monotonic()
        self._resting = {game_id: until for game_id, until in self._resting.items() if until > now}
        self._looked_at = set(await self.sink.wanted())
        for game_id in self._looked_at:
            if not self.follow(game_id, "lichess", FollowPriority.LEFT) and game_id not in self._resting:
                reason = f"This server already follows {len(self.games)} games, which is its limit."
                await self.sink.skipped(game_id, reason, self.pace.seconds(1))
        for followed in list(self.games.values()):
            endless = followed.game is None or followed.game.speed == "correspondence"
            if endless and self._priority(followed) is FollowPriority.LEFT:
                self._drop(followed, 0)
        self._share_streams(now)

    def _priority(self, followed: FollowedGame) -> FollowPriority:
        return FollowPriority.LOOKED_AT if followed.id in self._looked_at else followed.priority

    def _share_streams(self, now: float) -> None:
        if not self.pace.cautious:
            self._max_streams = self._settings.move_streams
        ready = [it for it in self.games.values() if it.game and not it.game.finished and it.stream_at <= now]
        ready.sort(key=lambda followed: (self._priority(followed), followed.stream is None))
        chosen = [
            followed
            for place, followed in enumerate(ready[: self._max_streams])
            if self._priority(followed) <= FollowPriority.NAMED or place < self._max_streams - SPARE_STREAMS
        ]
        for followed in ready:
            if followed not in chosen:
                self._close_stream(followed)
        for followed in chosen:
            if followed.stream is None and now >= self._streams_at:
                followed.stream = self._tasks.create_task(self._stream(followed))
                followed.stream.add_done_callback(partial(self._stream_ended, followed))

    def _close_stream(self, followed: FollowedGame) -> None:
        if followed.stream:
            followed.stream.cancel()
            self._streams_at = time.monotonic() + self.pace.seconds(1 / 3)

    def _stream_ended(self, followed: FollowedGame, stream: asyncio.Task[None]) -> None:
        """Hand the game over to polling at once, which after the game's end brings its exact clocks."""
        followed.stream, followed.streaming, followed.poll_at = None, False, 0
        followed.stream_failures = 1 if stream.cancelled() else followed.stream_failures + 1
        followed.stream_at = time.monotonic() + self.pace.backoff(max(followed.stream_failures, followed.takebacks))

    async def _stream(self, followed: FollowedGame) -> None:
        moves, opened_at, was_cautious = MoveStream(), time.monotonic(), self.pace.cautious
        lines = self._lichess.move_stream(followed.id)
        try:
            async with aclosing(lines):
                async for line in lines:
                    assert followed.game
                    followed.streaming = True
                    if heard := moves.hear(line, followed.game):
                        await followed.send(heard.game, heard.behind, may_shrink=heard.took_back)
        except RateLimited:
            if was_cautious:  # not the first: another program at this address may hold some of the streams
                self._max_streams = sum(other.streaming for other in self.games.values())
            self.pace.slow_down()
        except (*OUTSIDE_FAULTS, OutOfStep) as error:
            log.debug("The stream of %s ended: %s", followed.id, error)
        except Exception:  # polling takes over, and the other games must not suffer
            log.exception("The stream of %s failed.", followed.id)
        if time.monotonic() - opened_at > self.pace.seconds(10):
            followed.stream_failures = 0


def _adds_to(known: Game, game: Game) -> bool:
    return game.moves[: len(known.moves)] == known.moves
