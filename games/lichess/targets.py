"""What somebody means by a Lichess address, id or name."""

import re
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

# "broadcast" is a whole event and "round" one round of it. "any" is a bare word that may be an id or a name.
Kind = Literal["game", "user", "arena", "swiss", "round", "broadcast", "tv", "any"]

GAME_ID = re.compile(r"[A-Za-z0-9]{8}")
USER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{1,29}")

_ID, _NAME = f"({GAME_ID.pattern})", f"({USER_NAME.pattern})"
_PLAYER_SECRET = "(?:[A-Za-z0-9_-]{4})?"  # a player's own link ends with four private characters, which are dropped
_HOSTS = re.compile(r"(?:\w+\.)?lichess\.(?:org|dev)|localhost|127\.0\.0\.1")
_PAGES = "analysis|training|practice|streamer|coaching|insights|tutorial|variants|password"
_PATHS: tuple[tuple[str, Kind], ...] = (
    (r"/(?:tv|games)(?:/(\w+))?", "tv"),
    (f"/@/{_NAME}(?:/.*)?", "user"),
    (f"/tournament/{_ID}", "arena"),
    (f"/swiss/{_ID}", "swiss"),
    (f"/broadcast/[^/]+/[^/]+/{_ID}(?:/\\w+)?", "round"),
    (f"/broadcast/[^/]+/{_ID}", "broadcast"),
    (f"/(?!(?:{_PAGES})\\b){_ID}{_PLAYER_SECRET}(?:/white|/black)?(?:/analysis)?", "game"),
)
_WORDS: tuple[tuple[str, Kind], ...] = (
    (r"(?i:tv)(?::(\w+))?", "tv"),
    (f"(?:@|user:){_NAME}", "user"),
    (f"game:{_ID}{_PLAYER_SECRET}", "game"),
    (f"(?:arena|tournament):{_ID}", "arena"),
    (f"swiss:{_ID}", "swiss"),
    (f"round:{_ID}", "round"),
    (f"broadcast:{_ID}", "broadcast"),
    (f"({GAME_ID.pattern}{_PLAYER_SECRET})", "any"),
    (_NAME, "user"),
)


class Target(NamedTuple):
    kind: Kind
    id: str  # for "tv", the channel or ""


def parse_target(text: str) -> Target:
    """Only the path of an address is used: requests always go to the configured Lichess."""
    word, forms = text.strip(), _WORDS
    if "/" in word:
        address = urlsplit(word if "://" in word else f"https://{word}")
        word, forms = address.path.rstrip("/"), _PATHS if _HOSTS.fullmatch(address.hostname or "") else ()
    for pattern, kind in forms:
        if match := re.fullmatch(pattern, word, re.ASCII):
            return Target(kind, match[1] or "")
    raise ValueError(
        f"{text[:100]!r} is not a Lichess game, player, arena, Swiss or broadcast."
        " Give its address on lichess.org, its id, or a player's name."
    )
