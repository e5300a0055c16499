"""The requests and answers of the worker's calls about players and lines."""

from pydantic import BaseModel, Field

from games.game import Game

MAX_GAMES = 500


class ProfileRequest(BaseModel):
    """The call "profile", which answers with a Profile. Without games it uses the stored ones."""

    player: str
    games: list[Game] = Field([], max_length=MAX_GAMES)
    # If set, the profile is stored. It is only for games that Lichess gave as this account's, never for a file's.
    games_asked: int = 0


class SimilarRequest(BaseModel):
    """The call "similar", which answers with a Similar. It starts from the asker's own stored profile."""

    player: str
    most: int = 5


class Neighbour(BaseModel):
    name: str
    similarity: float = Field(description="Cosine between the two styles.")


class Similar(BaseModel):
    players: list[Neighbour] = Field(description="Other people who enrolled themselves, nearest first.")
    searched: int = Field(description="How many of them there are.")


class MasterOddsRequest(BaseModel):
    """The call "master_odds", which answers with a MasterOdds for the position after the game's moves."""

    game: Game
    master: str


class MasterOdds(BaseModel):
    master: str
    odds: dict[str, float]


class OverlayRequest(BaseModel):
    """The call "overlay", which answers with a LineOverlay for the game's positions from ply `first` on."""

    game: Game
    first: int
