"""Whose token this is, and whether it can play."""

from typing import NamedTuple

from games.lichess.client import Lichess, Rejected

SCOPE = "bot:play"
MAKE_ONE = f'Make one on Lichess under Preferences, API access tokens, with "Play games with the bot API" ({SCOPE}).'
NO_TOKEN = f"The bot needs a token in PLYPRINT_LICHESS_TOKEN. {MAKE_ONE}"
BAD_TOKEN = f"Lichess does not accept PLYPRINT_LICHESS_TOKEN: it is mistyped, expired or revoked. {MAKE_ONE}"
NO_SCOPE = f"PLYPRINT_LICHESS_TOKEN lacks the scope {SCOPE}. {MAKE_ONE}"


class Account(NamedTuple):
    id: str
    name: str
    is_bot: bool
    games: int


async def account_of(lichess: Lichess) -> Account:
    """Raises ValueError unless the token is good and has the scope."""
    if not lichess.settings.token:
        raise ValueError(NO_TOKEN)
    token = lichess.settings.token.get_secret_value()
    # Urgent, because after a crash there may be games whose clocks are running.
    known = (await lichess.request("POST", "/api/token/test", data=token, token="", urgent=True)).get(token)
    if not known:
        raise ValueError(BAD_TOKEN)
    if SCOPE not in known.get("scopes", "").split(","):
        raise ValueError(NO_SCOPE)
    found = await lichess.request("GET", "/api/account", urgent=True)
    return Account(found["id"], found["username"], found.get("title") == "BOT", found.get("count", {}).get("all", 0))


async def upgrade(lichess: Lichess) -> None:
    await lichess.request("POST", "/api/bot/account/upgrade")


def raise_for_token(error: Exception) -> None:
    """A token can be revoked while the bot runs, and no amount of trying again will mend that."""
    if isinstance(error, Rejected) and error.status in (401, 403) and error.body:
        raise ValueError(BAD_TOKEN if error.status == 401 else NO_SCOPE) from None
