"""The API's settings."""

from ipaddress import ip_address

from pydantic import Field, HttpUrl
from pydantic_settings import BaseSettings, SettingsConfigDict

from extension_api.http.names import UserName


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class ApiSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    me: UserName | None = None  # the Lichess name of a loopback server's owner
    public_url: HttpUrl | None = None  # the address that others reach it at
    trusted_proxies: int = Field(0, ge=0)  # how many proxies in front of it add to X-Forwarded-For
    open_play: bool = False  # let people play the bot's page without sign-in, though it costs compute

    reads_per_minute: int = Field(600, gt=0)
    costly_per_minute: int = Field(30, gt=0)
    sockets_per_client: int = Field(20, gt=0)
    upload_bytes: int = Field(10 * 2**20, gt=0)
    profile_games: int = Field(60, gt=0, le=500)  # how many recent Lichess games make a profile
    recheck_seconds: float = Field(5, gt=0)  # how often to ask whether a viewer has started a game
    stall_seconds: float = Field(20, gt=0)  # a WebSocket client that takes no data for this long is dropped

    @property
    def local(self) -> bool:
        """Whether only this machine can reach the server, so that it may take its owner's word."""
        return is_loopback(self.host) and self.public_url is None and not self.trusted_proxies
