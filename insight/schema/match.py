"""The schema of a match to the masters."""

from typing import Literal

from pydantic import BaseModel, Field

Sureness = Literal["too early to tell", "a first hint", "a fair guess", "likely"]


class Reason(BaseModel):
    """Something that the player shares with a master, and that adds to their similarity."""

    kind: Literal["opening", "structure", "habit"]
    brief: str = Field(description="What both do, to follow 'you both', such as 'play the Caro-Kann Defense'.")
    text: str = Field(description="A whole sentence, with how often the player, the master and other masters do it.")


class ChosenMove(BaseModel):
    """A position, and the move that was chosen in it."""

    fen: str
    uci: str
    san: str
    ply: int
    opponent: str = Field(description="`?` if unknown.")
    date: str
    url: str = ""


class LikePositions(BaseModel):
    """A position of the player's and a like one of the master's, in which both chose the same move."""

    player: ChosenMove
    master: ChosenMove


class Match(BaseModel):
    name: str
    similarity: float = Field(description="How alike the two choose, from about -1 to 1.")
    surname: str = Field("", description="The name for a label or a chat line, such as 'Tal' or 'Ding'.")
    years: str = Field("", description="Such as '1936–1992' or 'born 1990'.")
    about: str = Field("", description="A sentence on the master's style.")
    reasons: list[Reason] = Field(
        [], description="Up to three, weightiest first. In one game, the first master's only."
    )
    positions: LikePositions | None = Field(None, description="Only in a profile, and only if a close pair exists.")


class StyleMatch(BaseModel):
    masters: list[Match] = Field(description="The three nearest masters, nearest first; none before a first move.")
    confidence: float = Field(
        description="Measured, for this many moves and so clear a lead: how often the first master is "
        "also among the three nearest when 20 other games of the same player are used."
    )
    sureness: Sureness
    why: str = Field("", description="A sentence with the first master's main reasons; empty if there are none.")
    from_profile: bool = Field(False, description="In one game: whether the match starts from the player's profile.")


class MapPoint(BaseModel):
    """A place on the map of the gallery; both axes run from -1 to 1."""

    name: str
    x: float
    y: float
    surname: str = Field("", description="A master's name for a label.")
    matched: bool = Field(False, description="Whether this is one of the famous masters, to whom players are matched.")
