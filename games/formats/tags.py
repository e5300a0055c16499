"""Builds a game from its PGN tags, as Lichess, chess.com, ChessBase and people write them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from games.formats.limits import BadGame
from games.formats.movetext import Mainline, parse_result, printable
from games.formats.origin import origin_of
from games.formats.timing import timing_of
from games.game import UNKNOWN, Game, Player

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq"
MAX_TEXT = 200

_STANDARD = {"", "?", "standard", "chess", "normal", "classical", "from position", "fromposition"}
_PLAYER_TAGS = [[colour + name for name in ("", "elo", "title", "berserk", "fideid")] for colour in ("white", "black")]
_DATE = re.compile(r"(\d{4})(?:[./-](\d\d?)(?:[./-](\d\d?))?)?", re.A)
_TIME = re.compile(r"\d\d:\d\d:\d\d", re.A)
_RATING = re.compile(r"([1-9]\d{2,3})(\??)", re.A)
_FIDE_ID = re.compile(r"0*([1-9]\d{4,10})(?:\.0)?", re.A)
_AI = re.compile(r"lichess ai level (\d)", re.I)


def require_standard(variant: str, fen: str | None) -> None:
    """Raise BadGame unless the game is standard chess from the usual position."""
    if variant.strip().casefold() not in _STANDARD:
        raise BadGame(f"it is {printable(variant, 30)}, not standard chess")
    if fen and fen != "startpos" and fen.split()[:3] != START.split():
        raise BadGame("it starts from a set-up position")


def game_of(tags: Mapping[str, str], line: Mainline) -> Game:
    """Return the game without its moves. The tags' names are in lower case."""
    white, black = (_player(*map(tags.get, names)) for names in _PLAYER_TAGS)
    origin = origin_of(tags, (white, black))
    timing = timing_of(tags, origin, line)
    result = parse_result(tags.get("result", "")) or "*"
    if result == "*":
        result = line.result or "*"
    running = origin.may_run and result == "*" and tags.get("termination", "").casefold() in ("", "unterminated")
    event = tags.get("event", "")
    game = Game(
        id=origin.id,
        white=white,
        black=black,
        clocks=tuple(timing.clocks),
        think_times=tuple(timing.think_times),
        base=timing.base,
        increment=timing.increment,
        speed=timing.speed,
        site=origin.site,
        finished=not running,
        result=result,
        date=_date(tags),
        event="" if event == UNKNOWN else printable(event, MAX_TEXT),
        round=printable(tags.get("round", ""), 20).strip("?-"),
        url=origin.url,
        notes=(*line.notes, *timing.notes),
    )
    return with_berserk(game)


def with_berserk(game: Game) -> Game:
    """Mark the players whose first clock is halved. Only an arena's own export says who went berserk."""
    if game.site == "lichess" and game.base:
        for colour, player, clock in zip(("white", "black"), game.players, game.clocks, strict=False):
            if clock and abs(clock - game.base / 2) < 1:
                game = game.model_copy(update={colour: player.model_copy(update={"berserk": True})})
    return game


def tidy_name(text: str) -> str:
    """Return a name that is printable and singly spaced, or UNKNOWN for an empty one."""
    return " ".join(printable(text, MAX_TEXT).split()) or UNKNOWN


def parse_fide_id(text: str) -> int | None:
    """Return the id, or None for the 0, -1 or dash that programs write for a player without one."""
    return int(found[1]) if (found := _FIDE_ID.fullmatch(text)) else None


@lru_cache(maxsize=256)
def _player(name: str | None, elo: str | None, title: str | None, berserk: str | None, fide_id: str | None) -> Player:
    name = tidy_name(name or "")
    rating, level = _RATING.fullmatch(elo or ""), _AI.fullmatch(name)
    return Player(
        name=UNKNOWN if name == "Anonymous" else name,
        rating=int(rating[1]) if rating else None,
        provisional=bool(rating and rating[2]),
        title=printable(title or "", 8).strip("-?") or None,
        ai_level=int(level[1]) if level else None,
        berserk=berserk == "true",
        fide_id=parse_fide_id(fide_id or ""),
    )


def _date(tags: Mapping[str, str]) -> str:
    exact = _DATE.match(tags.get("utcdate", ""))
    date = exact or _DATE.match(tags.get("date", ""))
    if not date:
        return ""
    day = "-".join(part.zfill(2) for part in date.groups() if part)
    return f"{day}T{tags['utctime']}Z" if exact and date[3] and _TIME.fullmatch(tags.get("utctime", "")) else day
