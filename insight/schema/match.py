"""The schema of a match to the masters."""

from typing import Literal

from pydantic import BaseModel, Field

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


class MapPoint(BaseModel):
    """A place on the map of the gallery; both axes run from -1 to 1."""

    name: str
    x: float
    y: float
