"""chess.com's public API, on the same port as the stand-in for Lichess."""

import itertools

import chess.pgn
from aiohttp import web

from tests.standin.server import STANDIN

routes = web.RouteTableDef()
_numbers = itertools.count(1)


def add_game(standin, white, black, moves, *, month="2026/12", result="1-0", rules="chess"):
    """A finished game, in both players' archives. Add games in the order in which they ended."""
    url = f"https://www.chess.com/game/live/{next(_numbers)}"
    tags = {"Event": "Live Chess", "Site": "Chess.com", "Date": f"{month.replace('/', '.')}.01", "Link": url}
    tags |= {"White": white, "Black": black, "Result": result, "WhiteElo": "1400", "BlackElo": "1450"}
    written = chess.pgn.Game(tags | {"TimeControl": "600"})
    written.add_line(map(chess.Move.from_uci, moves))
    game = {"url": url, "pgn": str(written), "time_control": "600", "time_class": "rapid", "rules": rules}
    game |= {"rated": True, "white": {"username": white, "rating": 1400}, "black": {"username": black, "rating": 1450}}
    for name in (white, black):
        standin.archives.setdefault(name.lower(), {}).setdefault(month, []).append(game)
    return game


def _months(request):
    name = request.match_info["name"]
    if name != name.lower():
        raise web.HTTPMovedPermanently(request.path.lower())
    if name not in request.app[STANDIN].archives:
        raise web.HTTPNotFound(text='{"code": 0, "message": "User not found."}', content_type="application/json")
    return request.app[STANDIN].archives[name]


@routes.get("/pub/player/{name}/games/archives")
async def archives(request):
    folder = f"https://api.chess.com/pub/player/{request.match_info['name']}/games"
    return web.json_response({"archives": [f"{folder}/{month}" for month in sorted(_months(request))]})


@routes.get("/pub/player/{name}/games/{year}/{month}")
async def month_of_games(request):
    return web.json_response({"games": _months(request).get("{year}/{month}".format_map(request.match_info), [])})
