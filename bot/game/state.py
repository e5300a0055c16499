"""One game, as its stream last described it."""

import time

import chess

from bot.events import GameFullEvent, GameStateEvent
from bot.settings import BotSettings
from games.game import Game, Result
from games.lichess.addresses import game_url
from insight.play.pace import Clock
from insight.play.turn import USUAL_CLOCK, PolicyRequest, Preference, playable

_RESULTS: dict[str | None, Result] = {"white": "1-0", "black": "0-1", None: "1/2-1/2"}


class GameState:
    def __init__(self, setup: GameFullEvent, account_id: str, settings: BotSettings) -> None:
        self.setup, self.id = setup, setup.id
        self.colour = int(setup.black.id == account_id)
        self.opponent = (setup.black, setup.white)[self.colour]
        self.rating = playable(settings.rating or self.opponent.rating)
        self.style: str | Preference | None = None
        self.board = chess.Board()
        self.moves: tuple[str, ...] = ()
        self._written: list[str] = []
        self._clocks: list[float | None] = []
        self.update(setup.state)

    def update(self, event: GameStateEvent) -> None:
        """Bring the board in line with the event's whole move list, which covers repeats, takebacks and gaps."""
        written = event.moves.split()
        while self._written != written[: len(self._written)]:
            for history in (self._written, self._clocks, self.board):
                history.pop()
        for ply in range(len(self._written), len(written)):
            self.board.push_uci(written[ply])  # which reads both spellings of castling
            self._written.append(written[ply])
            self._clocks.append(event.clock(ply % 2) if ply == len(written) - 1 else None)
        self.moves = tuple(move.uci() for move in self.board.move_stack)
        self.state, self._heard_at = event, time.monotonic()

    @property
    def my_turn(self) -> bool:
        return len(self.moves) % 2 == self.colour and not self.state.over

    @property
    def aborted(self) -> bool:
        return self.state.status in ("aborted", "noStart")

    @property
    def clock(self) -> Clock:
        """The bot's clock as it stands now, during the bot's turn."""
        if self.setup.base is None:
            return Clock(USUAL_CLOCK, USUAL_CLOCK, 0)
        left = self.state.clock(self.colour) - (time.monotonic() - self._heard_at)
        return Clock(max(left, 0), self.setup.base, self.setup.increment)

    @property
    def turn(self) -> PolicyRequest:
        left, base, increment = self.clock
        return PolicyRequest(
            moves=self.moves, rating=self.rating, base=base, increment=increment, clock=left, style=self.style
        )

    @property
    def game(self) -> Game:
        setup, event = self.setup, self.state
        return Game(
            id=self.id,
            white=setup.white.player,
            black=setup.black.player,
            moves=self.moves,
            clocks=() if setup.base is None else tuple(self._clocks),
            base=setup.base,
            increment=setup.increment,
            speed=setup.speed,
            site="lichess",
            finished=event.over,
            result=_RESULTS.get(event.winner, "*") if event.over and not self.aborted else "*",
            url=game_url(self.id),
        )
