"""Tells from a game's tags where it was played, and so whose ratings it has.

The site that a file came from is not enough: both Lichess and chess.com also relay games played over the board.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from games.game import ONLINE, UNKNOWN, Player, Site
from games.lichess.addresses import GAME_ID, ORIGIN, USER_NAME, Address, game_url, parse_address

MAX_LINK = 400

_LINK_TAGS = ("broadcasturl", "site", "gameurl", "link", "lichessurl", "chapterurl")
_LICHESS = re.compile(r"\blichess\b(?!.* INT$)", re.I)  # The Week in Chess, whose sites end in INT, has FIDE ratings
_LICHESS_EVENT = re.compile(
    r"(?:rated|casual) (?:(?:ultra)?bullet|blitz|rapid|classical|correspondence) (?:game|tournament|swiss)\b", re.I
)
_CHESS_COM = re.compile(r"(?:https?://)?(?:www\.)?chess\.com(/[\w/?=&%.-]*)?", re.I)
_CHESS_COM_GAME = re.compile(r"/(?:analysis/)?(?:game|live|daily)\b")
_CHESS_COM_EVENT = re.compile(r"live chess|let's play", re.I)
_SERVER = re.compile(
    r"\w\.[a-z]{2,}\b|://|@|\bINT\b|(?i:[a-z]chess|chess(?:\d|base)|online|internet|e-?mail|\b(?:icc|iccf|fics)\b)"
)


class Origin(NamedTuple):
    site: Site
    id: str = ""  # on Lichess
    url: str = ""
    on_server: bool = False  # it was played on some server, whoever's ratings it has
    may_run: bool = False  # without a result, it may still be going on


def origin_of(tags: Mapping[str, str], players: tuple[Player, Player]) -> Origin:
    """Return the origin of a game. Its site is "unknown" wherever the tags leave the ratings in doubt."""
    place, event = tags.get("site", "")[:MAX_LINK], tags.get("event", "")
    links = [link[:MAX_LINK] for name in _LINK_TAGS if "/" in (link := tags.get(name, ""))]
    pages = {page.kind: (page, link) for link in links if (page := parse_address(link))}
    has_fide_ids = any(player.fide_id for player in players)
    if "round" in pages:
        page, link = pages["round"]
        on_server = "game" in pages or (not _LICHESS.search(place) and _is_server(place))
        url = link if link.startswith(f"{ORIGIN}/") and page.chapter else ""
        return Origin("unknown" if on_server and not has_fide_ids else "otb", page.chapter, url, on_server, True)
    origin = (
        _on_lichess(tags, pages["game"][0] if "game" in pages else None, "study" in pages, players)
        or _on_chess_com([place, *links], event, players)
        or _elsewhere(place)
    )
    if not has_fide_ids:
        return origin
    is_between_accounts = origin.site in ONLINE and origin.url and _are_accounts(players)
    return origin._replace(site="unknown" if is_between_accounts else "otb")


def _on_lichess(
    tags: Mapping[str, str], game: Address | None, in_study: bool, players: tuple[Player, Player]
) -> Origin | None:
    place, event = tags.get("site", "")[:MAX_LINK], tags.get("event", "")
    says_lichess, has_lichess_event = _LICHESS.search(place), _LICHESS_EVENT.match(event)
    has_lichess_tags = "whiteratingdiff" in tags and "utctime" in tags
    is_likely = says_lichess or has_lichess_event or has_lichess_tags
    game_id = game.id if game else tags.get("gameid", "") if is_likely else ""
    game_id = game_id if GAME_ID.fullmatch(game_id) else ""
    if not game_id and not is_likely:
        return None
    if not game_id and in_study and not (has_lichess_event and has_lichess_tags):
        return Origin("unknown")  # anybody may have put any game there
    url = game_url(game_id) if game_id else ""
    # An imported game has the address of a Lichess game, and no time control.
    if game_id and tags.get("timecontrol", "-") == "-" and not has_lichess_event:
        has_other_event = event not in ("", UNKNOWN) and "timecontrol" in tags
        if has_other_event or not _are_accounts(players):
            return Origin("unknown", game_id, url, may_run=True)
    return Origin("lichess", game_id, url, on_server=True, may_run=True)


def _on_chess_com(links: list[str], event: str, players: tuple[Player, Player]) -> Origin | None:
    if not (found := [match for link in links if (match := _CHESS_COM.fullmatch(link))]):
        return None
    url, path = found[-1][0], found[-1][1] or ""
    url = url if url.startswith("https://") and path else ""
    if path.startswith("/events"):
        return Origin("otb", url=url, may_run=True)
    if _CHESS_COM_GAME.match(path) or _CHESS_COM_EVENT.match(event) or _are_accounts(players):
        return Origin("chess.com", url=url, on_server=True, may_run=True)
    return Origin("unknown", url=url, may_run=True)


@lru_cache(maxsize=64)
def _elsewhere(place: str) -> Origin:
    if _is_server(place):
        return Origin("unknown", on_server=True)
    return Origin("otb" if sum(map(str.isalpha, place)) > 2 else "unknown")


def _is_server(place: str) -> bool:
    return bool(_SERVER.search(place))


def _are_accounts(players: tuple[Player, Player]) -> bool:
    return all(each.name == UNKNOWN or each.ai_level or USER_NAME.fullmatch(each.name) for each in players)
