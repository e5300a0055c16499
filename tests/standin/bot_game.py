"""A game of a BOT account's on the stand-in, with real clocks. Nothing here uses the product's code."""

import asyncio
import time
from dataclasses import dataclass
from typing import NamedTuple

from tests.standin.model import STATUS_IDS, LiveGame

COLOURS = ("white", "black")
STANDARD = {"key": "standard", "name": "Standard", "short": "Std"}
UNLIMITED = 2147483647


class Said(NamedTuple):
    user: str
    text: str
    room: str
    plies: int
    running: bool
    time: float


@dataclass(eq=False)
class BotGame(LiveGame):
    """The test plays the opponent, through `move`, `say`, `offer_draw`, `ask_takeback` and `leave`."""

    bot: int = 0  # its colour

    def __post_init__(self):
        super().__post_init__()
        self.written, self.chat, self.readers = [], [], set()
        self.left = [float(self.clock[0])] * 2 if self.clock else None
        self.least_left = self.left and self.left[self.bot]
        self.offers, self.answers = {}, []
        self.claimable_at = self._turn_began = self._flag = None
        self.changed = asyncio.Event()

    @property
    def bots_turn(self):
        return self.running and len(self.written) % 2 == self.bot

    def user(self, colour):
        player = (self.white, self.black)[colour]
        return player.get("user", {}) | {key: value for key, value in player.items() if key != "user"}

    def lines_of_bot(self, room="player"):
        return [line.text for line in self.chat if line.user == self.user(self.bot)["name"] and line.room == room]

    def move(self, text):
        mover = len(self.written) % 2
        if self._turn_began:
            self.left[mover] = self._now_left(mover)
            self.least_left = min(self.least_left, self.left[self.bot])
            self.left[mover] += self.clock[1]
        self.play([text], [round(self.left[mover] * 100)] if self.left else ())
        self.written.append(self.frames[-1]["lm"])
        self.offers = {}
        self._start_turn()
        if self.board.is_checkmate():
            return self.finish("mate", COLOURS[mover])
        if self.board.is_stalemate():
            return self.finish("stalemate", None)
        self.send(self.state())
        if self.board.is_insufficient_material() or self.board.is_fifty_moves() or self.board.is_fivefold_repetition():
            self.finish("draw", None)  # as on Lichess, straight after a state that says "started"
        return self

    def moves(self, text):
        for move in text.split():
            self.move(move)
        return self

    def undo(self, plies):
        self.take_back(plies)
        del self.written[-plies:]
        self.offers = {}
        self._start_turn()
        self.send(self.state())

    def finish(self, status="resign", winner="white"):
        if self.running:
            super().finish(status, winner)
            self._start_turn()
            self.send(self.state())
            self.send(None)
        return self

    def resign(self):
        return self.finish("resign", COLOURS[self.bot])

    def say(self, text, user=None, room="player"):
        user = user or self.user(1 - self.bot)["name"]
        self.chat.append(Said(user, text, room, len(self.written), self.running, time.monotonic()))
        self.send({"type": "chatLine", "room": room, "username": user, "text": text})

    def offer_draw(self):
        self._offer("draw")

    def ask_takeback(self):
        self._offer("takeback")

    def leave(self, claim_in=0):
        self.claimable_at = time.monotonic() + claim_in
        self.send({"type": "opponentGone", "gone": True, "claimWinInSeconds": claim_in})

    def come_back(self):
        self.claimable_at = None
        self.send({"type": "opponentGone", "gone": False})

    def send(self, line):
        self.changed.set()
        for reader in self.readers:
            reader.put_nowait(line)

    def state(self):
        times = [round(1000 * self._now_left(colour)) if self.left else UNLIMITED for colour in (0, 1)]
        increment = 1000 * self.clock[1] if self.clock else 0
        line = {"type": "gameState", "moves": " ".join(self.written), "wtime": times[0], "btime": times[1]}
        line |= {"winc": increment, "binc": increment, "status": self.status, **self.offers}
        return line | ({"winner": self.winner} if self.winner else {})

    def full(self):
        line = {"type": "gameFull", **self._common(), "variant": STANDARD | {"key": self.variant}}
        line |= {"perf": {"name": self.speed.title()}, "white": self.user(0), "black": self.user(1)}
        line |= {"initialFen": self.initial_fen or "startpos", "state": self.state()}
        clock = self.clock and {"initial": 1000 * self.clock[0], "increment": 1000 * self.clock[1]}
        return line | ({"clock": clock} if clock else {})

    def event(self, kind):
        other = self.user(1 - self.bot)
        opponent = {"id": other.get("id"), "username": other.get("name", "Anonymous"), "rating": other.get("rating")}
        game = {"gameId": self.id, "fullId": f"{self.id}SeCr", "color": COLOURS[self.bot], "opponent": opponent}
        game |= {"status": {"id": STATUS_IDS[self.status], "name": self.status}, "isMyTurn": self.bots_turn}
        return {"type": kind, "game": game}

    def _offer(self, what):
        self.offers[f"{COLOURS[1 - self.bot][0]}{what}"] = True
        self.send(self.state())

    def _now_left(self, colour):
        ticking = self._turn_began and len(self.written) % 2 == colour
        return max(self.left[colour] - (time.monotonic() - self._turn_began if ticking else 0), 0)

    def _start_turn(self):
        """Clocks start once both have moved."""
        if self._flag:
            self._flag.cancel()
        ticking = self.running and self.left and len(self.written) >= 2
        self._turn_began = time.monotonic() if ticking else None
        if ticking:
            mover = len(self.written) % 2
            later = asyncio.get_running_loop().call_later
            self._flag = later(self.left[mover], self.finish, "outoftime", COLOURS[1 - mover])
