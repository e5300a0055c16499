"""The stand-in's one-off calls and exports."""

import asyncio
import re

from aiohttp import web

from tests.standin.model import seat
from tests.standin.server import HTML, STANDIN, error, flag

routes = web.RouteTableDef()
PGN = "application/x-chess-pgn"


def game_of(request):
    if game := request.app[STANDIN].games.get(request.match_info["id"]):
        return game
    raise error(web.HTTPNotFound)


def event_of(request, kind):
    event = request.app[STANDIN].events.get(request.match_info["id"])
    if event is None or event.kind != kind:
        raise error(web.HTTPNotFound)
    return event


def account_named(request):
    if account := request.app[STANDIN].accounts.get(request.match_info["name"].lower()):
        return account
    raise error(web.HTTPNotFound)


def wants_json(request):
    return "json" in request.headers.get("Accept", "")


def one_game(request, game):
    clocks = flag(request, "clocks", default=True)
    if wants_json(request):
        return web.json_response(game.export(clocks))
    return web.Response(text=game.pgn(clocks), content_type=PGN)


async def many_games(request, games, berserk=False, broadcast=None):
    standin, as_json = request.app[STANDIN], wants_json(request) and not broadcast
    clocks = flag(request, "clocks", default=bool(broadcast))
    with standin.limited("exports"):
        async with standin.outlet(request, "application/x-ndjson" if as_json else PGN) as out:
            for game in games:
                await out.send(game.export(clocks, berserk) if as_json else game.pgn(clocks, broadcast))
                if standin.games_per_second:
                    await asyncio.sleep(1 / standin.games_per_second)


def newest_first(games):
    return sorted(games, key=lambda game: -game.created_at)


@routes.get("/game/export/{id}")
async def export_one(request):
    return one_game(request, game_of(request))


@routes.get("/api/user/{name}/current-game")
async def current_game(request):
    games = request.app[STANDIN].games_of(account_named(request)["id"])
    if not games:
        raise error(web.HTTPNotFound)
    return one_game(request, max(games, key=lambda game: game.running))


@routes.get("/api/games/user/{name}")
async def export_by_user(request):
    if re.match(r"curl|python|Python|$", request.headers.get("User-Agent", "")):
        raise web.HTTPNotFound(text=HTML, content_type="text/html")
    account, query = account_named(request), request.query
    if account.get("disabled"):
        raise error(web.HTTPNotFound)
    games = [
        game
        for game in request.app[STANDIN].games_of(account["id"])
        if int(query.get("since", 0)) <= game.created_at < int(query.get("until", 1 << 62))
        and (flag(request, "ongoing") if game.running else flag(request, "finished", default=True))
        and ("perfType" not in query or game.description()["perf"] in query["perfType"].split(","))
    ]
    await many_games(request, games[: int(query.get("max", len(games)))])


@routes.post("/api/games/export/_ids")
async def export_by_ids(request):
    games, ids = request.app[STANDIN].games, (await request.text()).split(",")[:300]
    await many_games(request, newest_first(games[game_id] for game_id in set(ids) if game_id in games))


@routes.get("/api/tournament/{id}/games")
async def export_arena(request):
    await many_games(request, newest_first(event_of(request, "arena").games), berserk=True)


@routes.get("/api/swiss/{id}/games")
async def export_swiss(request):
    await many_games(request, newest_first(event_of(request, "swiss").games)[::-1])


@routes.get("/api/broadcast/round/{id}.pgn")
@routes.get("/api/broadcast/{id}.pgn")
async def export_broadcast(request):
    event = event_of(request, "round" if "/round/" in request.path else "broadcast")
    await many_games(request, list(event.games), broadcast=event.id)


@routes.get("/api/tournament/{id}")
async def arena(request):
    event = event_of(request, "arena")
    info = {"id": event.id, "fullName": "Test Arena", **_event_info(event)}
    return web.json_response(info | ({"isFinished": True} if event.finished else {}))


@routes.get("/api/swiss/{id}")
async def swiss(request):
    event = event_of(request, "swiss")
    info = {"id": event.id, "name": "Test Swiss", "createdBy": "ann", "startsAt": "2026-01-01T12:00:00Z"}
    info |= {"round": event.round, "nbRounds": 9, "nbOngoing": sum(game.running for game in event.games)}
    info |= {"status": "finished" if event.finished else "started", "verdicts": {"accepted": True, "list": []}}
    return web.json_response(info | _event_info(event))


def _event_info(event):
    players = {user for game in event.games for user in game.user_ids}
    return {"clock": {"limit": 180, "increment": 2}, "nbPlayers": len(players), "rated": True, "variant": "standard"}


@routes.get("/api/users/status")
async def users_status(request):
    standin, users = request.app[STANDIN], []
    for user_id in request.query["ids"].lower().split(",")[:100]:
        if account := standin.accounts.get(user_id):
            users.append({"id": user_id, "name": account["username"]})
            if game := next((game for game in standin.games_of(user_id) if game.running and game.clock), None):
                users[-1] |= {"online": True, "playing": True}
                users[-1] |= {"playingId": game.id} if flag(request, "withGameIds") else {}
    return web.json_response(users)


@routes.get("/api/user/{name}")
async def user(request):
    account = account_named(request)
    closed = {"id": account["id"], "username": account["username"], "disabled": True}
    return web.json_response(closed if account.get("disabled") else account)


@routes.get("/api/account")
async def own_account(request):
    return web.json_response(request.app[STANDIN].account_of(request))


@routes.get("/api/tv/channels")
async def tv_channels(request):
    """Lichess lists every channel; here, one that a test has not filled is missing."""
    shown = {name: (game, game.white or seat("Anonymous")) for name, game in request.app[STANDIN].tv.items()}
    return web.json_response(
        {
            name: {"user": player["user"], "rating": player["rating"], "gameId": game.id, "color": "white"}
            for name, (game, player) in shown.items()
        }
    )
