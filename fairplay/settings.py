from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class ReviewSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("plyprint"))
    calibration: Path | None = None
    review_engines: PositiveInt = 1  # Stockfish processes for each worker
    review_niceness: int = Field(19, ge=0, le=19)
    review_lease_seconds: PositiveFloat = 30  # a killed worker's task goes to another after this long
