from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class WorkerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_WORKER_", env_ignore_empty=True)

    batch: PositiveInt = 512  # positions in one model step, unless one game alone has more
    cached_games: PositiveInt = 12_000
    keep_finished_seconds: PositiveInt = 1800
    lease_seconds: PositiveFloat = 4
