"""An account on Lichess or chess.com, as people write it, and its games."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from games.game import Game
from games.lichess.addresses import USER_NAME, parse_address

if TYPE_CHECKING:
    from games.formats.reader import Skipped
    from games.lichess.client import Lichess

CHESS_COM = "@chess.com"
ACCOUNT = re.compile(f"({USER_NAME.pattern})({re.escape(CHESS_COM)})?")  # an id
_MEMBER = re.compile(
    rf"(?:https?://)?(?:www\.)?chess\.com(?:/[\w-]{{2,5}})?/member/({USER_NAME.pattern})(?:[/?#].*)?", re.I | re.A
)


class PlayerAccount(NamedTuple):
    name: str
    site: Literal["lichess", "chess.com"]

    @property
    def id(self) -> str:
        """How routes and the store name it: `Ann` on Lichess, and `Ann@chess.com`."""
        return self.name + (CHESS_COM if self.site == "chess.com" else "")

    @property
    def site_name(self) -> str:
        return "Lichess" if self.site == "lichess" else self.site


def parse_account(text: str) -> PlayerAccount | None:
    """Return the account that an id or the address of a profile means, or None for any other text."""
    text = text.strip()
    if found := ACCOUNT.fullmatch(re.sub(f"(?i){re.escape(CHESS_COM)}$", CHESS_COM, text)):
        return PlayerAccount(found[1], "chess.com" if found[2] else "lichess")
    if found := _MEMBER.fullmatch(text):
        return PlayerAccount(found[1], "chess.com")
    address = parse_address(text)
    return PlayerAccount(address.id, "lichess") if address and address.kind == "user" else None


async def latest_games(lichess: "Lichess", account: PlayerAccount, most: int) -> "list[Game | Skipped]":
    """Return the account's latest finished games, newest first. Raises a LichessError, whichever the site."""
    if account.site == "lichess":
        return await lichess.user_games(account.name, most)
    from games.chesscom.client import user_games  # aiohttp is slow to import for a command that reads a file

    return [*await user_games(account.name, most, lichess.limiter, lichess.settings.operator)]
