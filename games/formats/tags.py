"""What PGN tags say about a game, in the flavours of Lichess, chess.com and ChessBase."""

import re
from collections.abc import Mapping, Sequence

from games.formats.limits import BadGame
from games.formats.movetext import printable
from games.game import UNKNOWN, Game, Player, Result, Site, Speed, speed_of

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq"
MAX_TEXT = 200
_DRAW: Result = "1/2-1/2"
RESULTS: dict[str, Result] = {
    "1-0": "1-0",
    "0-1": "0-1",
    "*": "*",
    _DRAW: _DRAW,
    "1/2": _DRAW,
    "½-½": _DRAW,
    "0.5-0.5": _DRAW,
}

_STANDARD = {"", "?", "standard", "chess", "normal", "classical", "from position", "fromposition"}
_LICHESS_GAME = re.compile(r"(?:https?://)?lichess\.org/([A-Za-z0-9]{8})(?:[A-Za-z0-9_-]{4})?(?:/white|/black)?")
_BROADCAST_GAME = re.compile(r"https://lichess\.org/broadcast/[\w%/-]+/([A-Za-z0-9]{8})")
_CHESS_COM = re.compile(r"(?:https?://)?(?:www\.)?chess\.com(?:/[\w/?=&-]*)?", re.I)
_NOT_A_PLACE = re.compile(
    r"\w\.[a-z]{2,}\b|[/:@]|\bINT\b|(?i:[a-z]chess|chess(?:\d|base)|online|internet|mail|corr|\b(?:icc|iccf|fics)\b)"
)
_PERIOD = re.compile(r"(?:(\d{1,3})/)?(\d{1,7}(?:\.\d{1,3})?)(?:\s*\+\s*(\d{1,5}(?:\.\d{1,3})?))?(?::.*)?")
_DATE = re.compile(r"(\d{4})(?:[./-](\d\d?)(?:[./-](\d\d?))?)?", re.A)
_TIME = re.compile(r"\d\d:\d\d:\d\d", re.A)
_RATING = re.compile(r"([1-9]\d{2,3})(\??)", re.A)
_AI = re.compile(r"lichess ai level (\d)", re.I)


def require_standard(variant: str, fen: str | None) -> None:
    if variant.strip().casefold() not in _STANDARD:
        raise BadGame(f"it is {printable(variant, 30)}, not standard chess")
    if fen and fen != "startpos" and fen.split()[:3] != START.split():
        raise BadGame("it starts from a set-up position")


def game_of(tags: Mapping[str, str], clocks: Sequence[float | None], ending: str | None) -> Game:
    """Tag names are in lower case; `ending` is the result that closes the movetext."""
    require_standard(tags.get("variant", ""), tags.get("fen"))
    site, game_id, url = _origin(tags)
    base, increment, speed = _time_control(tags.get("timecontrol", ""), site, clocks)
    result = RESULTS.get(tags.get("result", ""), "*")
    if result == "*":
        result = RESULTS.get(ending or "", "*")
    online = site in ("lichess", "chess.com") or bool(url)
    running = online and result == "*" and tags.get("termination", "").casefold() in ("", "unterminated")
    event = tags.get("event", "")
    game = Game(
        id=game_id,
        white=_player(tags, "white"),
        black=_player(tags, "black"),
        clocks=() if speed == "correspondence" else tuple(clocks),
        base=base,
        increment=increment,
        speed=speed,
        site=site,
        finished=not running,
        result=result,
        date=_date(tags),
        event="" if event == UNKNOWN else printable(event, MAX_TEXT),
        url=url,
    )
    return with_berserk(game)


def with_berserk(game: Game) -> Game:
    """Only an arena's own export says who went berserk; elsewhere a halved first clock shows it."""
    if game.site == "lichess" and game.base:
        for colour, player, clock in zip(("white", "black"), game.players, game.clocks, strict=False):
            if clock and abs(clock - game.base / 2) < 1:
                game = game.model_copy(update={colour: player.model_copy(update={"berserk": True})})
    return game


def tidy_name(text: str) -> str:
    return " ".join(printable(text, MAX_TEXT).split()) or UNKNOWN


def _origin(tags: Mapping[str, str]) -> tuple[Site, str, str]:
    """The site whose ratings the game has, its Lichess id, and its address."""
    place = tags.get("site", "")[:MAX_TEXT]
    if place == "otb":
        return "otb", "", ""
    if place.casefold() in ("lichess", "lichess.org"):
        return "lichess", "", ""
    if match := _LICHESS_GAME.fullmatch(place):
        return "lichess", match[1], f"https://lichess.org/{match[1]}"
    if _CHESS_COM.fullmatch(place):
        link = tags.get("link", "")[:MAX_TEXT]
        return "chess.com", "", link if link.startswith("https://") and _CHESS_COM.fullmatch(link) else ""
    is_place = sum(map(str.isalpha, place)) > 2 and not _NOT_A_PLACE.search(place)
    if match := _BROADCAST_GAME.fullmatch(tags.get("gameurl", place)[: 2 * MAX_TEXT]):
        return "otb" if is_place or "whitefideid" in tags else "unknown", match[1], match[0]
    return "otb" if is_place else "unknown", "", ""


def _time_control(text: str, site: Site, clocks: Sequence[float | None]) -> tuple[float | None, float, Speed | None]:
    if text == "-" and site == "lichess":
        return None, 0, "correspondence"
    period = _PERIOD.fullmatch(text)
    if not period:
        return None, 0, None
    base, increment = float(period[2]), float(period[3] or 0)
    if period[1] == "1":  # chess.com's daily games: one move in so many seconds
        return None, 0, "correspondence"
    if site in ("otb", "unknown") and clocks and (clocks[0] or 0) > 20 * (base + increment):
        base *= 60  # organisers write "90+30" for minutes, which the first clock gives away
    return base, increment, speed_of(base, increment)


def _player(tags: Mapping[str, str], colour: str) -> Player:
    name = tidy_name(tags.get(colour, ""))
    rating = _RATING.fullmatch(tags.get(colour + "elo", ""))
    level = _AI.fullmatch(name)
    return Player(
        name=UNKNOWN if name == "Anonymous" else name,
        rating=int(rating[1]) if rating else None,
        provisional=bool(rating and rating[2]),
        title=printable(tags.get(colour + "title", ""), 8).strip("-?") or None,
        ai_level=int(level[1]) if level else None,
        berserk=tags.get(colour + "berserk") == "true",
    )


def _date(tags: Mapping[str, str]) -> str:
    exact = _DATE.match(tags.get("utcdate", ""))
    date = exact or _DATE.match(tags.get("date", ""))
    if not date:
        return ""
    day = "-".join(part.zfill(2) for part in date.groups() if part)
    return f"{day}T{tags['utctime']}Z" if exact and date[3] and _TIME.fullmatch(tags.get("utctime", "")) else day
