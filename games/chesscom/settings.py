"""Where chess.com's public API is, and who is asking it."""

from pydantic import Field, HttpUrl
from pydantic_settings import BaseSettings, SettingsConfigDict


class ChessComSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_CHESSCOM_", env_ignore_empty=True)

    url: HttpUrl = Field(HttpUrl("https://api.chess.com"), description="Where requests for its players' games go.")
    contact: str = Field(
        "",
        pattern=r"^[ -~]{0,100}$",
        description="Your email address or chess.com name, for the User-Agent. chess.com may refuse requests that "
        "have none. By default, `PLYPRINT_LICHESS_OPERATOR`.",
    )
