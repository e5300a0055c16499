import psutil
from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


def spare_cores() -> int:
    """One core is left to other programs: a model thread that has to wait for its turn stalls all the others."""
    return min(max((psutil.cpu_count(logical=False) or 1) - 1, 1), 4)


class WorkerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_WORKER_", env_ignore_empty=True)

    batch: PositiveInt | None = None  # positions in one model step; by default, one of the device's passes
    threads: PositiveInt = Field(default_factory=spare_cores)
    cached_games: PositiveInt = 12_000
    keep_finished_seconds: PositiveInt = 1800
    lease_seconds: PositiveFloat = 4
