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

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8765, ge=0, le=65535, description="0 takes any free port.")
    me: UserName | None = Field(
        None, description="The Lichess name of a loopback server's owner. Without it, the pages ask."
    )
    public_url: HttpUrl | None = Field(None, description="The address that others use. Set it behind a proxy.")
    trusted_proxies: int = Field(0, ge=0, description="How many proxies add to `X-Forwarded-For`.")
    open_play: bool = Field(False, description="Off loopback, lets people use the play page without sign-in.")

    reads_per_minute: int = Field(600, gt=0, description="For each client, off loopback.")
    costly_per_minute: int = Field(30, gt=0, description="The same for cards, uploads, searches and sign-ins.")
    sockets_per_client: int = Field(20, gt=0, description="In each process, off loopback.")
    upload_bytes: int = Field(
        10 * 2**20, gt=0, description="As sent. [The reader's limits](files.md) apply after decompression."
    )
    profile_games: int = Field(
        60, gt=0, le=500, description="Recent Lichess games in a profile. Of a file, the player's latest 200 are used."
    )
    recheck_seconds: float = Field(
        5,
        gt=0,
        description="How often to ask whether a viewer has started a game. The gate's other ages are multiples of it.",
    )
    stall_seconds: float = Field(
        20, gt=0, description="A WebSocket client that takes no data for this long is dropped."
    )

    @property
    def local(self) -> bool:
        """Whether only this machine can reach the server, so that it may take its owner's word."""
        return is_loopback(self.host) and self.public_url is None and not self.trusted_proxies
