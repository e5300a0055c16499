"""Reads what a user asks to watch or review: a Lichess address, an id or a name."""

import re
from typing import Literal, NamedTuple

from games.errors import UserError
from games.lichess.addresses import GAME_ID, PLAYER_SECRET, USER_NAME, parse_address

# "broadcast" is a whole event and "round" one round of it. "any" is a bare word that may be an id or a name.
Kind = Literal["game", "user", "arena", "swiss", "round", "broadcast", "tv", "any"]

_OTHER_HOSTS = ("lichess.dev", "www.lichess.dev", "localhost", "127.0.0.1")
_ID, _NAME, _SECRET = f"({GAME_ID.pattern})", f"({USER_NAME.pattern})", f"(?:{PLAYER_SECRET.pattern})?"
_WORDS: tuple[tuple[str, Kind], ...] = (
    (r"(?i:tv)(?::(\w+))?", "tv"),
    (f"(?:@|user:){_NAME}", "user"),
    (f"game:{_ID}{_SECRET}", "game"),
    (f"(?:arena|tournament):{_ID}", "arena"),
    (f"swiss:{_ID}", "swiss"),
    (f"round:{_ID}", "round"),
    (f"broadcast:{_ID}", "broadcast"),
    (f"({GAME_ID.pattern}{_SECRET})", "any"),
    (_NAME, "user"),
)


class Target(NamedTuple):
    kind: Kind
    id: str  # for "tv", the channel or ""


def parse_target(text: str) -> Target:
    """Return the target that the text names. Raises UserError if it names none.

    Only the path of an address is used: requests always go to the configured Lichess.
    """
    address = parse_address(text, other_hosts=_OTHER_HOSTS)
    if address and address.kind != "study" and address.kind != "analysis":
        return Target(address.kind, address.id)
    for pattern, kind in _WORDS:
        if match := re.fullmatch(pattern, text.strip(), re.ASCII):
            return Target(kind, match[1] or "")
    raise UserError(
        f"{text[:100]!r} is not a Lichess game, player, arena, Swiss or broadcast."
        " Give its address on lichess.org, its id, or a player's name."
    )
