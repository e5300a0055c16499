"""The one game type, whatever file or stream it came from."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct
from pydantic import BaseModel, Field, StringConstraints

UNKNOWN = "?"
MAX_PLIES = 1200  # Lichess draws a game at 600; the longest master game has 538

Speed = Literal["ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
Site = Literal["lichess", "chess.com", "otb", "unknown"]  # whose ratings a game has
Result = Literal["1-0", "0-1", "1/2-1/2", "*", "0-0", "0-1/2", "1/2-0"]  # the last three are an arbiter's penalties
Uci = Annotated[str, StringConstraints(pattern=r"^[a-h][1-8][a-h][1-8][nbrq]?$")]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]

ONLINE: tuple[Site, ...] = ("lichess", "chess.com")
CLOCK_SLACK = 2  # seconds by which rounding and lag compensation may raise a clock


class Player(BaseModel, frozen=True):
    name: str = UNKNOWN
    rating: int | None = None
    title: str | None = None
    provisional: bool = False
    ai_level: int | None = None  # set only for Lichess's own AI
    berserk: bool = False
    fide_id: int | None = None

    def is_named(self, name: str) -> bool:
        """Return whether this is that account, in any letter case. Names in files are matched by `games.players`."""
        return self.name != UNKNOWN and self.name.casefold() == name.casefold()


class Game(BaseModel, frozen=True):
    """Standard chess from the usual starting position."""

    id: str = ""
    white: Player = Player()
    black: Player = Player()
    moves: tuple[Uci, ...] = Field((), max_length=MAX_PLIES)  # castling is e1g1
    clocks: tuple[Seconds | None, ...] = Field((), max_length=MAX_PLIES)  # the mover's, after each ply; () if none
    # Only where `clocks` and `increment` do not give them; read them with `think_time`.
    think_times: tuple[Seconds | None, ...] = Field((), max_length=MAX_PLIES)
    base: Seconds | None = None
    increment: Seconds = 0
    speed: Speed | None = None
    site: Site = "unknown"
    finished: bool = True
    result: Result = "*"
    date: str = ""  # ISO 8601, as much of it as is known, so that it sorts
    event: str = ""
    round: str = ""
    url: str = ""
    notes: tuple[str, ...] = ()  # what the reader had to assume or cut

    @property
    def players(self) -> tuple[Player, Player]:
        """The players, indexed by colour: 0 is White, so `ply % 2` is the mover."""
        return self.white, self.black

    def cut(self, plies: int) -> "Game":
        """Return the game as it stood after that many plies."""
        if plies >= len(self.moves):
            return self
        earlier = {"moves": self.moves[:plies], "clocks": self.clocks[:plies], "think_times": self.think_times[:plies]}
        return self.model_copy(update={**earlier, "finished": False, "result": "*"})

    def clock_before(self, ply: int) -> float | None:
        """Return the seconds on the mover's clock before this ply, or None if that is unknown."""
        if ply < 2:
            return self.time_control(ply)[0]
        return self.clocks[ply - 2] if ply - 2 < len(self.clocks) else None

    def think_time(self, ply: int) -> float | None:
        """Return the seconds that this ply took, or None if that is unknown, as when time was added to the clock."""
        if self.think_times:
            return self.think_times[ply] if ply < len(self.think_times) else None
        before, after = self.clock_before(ply), self.clocks[ply] if ply < len(self.clocks) else None
        if before is None or after is None:
            return None
        seconds = before - after + self.time_control(ply % 2)[1]
        return max(seconds, 0) if seconds >= -CLOCK_SLACK else None

    def time_control(self, colour: int) -> tuple[float | None, float]:
        """Return that player's base time and increment. Going berserk halves the one and forfeits the other."""
        if self.base is not None and self.players[colour].berserk:
            return self.base / 2, 0
        return self.base, self.increment


class BareGame(Struct, gc=False):
    """As much of a game as its players' style depends on. It is far quicker to read, and its moves are unchecked."""

    id: str = ""
    moves: Annotated[tuple[str, ...], Meta(max_length=MAX_PLIES)] = ()
    finished: bool = True

    def cut(self, plies: int) -> "BareGame":
        return self if plies >= len(self.moves) else BareGame(self.id, self.moves[:plies], finished=False)


class Side(NamedTuple):
    """One player's half of a game."""

    game: Game
    colour: int

    @property
    def player(self) -> Player:
        return self.game.players[self.colour]

    @property
    def plies(self) -> range:
        return range(self.colour, len(self.game.moves), 2)


def speed_of(base: float, increment: float) -> Speed:
    """Return the speed by Lichess's bands, which go by the expected length of a game of 40 moves."""
    bands: tuple[tuple[int, Speed], ...] = (
        (30, "ultraBullet"),
        (180, "bullet"),
        (480, "blitz"),
        (1500, "rapid"),
        (21600, "classical"),
    )
    return next((speed for limit, speed in bands if base + 40 * increment < limit), "correspondence")
