"""Routes about games: the list, a snapshot, what Stockfish says, and what a master would play."""

from dataclasses import replace

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.names import GameId, is_lichess_id
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from extension_api.live.rooms import GameSnapshot
from extension_api.live.views import GameView, ListedGame, Waiting, listed_game
from extension_api.routes.lines import WORKER_SECONDS, First, InView, MasterMoves, MasterName, master_moves
from insight import calls
from insight.access import REFRESH_MOVES, access
from insight.calls import GameReviewRequest
from insight.live.overlay import position_after
from insight.schema.game import GameReview
from insight.schema.match import MapPoint
from insight.style.gallery import Gallery
from store.live import overlays, queue, workers
from store.live.wanted import lichess_status, skip_reason, want
from store.people.match_priors import NO_PRIORS, load_priors

routes = Routes("Games")

MAX_DETAILED = 60
_STATUS = {"pending": 404, "not_found": 404, "sign_in": 401, "unusable": 422}


class GamePath(BaseModel):
    id: GameId = Field(description="A twelve-character id is cut to eight, and marks the viewer as a player.")


class ListQuery(BaseModel):
    most: int = Field(500, ge=1, le=1000)
    detail: bool = Field(False, description=f"Add the position and the masters, to at most {MAX_DETAILED} games.")


class GameList(BaseModel):
    games: list[ListedGame]


class GameMasterPath(GamePath):
    master: MasterName


class PlyQuery(BaseModel):
    ply: int = Field(ge=0, description="The position after this many half-moves.")


class ProgressQuery(BaseModel):
    first: First = 0
    at: InView = None


class MasterList(BaseModel):
    masters: list[MapPoint]


@routes.get("/api/v1/games")
async def list_games(call: RequestContext, query: ListQuery) -> GameList:
    """The games that the server follows.

    Running games come first, the last to start at the top. Uploads are never listed.
    """
    viewer = await call.viewer()
    # An entry has no odds, so no game need be searched for the viewer's own positions.
    viewer = replace(viewer, activity=replace(viewer.activity, correspondence=(), set_ups=()))
    games = []
    for update in await overlays.listed(call.redis, min(query.most, MAX_DETAILED) if query.detail else query.most):
        records, priors = None, NO_PRIORS
        if query.detail:
            first = max(len(update.game.moves) - 2 * REFRESH_MOVES, 0)
            if stored := await overlays.peek(call.redis, update.game.id, first):
                update, records, priors = stored.update, stored.records, await load_priors(call.redis, update.game)
        games.append(listed_game(access(viewer, update), update, records, priors))
    return GameList(games=games)


@routes.get("/api/v1/games/{id}", model=GameView)
async def get_game(call: RequestContext, path: GamePath) -> web.Response:
    """One game, as this viewer may see it.

    Any Lichess game will do, running or finished. The first request for one starts the fetch and answers 404 with
    the code `pending`: ask again in a second, or use the WebSocket.
    """
    snapshot = await _snapshot(call, path.id)
    return web.json_response(text=await snapshot.view(await call.judge(snapshot.update)))


@routes.get("/api/v1/games/{id}/review")
async def get_game_review(call: RequestContext, path: GamePath, query: ProgressQuery) -> GameReview:
    """What Stockfish says of a game: winning chances, labels, engine-checked odds, accuracy and the key moments.

    Each request searches up to eight positions, and what it finds is kept. Ask again while `pending` is above 0,
    with `first` at the first move that you lack. Only for a viewer who may see everything, and as far as they see.
    """
    update = (await _snapshot(call, path.id)).update
    await call.require(update)
    request = GameReviewRequest(game=update.game, search=call.trusted or update.source == "replay", **dict(query))
    return await calls.GAME_REVIEW(call.redis, request, WORKER_SECONDS)


@routes.get("/api/v1/games/{id}/masters/{master}", sign_in=True)
async def get_master_moves(call: RequestContext, path: GameMasterPath, query: PlyQuery) -> MasterMoves:
    """What a master would play in a position of this game.

    The odds come from the master's taste, at a master's strength. Only for a viewer who may see everything.
    """
    update = (await _snapshot(call, path.id)).update
    await call.require(update)
    if query.ply > len(update.game.moves):
        raise Problem(404, f"The game is shown only up to ply {len(update.game.moves)}.")
    return await master_moves(call, path.master, await compute(position_after, update.game.moves[: query.ply]))


@routes.get("/api/v1/masters", auth="none")
async def list_masters(call: RequestContext) -> MasterList:
    """The gallery of masters, each with a place on its map."""
    return MasterList(masters=Gallery.load().points)


async def want_game(call: RequestContext, game_id: str, snapshot: GameSnapshot | None) -> None:
    """Tell the watcher that somebody is looking, so that it fetches the game or gives it a stream."""
    if call.trusted and not (snapshot and snapshot.update.over):
        await want(call.redis, game_id)


async def why_missing(call: RequestContext, game_id: str) -> Waiting:
    """Return why a game is not stored, and whether it is on its way."""
    if await queue.waiting(call.redis, game_id):
        message = "Analysing the game…" if await workers.alive(call.redis) else "No worker is running to analyse it."
        return Waiting(type="waiting", code="pending", message=message)
    if not is_lichess_id(game_id):
        return Waiting(type="waiting", code="not_found", message="There is no such game here, or not any more.")
    if reason := await skip_reason(call.redis, game_id):
        return Waiting(type="waiting", code="unusable", message=reason)
    if not call.trusted:
        return Waiting(type="waiting", code="sign_in", message="Sign in with Lichess to have this game fetched.")
    status = await lichess_status(call.redis)
    message = "Fetching the game from Lichess…" if status.state == "ok" else status.message
    return Waiting(type="waiting", code="pending", message=message)


async def _snapshot(call: RequestContext, game_id: str) -> GameSnapshot:
    """Return the stored game, and have the watcher follow it. Raises a Problem that says why it is missing."""
    snapshot = await call.services.rooms.snapshot(game_id)
    await want_game(call, game_id, snapshot)
    if snapshot is None:
        await call.viewer()  # which notes the claims of a player whose game has yet to arrive
        why = await why_missing(call, game_id)
        raise Problem(_STATUS[why.code], why.message, why.code)
    return snapshot
