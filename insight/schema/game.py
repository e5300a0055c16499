"""The schema of a game's overlay."""

from typing import Literal

from pydantic import BaseModel, Field

from insight.schema.match import StyleMatch
from insight.schema.profile import Level, Trait

RATINGS = (800, 1100, 1400, 1700, 2000, 2300, 2600)

Label = Literal["brilliant", "best", "good", "inaccuracy", "mistake", "blunder"]
ErrorKind = Literal["natural", "findable"]  # one of the likeliest moves, or most people find a better one


class SideInsight(BaseModel):
    """One player, from their moves in this game so far."""

    moves: int
    style: StyleMatch
    level: Level
    traits: list[Trait] = Field(description="Only those that stand out from chance, strongest first.")


class LikelyMove(BaseModel):
    uci: str
    san: str
    p: float


class PlayedMove(LikelyMove):
    surprise: float = Field(description="In bits: -log2(p).")
    rank: int = Field(description="1 for the likeliest move.")


class PlyInsight(BaseModel):
    """The position after `ply` half-moves: the move that led to it, and the odds of the next."""

    ply: int
    fen: str
    last: PlayedMove | None
    mover: SideInsight | None = Field(description="The player who made `last`.")
    odds: dict[str, float] = Field(description="Every legal move, at the rating and clock of the player to move.")
    by_rating: dict[str, list[float]] = Field(description=f"Every legal move, at the ratings {RATINGS}.")
    likely: list[LikelyMove] = Field(description="The five likeliest moves.")


class LineOverlay(BaseModel):
    first: int
    plies: list[PlyInsight] = Field(description="One for each position, from `first` to the end of the line.")


class MoveQuality(BaseModel):
    """The move that was played in a position. Winning chances run from 0 to 1, and a level game is 0.5."""

    uci: str
    loss: float = Field(description="The winning chances that it gave up.")
    label: Label
    error: ErrorKind | None = Field(
        description="Of an error. `natural`: one of the likeliest moves. `findable`: most players find a better one."
    )
    found_from: int | None = Field(
        description="Of an error: the Lichess rating from which most people play a sound move, if there is one."
    )
    comment: str | None = Field(description="A few sentences on an error or a brilliancy. The first can stand alone.")


class ReviewedPly(BaseModel):
    """The position after `ply` half-moves, as the engine and the network see it together."""

    ply: int
    fen: str
    chances: float = Field(description="White's winning chances.")
    odds: dict[str, float] = Field(description="Every legal move, checked by the engine.")
    by_rating: dict[str, list[float]] = Field(description=f"The same, at the ratings {RATINGS}.")
    losses: dict[str, float] = Field(description="The winning chances that each legal move gives up.")
    best: str | None = Field(description="The engine's move. Null if the game has ended here.")
    played: MoveQuality | None = Field(description="Null in the last position.")


class Accuracy(BaseModel):
    """One player's moves. A move's accuracy is 100 if it loses nothing, and 63 if it loses a tenth of the chances."""

    moves: int = Field(description="Forced moves do not count.")
    accuracy: float = Field(description="The mean, from 0 to 100.")
    loss: float = Field(description="The mean loss of winning chances.")
    rating: int = Field(description="The player's, or a club player's if theirs is unknown.")
    expected_accuracy: float = Field(description="Of players with that rating, in the same positions.")
    expected_loss: float
    labels: dict[Label, int]


class Moment(BaseModel):
    ply: int = Field(description="The position in which the move was played.")
    label: Label
    comment: str


class ReviewSummary(BaseModel):
    white: Accuracy | None
    black: Accuracy | None
    moments: list[Moment] = Field(description="Up to three moves that mattered most, in the game's order.")


class GameReview(BaseModel):
    """What the engine has said so far. While `pending` is above 0, ask again for more."""

    plies: list[ReviewedPly] = Field(description="Those from `first` on that are ready, in order.")
    pending: int = Field(description="How many positions are still to be searched.")
    summary: ReviewSummary | None = Field(description="Once every position has been searched.")
    missing: str | None = Field(description="Why there will be no figures, as on a server without Stockfish.")
