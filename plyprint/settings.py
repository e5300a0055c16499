"""The settings that every process shares. Each service has its own as well, in its own package."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_", env_ignore_empty=True)

    redis_url: str | None = Field(None, repr=False)  # it may hold a password
    data_dir: Path = Field(default_factory=lambda: user_data_path("plyprint"))
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    metrics_port: int | None = Field(None, gt=0, lt=65536)
    metrics_host: str = "127.0.0.1"

    @property
    def redis_dir(self) -> Path:
        return self.data_dir / "redis"

    def find_redis(self) -> str:
        """The Redis URL that was set, or else that of the private Redis of a running `plyprint up`."""
        if self.redis_url:
            return self.redis_url
        try:
            return (self.redis_dir / "url").read_text()
        except FileNotFoundError:
            raise ValueError("There is no Redis to use: start `plyprint up`, or set PLYPRINT_REDIS_URL.") from None
