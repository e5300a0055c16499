"""The schema of a game's overlay."""

from pydantic import BaseModel, Field

from insight.schema.match import StyleMatch
from insight.schema.profile import Level, Trait

RATINGS = (800, 1100, 1400, 1700, 2000, 2300, 2600)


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
