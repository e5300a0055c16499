"""What the bot accepts, and how long it waits for things."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from insight.play.turn import STRONGEST, WEAKEST

BotSpeed = Literal["bullet", "blitz", "rapid", "classical"]


class BotSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_BOT_", env_ignore_empty=True)

    speeds: Annotated[frozenset[BotSpeed], NoDecode] = Field(
        frozenset({"bullet", "blitz", "rapid", "classical"}), min_length=1, description="The speeds that it accepts."
    )
    modes: Literal["casual", "rated", "both"] = Field(
        "casual",
        description="Or `rated`, or `both`. For rated games fix the rating too: a strength that follows the "
        "challenger's can look like sandbagging or boosting.",
    )
    opponents: Literal["humans", "bots", "both"] = Field(
        "humans", description="Or `bots`, or `both`. It does not chat with bots."
    )
    games: PositiveInt = Field(4, description="Games at once, and one for each person.")
    queue: NonNegativeInt = Field(8, description='Challenges that wait for a seat. More are declined with "later".')
    rating: int | None = Field(
        None, ge=WEAKEST, le=STRONGEST, description="From 800 to 2600. By default the challenger's, within that range."
    )
    takebacks: NonNegativeInt = Field(3, description="In each casual game. It grants none in rated ones.")
    abort_seconds: PositiveFloat = Field(45, description="How long it waits for the opponent's first move.")
    history_games: int = Field(60, ge=0, le=200, description="How many of the challenger's games it reads; 0 for none.")
    pauses: bool = Field(True, description="Whether it takes time to think.")

    @field_validator("speeds", mode="before")
    @classmethod
    def _split(cls, speeds: object) -> object:
        return speeds.lower().replace(",", " ").split() if isinstance(speeds, str) else speeds


@dataclass(frozen=True)
class Timing:
    """The bot's waits, in seconds. They follow from Lichess's own timing, so only tests change them."""

    game_silence: float = 10  # keep-alives come every 7
    event_silence: float = 20
    call: float = 3  # for a move or an answer to an offer, and again for the stream to show the move
    retry: float = 0.2  # the first wait before trying again in a game
    reopen: float = 1  # the first wait before opening the event stream again
    chat_window: float = 10  # four lines fit in it
    greeting: float = 15  # for the challenger's games
    linger: float = 45  # after a game, before a last look for commands
    lease: float = 5
