"""The schema of a player's card."""

from pydantic import BaseModel, Field

from insight.schema.match import MapPoint, StyleMatch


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
