"""Reads a player's finished games from chess.com's public API.

It raises the same failures as the Lichess client, so that callers treat the two sites alike.
"""

import io
import re
from importlib.metadata import version

import aiohttp
from pydantic import BaseModel, ValidationError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed
from yarl import URL

from games.chesscom.settings import ChessComSettings
from games.formats.reader import RawGame, ReadError, Skipped, check_moves, read_raw
from games.game import Game
from games.lichess.failures import NotFound, Rejected, Unreachable
from games.lichess.limiter import Limiter, Pool
from games.scheduling import compute

REQUESTS = Pool("chess.com", 1)  # it limits only parallel requests
MAX_MONTHS = 24  # of those in which the player has games
MAX_BYTES = 64 << 20
TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=10, sock_read=20)
_MONTH = re.compile(r"/games/(\d{4}/\d\d)/?$", re.A)


class _Archives(BaseModel):
    archives: list[str]


class _Busy(Unreachable):
    """chess.com answered 429."""


async def user_games(name: str, most: int, limiter: Limiter, operator: str = "") -> list[Game]:
    """Return a player's latest games of standard chess, newest first. Raises NotFound if there is no such account."""
    settings = ChessComSettings()
    origin, contact = URL(str(settings.url)).origin(), settings.contact or operator
    agent = f"plyprint/{version('plyprint')}" + (f" (contact: {contact})" if contact else "")
    folder, games = origin / "pub/player" / name.lower() / "games", list[Game]()
    use_proxy = origin.host not in ("127.0.0.1", "localhost", "::1")
    async with aiohttp.ClientSession(headers={"User-Agent": agent}, timeout=TIMEOUT, trust_env=use_proxy) as http:
        if (listed := await _get(http, limiter, folder / "archives")) is None:
            raise NotFound(f"chess.com has no player named {name}.")
        try:
            archives = _Archives.model_validate_json(listed).archives
        except ValidationError:
            raise Unreachable("chess.com's list of months is garbled.") from None
        # Only the month is taken from each address, so that the answer cannot send us elsewhere.
        months = sorted({found[1] for address in archives if (found := _MONTH.search(address))}, reverse=True)
        for month in months[:MAX_MONTHS]:
            if len(games) < most and (archive := await _get(http, limiter, folder / month)):
                games += await compute(_latest, archive, most - len(games))
    return games


def _latest(archive: bytes, most: int) -> list[Game]:
    """Return the last games of a month, which has them in the order in which they ended."""
    if re.fullmatch(rb'\s*\{\s*"games"\s*:\s*\[\s*\]\s*\}\s*', archive):
        return []
    try:
        raws: list[RawGame | Skipped] = list(read_raw(io.BytesIO(archive)))
    except ReadError:
        raise Unreachable("chess.com's games are garbled.") from None
    games: list[Game] = []
    while raws and len(games) < most:
        if isinstance(game := check_moves(raws.pop()), Game) and game.finished and game.moves:
            games.append(game)
    return games


@retry(retry=retry_if_exception_type(_Busy), stop=stop_after_attempt(3), wait=wait_fixed(1), reraise=True)
async def _get(http: aiohttp.ClientSession, limiter: Limiter, url: URL) -> bytes | None:
    """Return the body of the answer, or None if chess.com does not have it. Redirects may not leave the site."""
    try:
        async with limiter.slot(REQUESTS):
            for _ in range(3):
                async with http.get(url, allow_redirects=False) as response:
                    moved = url.join(URL(response.headers.get("Location", "")))
                    if response.status not in (301, 302, 307, 308) or moved.origin() != url.origin():
                        return await _body(response)
                url = moved
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        why = "no answer in time" if isinstance(error, TimeoutError) else "the connection failed"
        raise Unreachable(f"chess.com cannot be reached at {url.origin()} ({why}).") from error
    raise Unreachable("chess.com keeps redirecting the request.")


async def _body(response: aiohttp.ClientResponse) -> bytes | None:
    match response.status:
        case 404 | 410:
            return None
        case 429:
            raise _Busy("chess.com has asked us to slow down. Try again in a minute.")
        case 403:
            hint = "It wants to know who asks: set PLYPRINT_CHESSCOM_CONTACT to your email address."
            raise Rejected(f"chess.com refused the request (403). {hint}", 403)
        case status if status != 200:
            raise Unreachable(f"chess.com cannot be reached just now (it answered {status}).")
    body = bytearray()
    async for block in response.content.iter_any():
        body += block
        if len(body) > MAX_BYTES:
            raise Unreachable(f"A month of these games is over {MAX_BYTES >> 20} MB, which is the limit.")
    return bytes(body)
