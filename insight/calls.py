"""Every call that a worker answers, with its request and reply."""

from pydantic import BaseModel, Field

from games.game import Game
from insight.play.summary import GameSummary, SummaryRequest
from insight.play.turn import MoveReply, PolicyReply, PolicyRequest
from insight.schema.game import GameReview, LineOverlay
from insight.schema.profile import Profile
from store.calls.client import WorkerCall
from store.calls.jobs import WorkerJob

MAX_GAMES = 500


class ProfileRequest(BaseModel):
    """Without games, the worker uses the stored ones."""

    player: str
    games: list[Game] = Field([], max_length=MAX_GAMES)
    # If either is set, the profile is stored. A file's games go only under a file's id, never under an account's.
    games_asked: int = 0
    id: str = ""


class CheckRequest(BaseModel):
    """Asks for the engine's part of a stored profile."""

    id: str


class CheckReply(BaseModel):
    """The result is in the stored profile, which its player can erase."""


class SimilarRequest(BaseModel):
    """The search starts from the asker's own stored profile."""

    player: str
    most: int = 5


class Neighbour(BaseModel):
    name: str
    similarity: float = Field(description="Cosine between the two styles.")


class Similar(BaseModel):
    players: list[Neighbour] = Field(description="Other people who enrolled themselves, nearest first.")
    searched: int = Field(description="How many of them there are.")


class MasterOddsRequest(BaseModel):
    """Asks what a master would play in the position after the game's moves."""

    game: Game
    master: str


class MasterOdds(BaseModel):
    master: str
    odds: dict[str, float]


class OverlayRequest(BaseModel):
    """Asks for the overlay of the game's positions from ply `first` on."""

    game: Game
    first: int


class GameReviewRequest(OverlayRequest):
    at: int | None = None  # the position in view: it and the move that led there are searched first
    search: bool = True  # or else only what is kept is given


POLICY = WorkerCall("bot_odds", PolicyRequest, PolicyReply)
MOVE = WorkerCall("play_move", PolicyRequest, MoveReply)
SUMMARY = WorkerCall("bot_reading", SummaryRequest, GameSummary)
OVERLAY = WorkerCall("overlay", OverlayRequest, LineOverlay)
GAME_REVIEW = WorkerCall("game_review", GameReviewRequest, GameReview)
MASTER_ODDS = WorkerCall("master_odds", MasterOddsRequest, MasterOdds)
PROFILE = WorkerCall("profile", ProfileRequest, Profile)
CHECK = WorkerJob("check_profile", CheckRequest, CheckReply, keep_seconds=10)
SIMILAR = WorkerCall("similar", SimilarRequest, Similar)
