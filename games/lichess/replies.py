"""The parts of Lichess's JSON answers that we read. Unknown fields are ignored."""

from datetime import datetime
from typing import NamedTuple

from pydantic import AliasPath, BaseModel, Field

from games.formats.reader import Skipped
from games.game import Game


class Exported(NamedTuple):
    """One game of an export."""

    id: str
    created_at: datetime | None
    game: Game | Skipped
    set_up: str | None = None  # the FEN that it has reached, if it began from a set-up position


class UserStatus(BaseModel, frozen=True):
    """`playing` is true only for a real-time game."""

    name: str
    playing: bool = False
    playing_id: str | None = Field(None, alias="playingId")

    @property
    def id(self) -> str:
        return self.name.lower()


class PublicAccount(BaseModel):
    username: str
    disabled: bool = False


class TvChannel(BaseModel):
    game_id: str = Field(alias="gameId")


class FeaturedGame(BaseModel):
    id: str = Field(validation_alias=AliasPath("d", "id"))


class EventProgress(NamedTuple):
    over: bool
    round: int = 0  # of a Swiss
    running_games: int = 0  # of a Swiss
    name: str = ""


class ArenaInfo(BaseModel):
    id: str
    name: str = Field("", alias="fullName")
    finished: bool = Field(False, alias="isFinished")


class SwissInfo(BaseModel):
    id: str
    name: str = ""
    status: str
    round: int
    running_games: int = Field(alias="nbOngoing")


class BroadcastRound(BaseModel):
    finished_at: int | None = Field(None, alias="finishedAt")


class BroadcastInfo(BaseModel):
    name: str = Field(validation_alias=AliasPath("tour", "name"))
    rounds: list[BroadcastRound]


class ListedArena(BaseModel):
    id: str
    players: int = Field(alias="nbPlayers")
    variant: str = Field(validation_alias=AliasPath("variant", "key"))


class ArenaList(BaseModel):
    started: list[ListedArena]
    finished: list[ListedArena]


class ListedBroadcast(BaseModel):
    id: str = Field(validation_alias=AliasPath("tour", "id"))
    round_id: str = Field(validation_alias=AliasPath("round", "id"))
    ongoing: bool = Field(False, validation_alias=AliasPath("round", "ongoing"))


class BroadcastList(BaseModel):
    active: list[ListedBroadcast]
    past: list[ListedBroadcast] = Field([], validation_alias=AliasPath("past", "currentPageResults"))
