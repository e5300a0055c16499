"""The stand-in's one-off calls and exports."""

import asyncio
import re
import time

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


def broadcast_of(request):
    """The broadcast or round, and whether a token came with the request."""
    with_token = request.app[STANDIN].anonymous_or(request, "study:read")
    event = event_of(request, "round" if "/round/" in request.path else "broadcast")
    if event.private and not with_token:
        raise error(web.HTTPUnauthorized, "This study is now private")
    return event, bool(with_token)


def account_named(request):
    if account := request.app[STANDIN].accounts.get(request.match_info["name"].lower()):
        return account
    raise error(web.HTTPNotFound)


def wants_json(request):
    return "json" in request.headers.get("Accept", "")


def one_game(request, game, clocks=True):
    clocks = flag(request, "clocks", default=clocks)
    if wants_json(request):
        return web.json_response(game.export(clocks))
    return web.Response(text=game.pgn(clocks), content_type=PGN)


async def many_games(request, games, berserk=False, broadcast=None, limit="exports"):
    standin, as_json = request.app[STANDIN], wants_json(request) and not broadcast
    clocks = flag(request, "clocks", default=bool(broadcast))
    with standin.limited(limit):
        async with standin.outlet(request, "application/x-ndjson" if as_json else PGN) as out:
            for game in games:
                await out.send(game.export(clocks, berserk) if as_json else game.pgn(clocks, broadcast))
                if standin.games_per_second:
                    await asyncio.sleep(1 / standin.games_per_second)


def newest_first(games):
    return sorted(games, key=lambda game: -game.created_at)


@routes.get("/game/export/{id}")
async def export_one(request):
    """Anonymous answers are cached, and by default have no clocks for old games of lower-rated players."""
    standin, game, key = request.app[STANDIN], game_of(request), (request.path_qs, wants_json(request))
    if standin.anonymous_or(request):
        return one_game(request, game)
    if standin.cached.get(key, (None, 0))[1] < time.monotonic():
        old = time.time() - game.created_at / 1000 > 10 * 86400
        weak = game.white.get("rating", 1500) + game.black.get("rating", 1500) < 2 * 2000
        answer = one_game(request, game, clocks=not (old and weak))
        standin.cached[key] = answer, time.monotonic() + (10 if game.running else 86400)
    answer = standin.cached[key][0]
    return web.Response(text=answer.text, content_type=answer.content_type)


@routes.get("/api/user/{name}/current-game")
async def current_game(request):
    games = request.app[STANDIN].games_of(account_named(request)["id"])
    if not games:
        raise error(web.HTTPNotFound)
    return one_game(request, max(games, key=lambda game: game.running))


@routes.get("/api/games/user/{name}")
async def export_by_user(request):
    if re.search(r"curl|python|aiohttp|wget|^$", request.headers.get("User-Agent", ""), re.I):
        raise web.HTTPNotFound(text=HTML, content_type="text/html")
    request.app[STANDIN].anonymous_or(request)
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
    request.app[STANDIN].anonymous_or(request)
    await many_games(request, newest_first(event_of(request, "arena").games), berserk=True)


@routes.get("/api/swiss/{id}/games")
async def export_swiss(request):
    request.app[STANDIN].anonymous_or(request)
    await many_games(request, newest_first(event_of(request, "swiss").games)[::-1])


@routes.get("/api/broadcast/round/{id}.pgn")
@routes.get("/api/broadcast/{id}.pgn")
async def export_broadcast(request):
    event, with_token = broadcast_of(request)
    await many_games(request, list(event.games), broadcast=event.id, limit="exports" if with_token else "studies")


@routes.get("/api/broadcast/top")
async def top_broadcasts(request):
    """A round is listed under the first whole broadcast, and not at all if there is none."""
    standin = request.app[STANDIN]
    standin.count("broadcast JSON with token" if standin.anonymous_or(request, "study:read") else "broadcast JSON")

    def info(event):
        url = f"https://lichess.org/broadcast/open/{event.id}"
        return {"id": event.id, "name": "Open", "slug": "open", "createdAt": 1_750_000_000_000, "url": url}

    listed = [
        {"tour": info(tour), "round": info(event) | ({} if event.finished else {"ongoing": True})}
        for tour in _events(request, "broadcast")[:1]
        for event in _events(request, "round")
    ]
    active, past = ([it for it in listed if ("ongoing" in it["round"]) == ongoing] for ongoing in (True, False))
    return web.json_response({"active": active, "past": {"currentPage": 1, "currentPageResults": past}})


@routes.get("/api/broadcast/{id:[A-Za-z0-9]{8}}")
async def broadcast_info(request):
    """It has one round that is over, and another that is over only if the broadcast is."""
    event, _ = broadcast_of(request)
    info = {"id": event.id, "name": "Test Open", "slug": "open", "createdAt": 1_750_000_000_000}
    info["url"] = f"https://lichess.org/broadcast/open/{event.id}"
    over = info | {"finishedAt": 1_750_003_420_000}
    return web.json_response({"tour": info, "rounds": [over, over if event.finished else info]})


@routes.get("/api/tournament")
async def arenas(request):
    listed = {"created": [], "started": [], "finished": []}
    for event in _events(request, "arena"):
        info = {"id": event.id, "fullName": "Test Arena", "createdBy": "lichess", "system": "arena", "minutes": 57}
        info |= {"startsAt": 1_750_000_000_000, "finishesAt": 1_750_003_420_000, "status": 30 if event.finished else 20}
        info |= _event_info(event) | {"variant": {"key": "standard", "name": "Standard"}}
        info["perf"] = {"key": "blitz", "name": "Blitz", "position": 1}
        listed["finished" if event.finished else "started"].append(info)
    return web.json_response(listed)


@routes.get("/api/team/{team}/swiss")
async def swisses(request):
    listed = [_swiss_info(event) for event in _events(request, "swiss")]
    listed = [it for it in listed if request.query.get("status", it["status"]) == it["status"]]
    async with request.app[STANDIN].outlet(request) as out:
        for info in listed[: int(request.query.get("max", 100))]:
            await out.send(info)


@routes.get("/api/tournament/{id}")
async def arena(request):
    event = event_of(request, "arena")
    info = {"id": event.id, "fullName": "Test Arena", **_event_info(event)}
    return web.json_response(info | ({"isFinished": True} if event.finished else {}))


@routes.get("/api/swiss/{id}")
async def swiss(request):
    return web.json_response(_swiss_info(event_of(request, "swiss")))


def _events(request, kind):
    return [event for event in request.app[STANDIN].events.values() if event.kind == kind]


def _swiss_info(event):
    info = {"id": event.id, "name": "Test Swiss", "createdBy": "ann", "startsAt": "2026-01-01T12:00:00Z"}
    info |= {"round": event.round, "nbRounds": 9, "nbOngoing": sum(game.running for game in event.games)}
    info |= {"status": "finished" if event.finished else "started", "verdicts": {"accepted": True, "list": []}}
    return info | _event_info(event)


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
    account = request.app[STANDIN].account_of(request)
    request.app[STANDIN].count("account")
    return web.json_response(account)


@routes.post("/api/token/test")
async def check_tokens(request):
    standin = request.app[STANDIN]
    known = {it: {"userId": user, "scopes": standin.scopes[it], "expires": None} for it, user in standin.tokens.items()}
    return web.json_response({token: known.get(token) for token in (await request.text()).split(",")})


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
