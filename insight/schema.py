"""The results that the API, the pages and the commands show."""

from typing import Literal

from pydantic import BaseModel, Field

RATINGS = (800, 1100, 1400, 1700, 2000, 2300, 2600)

Sureness = Literal["too early to tell", "a first hint", "a fair guess", "likely"]


class Match(BaseModel):
    name: str
    similarity: float = Field(description="Cosine between the two styles, with strength taken out.")


class StyleMatch(BaseModel):
    masters: list[Match] = Field(description="The three nearest masters, nearest first; none before a first move.")
    confidence: float = Field(
        description="Measured, for this many games and moves: how often the first master is "
        "also among the three nearest when 20 other games of the same player are used."
    )
    sureness: Sureness


class Level(BaseModel):
    """The rating that best explains the moves, with an 80% interval."""

    rating: int
    low: int
    high: int


class Example(BaseModel):
    """A move that shows a trait."""

    fen: str = Field(description="The position before the move.")
    uci: str
    san: str
    ply: int
    p: float = Field(description="How often players of this rating play it.")
    opponent: str
    url: str


class Trait(BaseModel):
    """A habit, against what players of this rating do in the same positions."""

    key: str
    label: str = Field(description="A short name for this direction of the habit, such as 'Trader'.")
    text: str = Field(description="Such as 'trades 20% more often than players of this rating do ...'.")
    brief: str = Field(description="Such as 'trades 20% more often'.")
    observed: int
    expected: float
    z: float
    examples: list[Example] = []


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


class MapPoint(BaseModel):
    """A place on the map of the gallery; both axes run from -1 to 1."""

    name: str
    x: float
    y: float


class Profile(BaseModel):
    """One player, from many finished games."""

    player: str
    games: int
    moves: int
    style: StyleMatch
    level: Level
    traits: list[Trait] = Field(description="Only those that stand out from chance, strongest first.")
    try_next: str | None = Field(description="A habit in which stronger players differ from this one.")
    place: MapPoint
    weights: str = Field(description="The id of the weights that made it.")
