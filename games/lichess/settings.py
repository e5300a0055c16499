"""Where Lichess is, and how hard to press it."""

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from yarl import URL

from games.errors import UserError


class LichessSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLYPRINT_LICHESS_", env_ignore_empty=True, hide_input_in_errors=True)

    url: str = Field("https://lichess.org", description="Where every request goes.")
    token: SecretStr | None = Field(
        None, description="See [the token](watching.md#the-token). A BOT account's starts the bot."
    )
    operator: str = Field(
        "",
        pattern=r"^[ -~]{0,100}$",
        description="Your Lichess name or email address, for the User-Agent, so that Lichess can reach you.",
    )
    timeout_seconds: float = Field(20, gt=0, description="For each read of a call or an export.")
    silence_seconds: float = Field(70, gt=0, description="A stream's time-out. Lichess sends a keep-alive after 50.")
    pause_seconds: float = Field(60, gt=0, description="The pause after a 429.")
    poll_seconds: float = Field(3, gt=0, description="The watcher's other intervals scale with it.")
    move_streams: int = Field(8, ge=0, description="Lower it if another program at your address uses some.")
    most_games: int = Field(
        1000,
        ge=1,
        description="Followed at once. Events and TV may fill four fifths; an event's games past that are missed.",
    )

    @field_validator("url")
    @classmethod
    def _origin(cls, url: str) -> str:
        if URL(url).scheme not in ("http", "https") or not URL(url).host:
            raise UserError("PLYPRINT_LICHESS_URL must be like https://lichess.org")
        return str(URL(url).origin())

    @field_validator("token")
    @classmethod
    def _one_word(cls, token: SecretStr | None) -> SecretStr | None:
        text = token.get_secret_value().strip() if token else ""
        if not (text.isascii() and text.isprintable()):
            raise UserError("PLYPRINT_LICHESS_TOKEN has characters that no token has")
        return SecretStr(text) if text else None
