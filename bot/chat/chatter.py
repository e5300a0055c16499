"""Decides what the bot says in one game, and when."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from bot.chat.channel import ChatChannel
from bot.chat.commands import CommandCall, parse
from bot.chat.opponent import TROUBLE, OpponentProfile
from bot.events import ChatLine, Room
from bot.game.state import GameState
from bot.services import BotServices
from bot.waiting import within
from insight import calls
from insight.access import Access, Activity, Viewer, access
from insight.gate.presence import Presence
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.phrases import listing
from insight.play.summary import GameSummary, SummaryRequest
from store.live.queue import DELAY_PLIES, held_back

GREETING_PLIES = range(2, 20)  # a line sent before the first move may never show on the page
LATE_PLIES = 8  # for a remark
MAX_ANSWERS: dict[Room, int] = {"player": 30, "spectator": 10}
SUMMARY_SECONDS = 30
STATUS_SECONDS = 15

log = logging.getLogger(__name__)


class Chatter:
    """One game's chat. Its jobs run one at a time in `run`, so that none of them delays a move."""

    def __init__(self, services: BotServices, game: GameState) -> None:
        self._services, self.game, self._chat = services, game, ChatChannel(services, game.id)
        self._their_colour, self._name = 1 - game.colour, game.opponent.name
        self.opponent = OpponentProfile(services, self._name if game.opponent.human else None)
        self.quiet = not game.opponent.human
        self.all_said = asyncio.Event()
        self._greeted = self._said_before = False
        self._remarks = [move for move in REMARK_MOVES if self._due_at(move) > len(game.moves)]
        self._heard: Counter[str] = Counter()  # the opponent's lines
        self._answers: Counter[Room] = Counter()
        self._jobs: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue()
        if len(game.moves) >= GREETING_PLIES.start:
            self._jobs.put_nowait(self._resume)

    async def run(self) -> None:
        """Read the opponent's profile and work off the jobs, until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_log_failure(self.opponent.learn))
            while True:
                await _log_failure(await self._jobs.get())
                self._jobs.task_done()

    def notice(self) -> None:
        """Queue the greeting and the remarks that the game's new length makes due."""
        plies = len(self.game.moves)
        if plies in GREETING_PLIES and not self._greeted:
            self._greeted = True
            self._jobs.put_nowait(self._greet)
        while self._remarks and self._due_at(self._remarks[0]) <= plies:
            self._jobs.put_nowait(partial(self._remark, self._remarks.pop(0)))

    def hear(self, line: ChatLine) -> None:
        """Queue the answer to a chat line, if it is a command that its sender may use."""
        if self._from_opponent(line):
            self._heard[line.text] += 1
        if not self._chat.is_mine(line) and (parsed := parse(line.text)):
            command, words = parsed
            allowed = self._from_opponent(line) or (command.public and line.room == "spectator")
            # Whoever floods the chat is ignored, but can still be forgotten.
            if allowed and (self._answers[line.room] < MAX_ANSWERS[line.room] or command.usage == "!forget"):
                self._answers[line.room] += 1
                self._jobs.put_nowait(partial(self._answer, command.answer, CommandCall(self, line.room, words)))

    def catch_up(self) -> None:
        """Queue a fetch of the chat, since a reopened stream does not repeat the lines that it missed."""
        self._jobs.put_nowait(self._hear_missed)

    async def close(self) -> None:
        """Say the summary. The stream ends with the game, so then wait a little and fetch any last commands."""
        if self.game.state.over and not self.game.aborted:
            self._jobs.put_nowait(self._sum_up)
        await self._jobs.join()
        self.all_said.set()
        if self.game.opponent.human and self._name:
            await asyncio.sleep(self._services.timing.linger)
            self.catch_up()
            await self._jobs.join()

    async def wait_for_profile(self) -> None:
        """Wait, for a limited time, until the opponent's profile has been read or has failed."""
        with suppress(TimeoutError):
            await within(self._services.timing.greeting, self.opponent.settled.wait())

    async def style(self, room: Room) -> list[str]:
        """Return the answer to `!style` in this room."""
        if (summary := await self._game_summary()) is None:
            return ["I can't work out styles just now. Please ask again in a moment."]
        return self._commentator.style(summary, await self._access(room), to_player=room == "player")

    async def _answer(self, answer: Callable[[CommandCall], Awaitable[list[str]]], asked: CommandCall) -> None:
        await self._chat.say(asked.room, *await answer(asked))

    async def _greet(self) -> None:
        if self.quiet or self._said_before:
            return
        await self.wait_for_profile()
        if not self.game.state.over:
            mirror = "!mirror to face your own style, " if self.opponent.profile else ""
            offer = f"I'll aim to play like a {self.game.rating}."
            if self.game.opponent.id:  # Lichess does not pass a guest's chat on to bots
                offer += f" Type {mirror}!as Tal for a master's style, or !help."
            await self._chat.say("player", self._commentator.greeting(await self._access("player")), offer)

    async def _remark(self, move: int) -> None:
        if self.quiet:
            return
        summary = await self._game_summary() or GameSummary()
        remark = self._commentator.remark(move, summary, await self._access("player"))
        if remark and not self.game.state.over and len(self.game.moves) <= self._due_at(move) + LATE_PLIES:
            await self._chat.say("player", remark)

    async def _sum_up(self) -> None:
        if self.quiet:
            return
        granted = await self._access("player")
        if (summary := await self._game_summary(review=granted.level == "everything")) is None:
            return await self._chat.say("player", "Thanks for the game! My style model is down, so no summary. Sorry.")
        if summary.findings and summary.findings.checked:
            granted = await self._access("player")  # they may have begun another game while Stockfish worked
        await self._chat.say("player", *self._commentator.summary(summary, granted))
        if granted.level == "everything" and (names := await self.opponent.similar_players()):
            await self._chat.say("player", f"Enrolled players most like you: {listing(names)}.")

    async def _resume(self) -> None:
        """Recover from the chat's history, after a restart, what has been said and asked for."""
        said = await self._chat.history()
        mine = [index for index, line in enumerate(said or ()) if self._chat.is_mine(line)]
        self._said_before = said is None or bool(mine)
        for line in (said or [])[: max(mine, default=0)]:
            if self._from_opponent(line):
                self._heard[line.text] += 1
                if (parsed := parse(line.text)) and parsed[0].lasting:
                    await parsed[0].answer(CommandCall(self, "player", parsed[1]))
        self._hear_new(said or [])

    async def _hear_missed(self) -> None:
        self._hear_new(await self._chat.history() or [])

    def _hear_new(self, said: list[ChatLine]) -> None:
        counts: Counter[str] = Counter()
        for line in filter(self._from_opponent, said):
            counts[line.text] += 1
            if counts[line.text] > self._heard[line.text]:
                self.hear(line)

    async def _game_summary(self, *, review: bool = False) -> GameSummary | None:
        """Return the summary of the game as it may be shown, or None if no worker gives it.

        The opponent's moves are judged as against a player of the rating that the bot plays at.
        """
        game = held_back(self.game.game, "bot", behind=0).game
        me = game.players[self.game.colour].model_copy(update={"rating": self.game.rating})
        game = game.model_copy(update={("white", "black")[self.game.colour]: me})
        request = SummaryRequest(game=game, colour=self._their_colour, prior=self.opponent.prior, review=review)
        with suppress(*TROUBLE):
            return await calls.SUMMARY(self._services.redis, request, SUMMARY_SECONDS)
        return None

    async def _access(self, room: Room) -> Access:
        """Return what the gate allows in this room."""
        update = held_back(self.game.game, "bot", behind=0)
        if room == "spectator":
            return access(Viewer(), update)
        # While this game runs they get no figures anyway. After it, they may be in another.
        activity = await self._activity(self._name) if self._name and update.over else Activity()
        return access(Viewer(self._name, seats=frozenset({self.game.id}), activity=activity), update)

    async def _activity(self, name: str) -> Activity:
        """Ask Lichess afresh for their running games. Without an answer, they count as playing."""
        presence = Presence(self._services.redis, self._services.lichess, recheck_seconds=0)
        try:
            return await within(STATUS_SECONDS, presence.activity([name], games_seconds=0, games_needed=True))
        except TROUBLE as error:
            return Activity(doubt=str(error) or "It is slow to answer.")
        finally:
            await presence.close()

    @property
    def _commentator(self) -> Commentator:
        rated = self.game.opponent.rating is not None
        return Commentator(self.game.id, self._their_colour, self._name, self.opponent.profile, rated)

    def _from_opponent(self, line: ChatLine) -> bool:
        return line.room == "player" and line.username.lower() == self.game.opponent.id

    def _due_at(self, move: int) -> int:
        """Return the number of plies at which that move of the opponent's may first be shown."""
        return 2 * move - 1 + self._their_colour + DELAY_PLIES


async def _log_failure(job: Callable[[], Awaitable[None]]) -> None:
    try:
        await job()
    except Exception:
        log.exception("The bot's chat failed; the game goes on.")
