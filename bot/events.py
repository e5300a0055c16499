"""The lines of Lichess's bot streams, typed, with every time in seconds."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, Field

from games.game import UNKNOWN, Player, Speed

Milliseconds = Annotated[float, AfterValidator(lambda milliseconds: max(milliseconds, 0) / 1000)]
Room = Literal["player", "spectator"]


class EventUser(BaseModel, frozen=True):
    """A player or challenger. Anonymous players and Lichess's AI have no id."""

    id: str | None = None
    name: str | None = None
    title: str | None = None
    rating: int | None = None
    ai_level: int | None = Field(None, alias="aiLevel")

    @property
    def human(self) -> bool:
        return self.title != "BOT" and self.ai_level is None

    @property
    def player(self) -> Player:
        return Player(name=self.name or UNKNOWN, rating=self.rating, title=self.title, ai_level=self.ai_level)


class Challenge(BaseModel, frozen=True):
    id: str  # the game will have the same
    challenger: EventUser | None = None
    variant: str = Field(validation_alias=AliasPath("variant", "key"))
    rated: bool
    speed: str
    base: float | None = Field(None, validation_alias=AliasPath("timeControl", "limit"))
    increment: float = Field(0, validation_alias=AliasPath("timeControl", "increment"))


class GameStateEvent(BaseModel, frozen=True):
    moves: str
    wtime: Milliseconds
    btime: Milliseconds
    status: str
    winner: str | None = None
    wdraw: bool = False
    bdraw: bool = False
    wtakeback: bool = False
    btakeback: bool = False

    @property
    def over(self) -> bool:
        """Whether Lichess has ended the game. It may play on where the rules of chess allow a claim."""
        return self.status not in ("created", "started")

    def clock(self, colour: int) -> float:
        return (self.wtime, self.btime)[colour]

    def offers_draw(self, colour: int) -> bool:
        return (self.wdraw, self.bdraw)[colour]

    def asks_takeback(self, colour: int) -> bool:
        return (self.wtakeback, self.btakeback)[colour]


class GameFullEvent(BaseModel, frozen=True):
    """The first line of a game's stream."""

    id: str
    variant: str = Field(validation_alias=AliasPath("variant", "key"))
    speed: Speed
    rated: bool
    white: EventUser
    black: EventUser
    fen: str = Field("startpos", alias="initialFen")
    base: Milliseconds | None = Field(None, validation_alias=AliasPath("clock", "initial"))
    increment: Milliseconds = Field(0, validation_alias=AliasPath("clock", "increment"))
    state: GameStateEvent

    @property
    def standard(self) -> bool:
        return (self.variant, self.fen) == ("standard", "startpos")


class ChatLine(BaseModel, frozen=True):
    room: Room
    username: str
    text: str


class OpponentGone(BaseModel, frozen=True):
    gone: bool
    claim_in: float | None = Field(None, alias="claimWinInSeconds")


GameEvent = GameFullEvent | GameStateEvent | ChatLine | OpponentGone
_KINDS: dict[str, type[GameEvent]] = {
    "gameFull": GameFullEvent,
    "gameState": GameStateEvent,
    "chatLine": ChatLine,
    "opponentGone": OpponentGone,
}


def game_event(line: dict[str, Any]) -> GameEvent | None:
    """Parse a line of a game's stream. Return None for a kind of line that we do not know."""
    kind = _KINDS.get(line.get("type", ""))
    return kind.model_validate(line) if kind else None
