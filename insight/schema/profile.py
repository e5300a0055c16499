"""The schema of a player's card."""

from typing import Literal

from pydantic import BaseModel, Field

from insight.schema.match import MapPoint, StyleMatch
from insight.schema.repertoire import Repertoire


class Level(BaseModel):
    """The rating that best explains the moves, with an 80% interval."""

    rating: int
    low: int
    high: int
    scale: str = Field("", description="Whose ratings these are, such as 'Lichess blitz' or 'FIDE'.")
    or_more: bool = Field(False, description="The moves are too good to place well, so only `low` is shown.")


class RatingScale(BaseModel):
    """The player's games on one site and at one speed."""

    name: str = Field(description="Such as 'Lichess blitz' or 'Over the board'.")
    games: int
    rating: int | None = Field(description="The median of the player's real ratings in these games.")
    level: Level | None = Field(description="Null if the games are too few.")


class NamedMove(BaseModel):
    uci: str
    san: str


class Example(NamedMove):
    """A move from one of the player's games."""

    fen: str = Field(description="The position before the move.")
    ply: int
    p: float = Field(description="How often players of this rating play it.")
    opponent: str
    url: str
    instead: NamedMove | None = Field(None, description="The likeliest sound move on the other side of the habit.")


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


class SketchLine(BaseModel):
    """Something that a coach would notice first."""

    topic: str
    text: str


class LossRow(BaseModel):
    """The mean loss of a move in one kind of position, in winning chances from 0 to 1."""

    group: str = Field(description="'Overall', 'Phase', 'Standing', 'Position' or 'Time left'.")
    name: str
    moves: int
    loss: float
    peers: float = Field(description="What players of this rating lose in the same positions.")
    stronger: float = Field(description="What players rated 200 more lose there.")


class Leak(BaseModel):
    """A kind of position in which the player loses more than others of their rating, and more than elsewhere."""

    name: str = Field(description="That of a row.")
    holds: float = Field(description="How often it shows in both halves, when the games are halved at random.")
    text: str


class Losses(BaseModel):
    """Where the points go."""

    games: int
    rows: list[LossRow]
    leaks: list[Leak] = Field(description="At most two.")
    summary: str


class Puzzle(BaseModel):
    """A position in which the player went wrong, and most players rated 200 more would not."""

    missed: Example = Field(description="The move that was played.")
    last_move: str = Field(description="The opponent's move that led to the position, in UCI.")
    solutions: list[NamedMove] = Field(description="Every sound move, the best first.")
    line: list[str] = Field(description="How the best move goes on, in SAN, starting with it.")
    refutation: list[str] = Field(description="How the move that was played goes on, starting with it.")
    loss: float = Field(description="Of the move that was played, in winning chances from 0 to 1.")
    found: float = Field(description="How often players of this rating find a solution in a game.")
    found_stronger: float = Field(description="The same for players rated 200 more.")


class Profile(BaseModel):
    """One player, from many finished games."""

    player: str
    games: int
    moves: int
    style: StyleMatch
    level: Level = Field(description="On the scale that most of the games are on.")
    scales: list[RatingScale] = Field([], description="The one with most games first.")
    sketch: list[SketchLine] = []
    traits: list[Trait] = Field(description="Only those that stand out from chance, strongest first.")
    engine: Literal["pending", "done", "missing"] = Field(
        "pending", description="Whether Stockfish has checked the games. Until then there are no losses or puzzles."
    )
    repertoire: Repertoire | None = None
    losses: Losses | None = None
    puzzles: list[Puzzle] = []
    puzzles_pgn: str = Field("", description="The puzzles as PGN, which a Lichess study imports.")
    try_next: str | None = Field(None, description="The text of the first leak.")
    place: MapPoint
    weights: str = Field(description="The id of the weights that made it.")
