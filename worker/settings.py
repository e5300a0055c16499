import psutil
from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


def spare_cores() -> int:
    """Return the model's thread count. It leaves a core free, as one waiting thread stalls all the others."""
    return min(max((psutil.cpu_count(logical=False) or 1) - 1, 1), 4)


class WorkerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_WORKER_", env_ignore_empty=True)

    batch: PositiveInt | None = Field(
        None,
        description="Positions in one model step, and twice as many of unopened games: by default 128 on a CPU, 4096"
        " on a GPU.",
    )
    threads: PositiveInt = Field(
        default_factory=spare_cores,
        description="By default the cores less one, from 1 to 4. On a large machine, run more workers.",
    )
    cached_games: PositiveInt = Field(
        12_000, description="Past this in one lane, the least recently moved games are read again at their next move."
    )
    keep_finished_seconds: PositiveInt = Field(
        1800, description="Then a finished game leaves Redis. A silent running one leaves after an hour."
    )
    lease_seconds: PositiveFloat = Field(4, description="How long a dead worker keeps its shards and calls.")
