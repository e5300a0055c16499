"""What the bot accepts, and how long it waits for things."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from insight.play.turn import STRONGEST, WEAKEST

BotSpeed = Literal["bullet", "blitz", "rapid", "classical"]


class BotSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_BOT_", env_ignore_empty=True)

    speeds: Annotated[frozenset[BotSpeed], NoDecode, Field(min_length=1)] = frozenset(
        {"bullet", "blitz", "rapid", "classical"}
    )
    # Rated games at a strength that follows the challenger's would look like sandbagging or boosting.
    modes: Literal["casual", "rated", "both"] = "casual"
    opponents: Literal["humans", "bots", "both"] = "humans"
    games: PositiveInt = 4
    queue: NonNegativeInt = 8
    rating: int | None = Field(None, ge=WEAKEST, le=STRONGEST)  # without it, the challenger's
    takebacks: NonNegativeInt = 3  # in each casual game
    abort_seconds: PositiveFloat = 45  # for an opponent's first move
    history_games: int = Field(60, ge=0, le=200)
    pauses: bool = True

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
