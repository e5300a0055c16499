"""The schema of a player's openings, and of the preparation against them."""

from typing import Literal

from pydantic import BaseModel, Field


class Results(BaseModel):
    """From the player's side. A game without a result counts only in `games`."""

    games: int
    wins: int
    draws: int
    losses: int


class Variation(BaseModel):
    """Moves from the starting position."""

    san: list[str]
    uci: list[str]
    fen: str = Field(description="The position after them.")


class Slip(BaseModel):
    """An error of the player's in the opening."""

    before: Variation
    uci: str
    san: str
    best_uci: str
    best_san: str
    label: Literal["inaccuracy", "mistake", "blunder"]
    loss: float = Field(description="In winning chances, from 0 to 1.")
    times: int = Field(description="In how many games the player made it.")
    reached: int = Field(description="In how many games they had this position.")


class RepertoireLine(BaseModel):
    name: str
    eco: str = Field(description="Such as 'B90', or 'B50–B92'.")
    results: Results
    main: Variation = Field(description="As far as a good part of these games agree.")
    new_from: int | None = Field(
        description="The move with which the median game leaves the positions that are in the table of openings or "
        "in another game of the player's. Null if that is after move 15."
    )
    slip: Slip | None = Field(description="The costliest error up to move 15. Null without the engine's check.")


class ColourRepertoire(BaseModel):
    results: Results
    lines: list[RepertoireLine] = Field(description="Those of two games or more, the most played first.")


class Repertoire(BaseModel):
    white: ColourRepertoire
    black: ColourRepertoire


class Pick(BaseModel):
    """How often the opponent chose a move of a line."""

    ply: int = Field(description="The move's index in the line.")
    times: int
    reached: int = Field(description="In how many games they had the position before it.")


class Guess(BaseModel):
    san: str
    p: float


class LikelyLine(BaseModel):
    """A way that a game may go if both play as they have before."""

    name: str
    moves: Variation
    picks: list[Pick]
    results: Results = Field(description="The opponent's, after their last move of the line.")
    new_to: Literal["you", "them"] | None = Field(description="Who is to move in a position that they never had.")
    guesses: list[Guess] = Field([], description="Where the position is new to them: their mirror's likeliest moves.")


class ColourPreparation(BaseModel):
    lines: list[LikelyLine] = Field(description="The likeliest first. Empty unless both have games to go by.")
    slips: list[Slip] = Field(description="The opponent's, from those nearest to the viewer's own openings.")


class Preparation(BaseModel):
    """By the viewer's colour."""

    white: ColourPreparation
    black: ColourPreparation
