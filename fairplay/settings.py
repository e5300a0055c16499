from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class ReviewSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("plyprint"))
    calibration: Path | None = Field(None, description="A calibration file to use instead of the usual one.")
    review_engines: PositiveInt = Field(1, description="Stockfish processes for each worker.")
    review_niceness: int = Field(19, ge=0, le=19, description="The priority of the review process.")
    review_lease_seconds: PositiveFloat = Field(30, description="How long a killed worker's task waits.")
