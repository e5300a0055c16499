"""Plays one game. The stream is always being read; thinking and every request run beside it."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing
from random import Random
from typing import Any

from tenacity import TryAgain

from bot import retries
from bot.chat.chatter import Chatter
from bot.events import ChatLine, GameFullEvent, GameStateEvent, OpponentGone, game_event
from bot.game.state import GameState
from bot.services import BotServices
from games.lichess.client import LichessError, Rejected
from store.live.queue import submit

# Refusals of a game's stream in a row. It can lag behind an accepted challenge, and a game in hand deserves patience.
REFUSALS_AT_START, REFUSALS_IN_GAME = 4, 40

log = logging.getLogger(__name__)


class GameSession:
    def __init__(self, services: BotServices, game_id: str, on_over: Callable[[], None]) -> None:
        self._services, self._timing, self._id, self._on_over = services, services.timing, game_id, on_over
        self._client = services.bot_client
        self.game: GameState | None = None
        self.chatter: Chatter | None = None
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._started: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._takebacks = 0

    async def run(self) -> None:
        """Play the game to its end, call `on_over`, and then finish the chat."""
        try:
            await self._follow()
            self._stop("move", "abort", "claim", "draw", "takeback")
            self._on_over()
            if self.game:
                log.info("Game %s is over: %s, %s.", self._id, self.game.state.status, self.game.game.result)
                await asyncio.wait([self._jobs["share"]], timeout=self._timing.call)
            if self.chatter:
                await self.chatter.close()
        finally:
            for task in self._started:
                task.cancel()
            await asyncio.gather(*self._started, return_exceptions=True)

    async def _follow(self) -> None:
        """Keep the game's stream open until the game is over, or Lichess has refused it too often."""
        policy = retries.game_stream(
            self._timing, self._id, lambda: REFUSALS_IN_GAME if self.game else REFUSALS_AT_START
        )
        try:
            await policy(self._follow_once)
        except Rejected:
            log.info("Game %s is not there to be played.", self._id)

    async def _follow_once(self) -> None:
        """Read the stream as a job, so that other jobs can have it reopened by stopping that one."""
        reader = self._start("stream", self._read(), watched=True)
        await asyncio.wait([reader])
        error = TryAgain() if reader.cancelled() else reader.exception()
        if error and not (self.game and self.game.state.over):
            raise error

    async def _read(self) -> None:
        lines = self._client.game_events(self._id, self._timing.game_silence)
        async with aclosing(lines):
            async for line in lines:
                match game_event(line):
                    case GameFullEvent(standard=False):
                        log.warning("Game %s is not standard chess, so the bot cannot play it.", self._id)
                        return await self._act(self._client.abort)
                    case GameFullEvent() as setup:
                        self._on_setup(setup)
                    case GameStateEvent() as event:
                        self._on_state(event)
                    case ChatLine() as said if self.chatter:
                        self.chatter.hear(said)
                    case OpponentGone(gone=True, claim_in=float(seconds)):
                        self._start("claim", self._claim(seconds))
                    case OpponentGone():
                        self._stop("claim")
                if self.game and self.game.state.over:
                    return None
        raise LichessError("The stream ended before the game.")

    def _on_setup(self, setup: GameFullEvent) -> None:
        if self.chatter:
            self.chatter.catch_up()
        elif self.game is None:
            self.game = game = GameState(setup, self._services.account.id, self._services.settings)
            self._changed.set()
            self._start("share", self._share(game))
            if setup.state.over:  # its summary is not ours to repeat
                return
            log.info("Game %s: playing %s at %d.", self._id, game.opponent.name or "a guest", game.rating)
            self.chatter = Chatter(self._services, game)
            self._start("chat", self.chatter.run())
        self._on_state(setup.state, fresh=True)

    def _on_state(self, event: GameStateEvent, *, fresh: bool = False) -> None:
        game = self.game
        assert game and self.chatter
        moves, before, theirs = game.moves, game.state, 1 - game.colour
        game.update(event)
        moved = game.moves != moves
        if moved or fresh or event.over:
            self._changed.set()
            self.chatter.notice()
        if moved or (fresh and "move" not in self._jobs):
            self._stop("move", "abort")
            if game.my_turn:
                self._start("move", self._move(game))
            elif len(game.moves) < 2:
                self._start("abort", self._abort())
        if event.offers_draw(theirs) and (fresh or not before.offers_draw(theirs)):
            self._start("draw", self._answer_draw(game))
        if event.asks_takeback(theirs) and (fresh or not before.asks_takeback(theirs)):
            self._start("takeback", self._answer_takeback(game))

    async def _move(self, game: GameState) -> None:
        """Choose a move and keep sending it. The job is cancelled when the stream shows another position."""
        if not any(game.board.legal_moves):
            return
        began, clock = time.monotonic(), game.clock
        choice = await self._services.selector.choose(game.board, game.turn, clock)
        if self._services.settings.pauses:
            await asyncio.sleep(clock.pause(len(game.moves), choice.doubt, Random()) - (time.monotonic() - began))
        while True:
            # A repeat is harmless: once the move is made its piece has left that square, and Lichess refuses it.
            await self._act(self._client.move, choice.move.uci())
            await asyncio.sleep(self._timing.call)
            self._stop("stream")  # it should have shown the move by now: open it afresh
            await asyncio.sleep(self._timing.call / 2)

    async def _abort(self) -> None:
        await asyncio.sleep(self._services.settings.abort_seconds)
        await self._act(self._client.abort)

    async def _claim(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        while True:  # Lichess refuses a claim that is early by its own clock, or made on our turn
            await self._act(self._client.claim_victory)
            await asyncio.sleep(self._timing.call)

    async def _answer_draw(self, game: GameState) -> None:
        agreed = await self._services.selector.takes_draw(game.board.copy(), game.colour)
        await self._act(self._client.answer_offer, "draw", agreed)

    async def _answer_takeback(self, game: GameState) -> None:
        self._takebacks += 1
        agreed = not game.setup.rated and self._takebacks <= self._services.settings.takebacks
        await self._act(self._client.answer_offer, "takeback", agreed)

    async def _act(self, request: Callable[..., Awaitable[None]], *arguments: object) -> None:
        """Send a request about this game until Lichess takes or refuses it. Only the stream says what came of it."""
        policy = retries.game_action(self._timing, lambda: self.game.clock.left if self.game else math.inf)
        try:
            await policy(request, self._id, *arguments)
        except Rejected as error:
            log.debug("Game %s: %s: %s", self._id, request.__name__, error)

    async def _share(self, game: GameState) -> None:
        """Queue each new state of the game, for spectators and so that the API knows that our opponent is playing."""

        async def submit_latest() -> bool:
            self._changed.clear()
            latest = game.game
            await submit(self._services.redis, latest, "bot", behind=0)
            return latest.finished

        finished = False
        while not finished:
            await self._changed.wait()
            finished = await retries.redis_write()(submit_latest)

    def _start(self, name: str, job: Coroutine[Any, Any, None], *, watched: bool = False) -> asyncio.Task[None]:
        """Start a job, cancelling any other of that name. Its failure is logged unless it is `watched`."""

        def ended(task: asyncio.Task[None]) -> None:
            job.close()  # in case it was cancelled before it began
            self._started.discard(task)
            if not watched and not task.cancelled() and task.exception():
                log.error("Game %s: its %s job failed.", self._id, name, exc_info=task.exception())
                if name == "move":
                    self._stop("move", "stream")  # a fresh stream starts the thinking again

        self._stop(name)
        task = self._jobs[name] = asyncio.create_task(job)
        self._started.add(task)
        task.add_done_callback(ended)
        return task

    def _stop(self, *names: str) -> None:
        for name in names:
            if task := self._jobs.pop(name, None):
                task.cancel()
