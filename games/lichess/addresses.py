"""Reads and writes the addresses of Lichess's pages.

The pages and the extension have a parser of their own. Both are tested on tests/lichess_addresses.json.
"""

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, unquote

ORIGIN = "https://lichess.org"
GAME_ID = re.compile(r"[A-Za-z0-9]{8}")  # events, studies and chapters have ids of the same form
PLAYER_SECRET = re.compile(r"[A-Za-z0-9_-]{4}")  # follows the game's id in a player's own link
USER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{1,29}")

# "broadcast" is a whole event, "round" one round of it, and "analysis" the free analysis board.
PageKind = Literal["game", "user", "arena", "swiss", "round", "broadcast", "study", "tv", "analysis"]


class Address(NamedTuple):
    """The page that an address leads to.

    The kind "game" does not prove that there is a game: a challenge has the address of the game that it may become.
    """

    kind: PageKind
    id: str = ""  # a user's name, or a TV channel ("" for the featured game)
    chapter: str = ""  # one game of a broadcast round, or one chapter of a study
    colour: str = ""  # "white" or "black", if the address turns the board that way
    pov: str = ""  # the name of the player whose side is shown
    private: bool = False  # a player's own link; its secret is never kept


_ID = GAME_ID.pattern
# Pages whose names happen to have the form of an id.
_PAGE_NAMES = (
    "analysis|training|practice|streamer|coaching|insights|tutorial|variants|password|features|timeline"
    "|calendar|featured|verify-title"
)
_NOT_A_PAGE = f"(?!(?:{_PAGE_NAMES})(?:/|$))"
_CHAPTER = f"(?:/(?P<chapter>{_ID})|/\\w+)?"
_PATHS: tuple[tuple[str, PageKind], ...] = (
    (r"/(?:tv|games)(?!/search$)(?:/(?P<id>\w+))?", "tv"),
    (r"/analysis(?:/.*)?", "analysis"),
    (f"/@/(?P<id>{USER_NAME.pattern})(?:/.*)?", "user"),
    (f"/tournament/{_NOT_A_PAGE}(?P<id>{_ID})", "arena"),
    (f"/swiss/(?P<id>{_ID})", "swiss"),
    (f"/study/(?P<id>{_ID}){_CHAPTER}", "study"),
    (f"/broadcast/[^/]+/[^/]+/(?P<id>{_ID}){_CHAPTER}", "round"),
    (f"/broadcast/(?!by/)[^/]+/(?P<id>{_ID})", "broadcast"),
    (
        f"(?:/embed)?(?:/game(?:/export)?)?/{_NOT_A_PAGE}(?P<id>{_ID})(?P<secret>{PLAYER_SECRET.pattern})?"
        "(?:/(?P<colour>white|black))?(?:/analysis)?",
        "game",
    ),
)
_URL = re.compile(r"(?:https?://)?(?P<host>[\w.-]+)(?::\d+)?(?P<path>/[^?#]*)(?:\?(?P<query>[^#]*))?(?:#.*)?", re.I)
_LICHESS_HOST = r"(?:\w+\.)?lichess\.org"


def parse_address(text: str, *, other_hosts: tuple[str, ...] = ()) -> Address | None:
    """Return the page that an address on lichess.org or on one of `other_hosts` leads to, or None for any other text.

    It reads today's game addresses (/game/ID) and the older ones (/ID), with or without the scheme.
    """
    url = _URL.fullmatch(text.strip())
    if not url or not (re.fullmatch(_LICHESS_HOST, host := url["host"].lower(), re.ASCII) or host in other_hosts):
        return None
    path = unquote(url["path"]).rstrip("/")
    for pattern, kind in _PATHS:
        if match := re.fullmatch(pattern, path, re.ASCII):
            parts = match.groupdict("")
            private = bool(parts.pop("secret", ""))
            pov = parse_qs(url["query"] or "").get("pov", [""])[0]
            pov = pov if kind == "game" and USER_NAME.fullmatch(pov) else ""
            return Address(kind, pov=pov, private=private, **parts)
    return None


def game_url(game_id: str, ply: int | None = None) -> str:
    """Return the link to a game, or to its position after `ply` plies."""
    return f"{ORIGIN}/game/{game_id}" + ("" if ply is None else f"#{ply}")


def position_url(fen: str) -> str:
    """Return the link to a position on the free analysis board."""
    return f"{ORIGIN}/analysis/standard/{fen.replace(' ', '_')}"
