"""Reads the event stream, answers or queues challenges, and starts a session for each game."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import aclosing, suppress
from typing import Any

from pydantic import ValidationError
from redis.exceptions import RedisError

from bot import metrics, retries
from bot.events import Challenge
from bot.game.session import GameSession
from bot.lobby.challenge_filter import decline_reason
from bot.services import BotServices
from games.lichess.client import LichessError, Rejected
from store.live import overlays

log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, services: BotServices) -> None:
        self._services, self._settings, self._client = services, services.settings, services.bot_client
        self._queue: dict[str, Challenge] = {}
        self._seats: dict[str, str | None] = {}  # game -> opponent, from the moment we decide to accept
        self._sessions: dict[str, GameSession] = {}  # these outlast their seats, for the summary
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False

    async def run(self) -> None:
        """Run until cancelled, which leaves the games unfinished. Raises TokenError if the token is revoked."""
        try:
            self._spawn(self._reopen_listed_games())
            await retries.event_stream(self._services.timing)(self._listen)
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            metrics.GAMES.set(0)

    @property
    def playing(self) -> int:
        return len(self._seats)

    async def finish(self) -> None:
        """Take no more games, and wait for the end of those that have a clock."""
        self._closing = True
        waiting, self._queue = self._queue, {}
        declined = [self._spawn(self._decline(challenge_id, "later")) for challenge_id in waiting]
        while any(self._unfinished(game_id) for game_id in {*self._seats, *self._sessions}):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        if declined:
            await asyncio.wait(declined, timeout=self._services.timing.call)

    def _unfinished(self, game_id: str) -> bool:
        session = self._sessions.get(game_id)
        if not (session and session.game and session.chatter):
            return game_id in self._seats
        return session.game.setup.base is not None and not session.chatter.all_said.is_set()

    async def _reopen_listed_games(self) -> None:
        """Reopen the games that Redis lists as running. One that ended meanwhile would lock its player out."""
        with suppress(RedisError):
            for update in await overlays.running_games_of(self._services.redis, self._services.account.name):
                self._on_game(update.game.id, None)

    async def _listen(self) -> None:
        """Handle events until the stream ends, which always raises."""
        async with aclosing(self._client.events(self._services.timing.event_silence)) as events:
            async for event in events:
                self._on_event(event)
        raise LichessError("Lichess closed the event stream, as it does when another program uses the same token.")

    def _on_event(self, event: dict[str, Any]) -> None:
        """Act on an event. A new stream repeats the games and challenges that we already know."""
        match event:
            case {"type": "challenge", "challenge": {"id": str(challenge_id)} as fields}:
                try:
                    self._on_challenge(Challenge.model_validate(fields))
                except ValidationError:
                    self._spawn(self._decline(challenge_id, "generic"))
            case {"type": "challengeCanceled" | "challengeDeclined", "challenge": {"id": str(challenge_id)}}:
                self._queue.pop(challenge_id, None)
            case {"type": "gameStart", "game": {"gameId": str(game_id)} as game}:
                self._on_game(game_id, game.get("opponent", {}).get("id"))

    def _on_game(self, game_id: str, opponent: str | None) -> None:
        self._queue.pop(game_id, None)
        if game_id in self._seats:
            self._seats[game_id] = self._seats[game_id] or opponent
        elif game_id not in self._sessions:
            self._seat(game_id, opponent, accept=False)

    def _on_challenge(self, challenge: Challenge) -> None:
        ours = challenge.challenger and challenge.challenger.id == self._services.account.id
        if ours or challenge.id in self._seats or challenge.id in self._queue:
            return
        reason = decline_reason(challenge, self._settings)
        if not reason and not self._closing:
            self._queue[challenge.id] = challenge
            self._fill_seats()
            if len(self._queue) <= self._settings.queue:
                return
            del self._queue[challenge.id]
        self._spawn(self._decline(challenge.id, reason or "later"))

    def _fill_seats(self) -> None:
        """Accept queued challenges in order of arrival, but only one game at a time for each person."""
        for challenge in list(self._queue.values()):
            opponent = challenge.challenger.id if challenge.challenger else None
            if len(self._seats) < self._settings.games and not (opponent and opponent in self._seats.values()):
                del self._queue[challenge.id]
                self._seat(challenge.id, opponent, accept=True)

    def _seat(self, game_id: str, opponent: str | None, *, accept: bool) -> None:
        self._seats[game_id] = opponent
        metrics.GAMES.set(len(self._seats))
        self._spawn(self._host(game_id, accept=accept))

    async def _host(self, game_id: str, *, accept: bool) -> None:
        def leave() -> None:
            self._seats.pop(game_id, None)
            metrics.GAMES.set(len(self._seats))
            self._fill_seats()

        try:
            if not accept or await self._accept(game_id):
                self._sessions[game_id] = GameSession(self._services, game_id, leave)
                await self._sessions[game_id].run()
        except Exception:
            log.exception("Game %s failed.", game_id)
        self._sessions.pop(game_id, None)
        leave()

    async def _accept(self, challenge_id: str) -> bool:
        """Accept a challenge, and return whether a game may have started, as it may if an answer was lost."""
        policy = retries.challenge_answer(self._services.timing)
        try:
            await policy(self._client.accept, challenge_id)
        except Rejected as error:
            if "ratelimit" in error.body:  # the day's games against bots are used up
                await self._decline(challenge_id, "later")
            return bool(policy.statistics["attempt_number"] > 1)
        except LichessError as error:
            log.warning("Challenge %s may not have been accepted. %s", challenge_id, error)
        return True

    async def _decline(self, challenge_id: str, reason: str) -> None:
        log.info("Declining challenge %s: %s.", challenge_id, reason)
        try:
            await retries.challenge_answer(self._services.timing)(self._client.decline, challenge_id, reason)
        except LichessError as error:  # most often, it has been withdrawn
            log.info("Challenge %s could not be declined. %s", challenge_id, error)

    def _spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
