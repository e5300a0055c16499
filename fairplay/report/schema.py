"""The models of a review's report, which are the JSON that the API and `plyprint review --json` give."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

Status = Literal["nothing_unusual", "review", "too_little_data"]
Trigger = Literal["likelihood", "regan", "same_player", "think_time"]
Hundredths = Annotated[float, AfterValidator(lambda z: round(z, 2))]  # so what is shown is what is compared

MIN_GAMES, MIN_POSITIONS = 3, 60
HIGHER_BY = 200


class TestResult(BaseModel):
    tested: bool
    reason: str = Field("", description="Why it was not tested.")
    z: float | None = Field(None, description="Standard normal among honest players; higher is more unusual.")
    z_if_stronger: float | None = Field(None, description="Were the player rated 200 points higher.")
    observed: float | None = None
    expected: float | None = None
    sample: int = Field(0, description="Positions, or games for `same_player`.")


class Proportion(BaseModel):
    hits: int
    of: int


class Figures(BaseModel):
    t1: Proportion
    t2: Proportion
    t3: Proportion
    centipawn_loss: float = Field(description="The mean, with each move's loss capped at 500.")
    lost_over: dict[int, Proportion] = Field(description="Moves that lost more than so many centipawns.")


class Look(BaseModel):
    """The player's moves under one search."""

    search: str
    positions: int
    tests: dict[str, TestResult]
    figures: Figures


class Check(BaseModel):
    """A test that can send a player to review, with the very figure that was compared with its threshold."""

    test: Trigger
    z: Hundredths
    threshold: Hundredths
    z_if_stronger: Hundredths | None = Field(None, description="Were the player rated 200 points higher.")

    @property
    def passes(self) -> bool:
        return self.z >= self.threshold


class FieldCheck(BaseModel):
    """How the event's own players score together. Honest play gives a shift of 0 and a spread of 1."""

    players: int
    corrected: bool
    shift: float = Field(description="A robust mean of the screening scores, before any correction.")
    spread: float
    shift_applied: float = 0
    spread_applied: float = 1
    shift_after: float
    spread_after: float
    far_off: bool = False
    cause: str = Field("", description="The likely cause, for a field that is far off.")


class Assumption(BaseModel):
    value: str
    source: str
    count: int = Field(description="Of games.")

    @property
    def is_guess(self) -> bool:
        return self.source.startswith("a guess")


class Assumptions(BaseModel):
    """What the games were taken to be, and why, the commonest first."""

    time_control: list[Assumption] = []
    rating_scale: list[Assumption] = []


class RatingTried(BaseModel):
    rating: int
    score: float


class Rating(BaseModel):
    assumed: int = Field(description="The mean over the games; each game is judged at its own.")
    basis: str
    stated: int | None = Field(None, description="In the organiser's list, or else in the games.")
    old_scale: int | None = Field(None, description="The FIDE rating before March 2024 that `assumed` equals.")
    question: str = Field("", description="Why the rating should be checked before anybody acts, if it should.")
    tried: list[RatingTried] = Field([], description="The score at other ratings.")


class Ipr(BaseModel):
    rating: int
    low: int = Field(description="Of a 95% interval.")
    high: int
    s: float
    c: float


class GameUsed(BaseModel):
    number: int = Field(description="Among the event's games, from 1.")
    url: str
    colour: Literal["white", "black"]
    opponent: str
    result: str
    rating: int
    positions: int
    z: float | None = Field(description="The likelihood test on this game alone.")
    round: str = ""
    date: str = ""
    moves: str = Field("", description="In UCI, with spaces between.")


class SearchedLine(BaseModel):
    moves: list[str] = Field(description="In UCI.")
    centipawns: int = Field(description="For the player to move.")


class WeightyMove(BaseModel):
    game: int
    url: str
    ply: int = Field(description="From 0.")
    fen: str
    san: str
    uci: str
    engine_rank: int = Field(description="From 1.")
    human_odds: float
    weight: float = Field(description="Its part of the log-likelihood ratio.")
    seconds: float | None
    lines: list[SearchedLine] = Field([], description="The engine's best, from the search that judged the player.")


class Method(BaseModel, frozen=True):
    """With the games and ratings, all that is needed to get the same figures again."""

    plyprint: str
    engine: str
    screening: str
    deep: str
    weights: str
    calibration: str
    calibration_engine: str
    calibration_players: int
    regan_form: str
    thresholds: dict[Trigger, float]
    honest_quantiles: list[float] = Field(description="Of honest players' screening scores, at equal steps.")
    chance_rates: dict[int, float] = Field(
        {9: 0.005, 27: 0.014},  # those of the stored reports that do not say
        description="The share of honest players who are sent to review, by their number of games.",
    )


class PlayerReport(BaseModel):
    name: str
    status: Status
    summary: str
    title: str | None = None
    score: float | None = Field(None, description="The likelihood test's z, as it is compared with the threshold.")
    score_if_stronger: float | None = None
    score_uncorrected: float | None = Field(None, description="The screening score before the field's correction.")
    pattern: str = Field("", description="For `review`: the kind of help that would fit the moves best.")
    checks: list[Check] = []
    decided_by: Check | None = Field(None, description="The check that is furthest over its threshold, or nearest it.")
    triggers: list[Trigger] = []
    rating: Rating
    assumptions: Assumptions = Assumptions()
    notes: list[str] = []
    games_played: int | None = Field(None, description="Those that were used and those that were left out.")
    games_used: int
    positions_used: int
    games_left_out: dict[str, int]
    positions_left_out: dict[str, int]
    screening: Look | None = None
    deep: Look | None = None
    same_player: TestResult
    think_time: TestResult
    ipr: Ipr | None = None
    games: list[GameUsed] = []
    moves: list[WeightyMove] = []


class Screening(BaseModel):
    """What the check of the field needs to know of one player."""

    score: float | None = None  # None for too little data, or for a rating that is a guess
    drop_if_stronger: float = 0
    may_be_faster: bool = False  # than the games that theirs are judged as
    may_be_slower: bool = False
    scale_is_guessed: bool = False


class Finding(BaseModel):
    player: PlayerReport
    method: Method


class EventSummary(BaseModel):
    title: str
    source: str
    digest: str = Field(description="SHA-256 of the games as they were read.")
    games: int
    games_left_out: dict[str, int]
    notes: list[str] = Field(description="What was assumed, joined, cut or not matched.")
    notes_in_full: dict[str, list[str]] = Field({}, description="Every list that `notes` cuts short.")
    assumptions: Assumptions = Assumptions()
    rating_sources: dict[str, int] = Field({}, description="The number of players whose rating came from each.")
    running: bool = Field(False, description="The event was not over when its games were read.")


class Wording(BaseModel):
    caution: str
    terms: dict[str, str]
    engine: str = Field(description="How it was run.")


class Record(BaseModel):
    """What a report and a case file share. It holds all that is needed to show them as they were made."""

    format: Literal[1] = 1
    event: EventSummary
    method: Method
    made: date | None = None
    wording: Wording | None = None
    field: FieldCheck | None = None
    tested: int
    expected_by_chance: float = Field(description="About this many of an honest field of this size, on average.")
    chance_of_any: float = Field(description="The chance that an honest field of this size yields any.")


class Report(Record):
    for_review: int
    players: list[PlayerReport]


class CaseFile(Record):
    player: PlayerReport
