"""The settings that every process shares. Each service has its own as well, in its own package."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from games.errors import UserError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_", env_ignore_empty=True)

    redis_url: str | None = Field(
        None, repr=False, description="`redis://`, `rediss://` or `unix://`. By default, `up` starts a private Redis."
    )
    data_dir: Path = Field(
        default_factory=lambda: user_data_path("plyprint"),
        description="By default `~/.local/share/plyprint`; on macOS, in `~/Library/Application Support`.",
    )
    log_format: Literal["text", "json"] = Field(
        "text", description="`json` writes one object a line. Logs go to standard error."
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        "INFO", description="`DEBUG`, `INFO`, `WARNING` or `ERROR`."
    )
    metrics_port: int | None = Field(
        None, gt=0, lt=65536, description="Where a worker, watcher or bot serves Prometheus. The API uses its own port."
    )
    metrics_host: str = Field("127.0.0.1", description="The address that the metrics are served on.")

    @property
    def redis_dir(self) -> Path:
        return self.data_dir / "redis"

    def find_redis(self) -> str:
        """Return the Redis URL that was set, or else that of the private Redis of a running `plyprint up`."""
        if self.redis_url:
            return self.redis_url
        try:
            return (self.redis_dir / "url").read_text()
        except FileNotFoundError:
            raise UserError("There is no Redis to use: start `plyprint up`, or set PLYPRINT_REDIS_URL.") from None
