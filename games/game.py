"""The one game type, whatever file or stream it came from."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, StringConstraints

UNKNOWN = "?"
MAX_PLIES = 1200  # Lichess draws a game at 600; the longest master game has 538

Speed = Literal["ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
Site = Literal["lichess", "chess.com", "otb", "unknown"]
Result = Literal["1-0", "0-1", "1/2-1/2", "*"]
Uci = Annotated[str, StringConstraints(pattern=r"^[a-h][1-8][a-h][1-8][nbrq]?$")]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Player(BaseModel, frozen=True):
    name: str = UNKNOWN
    rating: int | None = None
    title: str | None = None
    provisional: bool = False
    ai_level: int | None = None  # set only for Lichess's own AI
    berserk: bool = False

    def is_named(self, name: str) -> bool:
        """Names match in any letter case, and the unknown player is nobody."""
        return self.name != UNKNOWN and self.name.casefold() == name.casefold()


class Game(BaseModel, frozen=True):
    """Standard chess from the usual starting position."""

    id: str = ""
    white: Player = Player()
    black: Player = Player()
    moves: tuple[Uci, ...] = Field((), max_length=MAX_PLIES)  # castling is e1g1
    clocks: tuple[Seconds | None, ...] = Field((), max_length=MAX_PLIES)  # the mover's, after each ply; () if none
    base: Seconds | None = None
    increment: Seconds = 0
    speed: Speed | None = None
    site: Site = "unknown"
    finished: bool = True
    result: Result = "*"
    date: str = ""  # ISO 8601, as much of it as is known, so that it sorts
    event: str = ""
    url: str = ""

    @property
    def players(self) -> tuple[Player, Player]:
        """Indexed by colour: 0 is White, so `ply % 2` is the mover."""
        return self.white, self.black

    def cut(self, plies: int) -> "Game":
        """The game as it stood after that many plies."""
        if plies >= len(self.moves):
            return self
        earlier = {"moves": self.moves[:plies], "clocks": self.clocks[:plies], "finished": False, "result": "*"}
        return self.model_copy(update=earlier)

    def clock_before(self, ply: int) -> float | None:
        """The seconds that the mover had to think about this ply, where the game has clocks."""
        if ply < 2:
            return self.time_control(ply)[0]
        return self.clocks[ply - 2] if ply - 2 < len(self.clocks) else None

    def time_control(self, colour: int) -> tuple[float | None, float]:
        """That player's base time and increment. Going berserk halves the one and forfeits the other."""
        if self.base is not None and self.players[colour].berserk:
            return self.base / 2, 0
        return self.base, self.increment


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
    """Lichess's bands, by the expected length of a game of 40 moves."""
    bands: tuple[tuple[int, Speed], ...] = (
        (30, "ultraBullet"),
        (180, "bullet"),
        (480, "blitz"),
        (1500, "rapid"),
        (21600, "classical"),
    )
    return next((speed for limit, speed in bands if base + 40 * increment < limit), "correspondence")
