"""Routes that take a file, and give its games or one finished game to step through."""

import io
import secrets
from itertools import islice

from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from games.formats.reader import UPLOAD_LIMITS, Skipped, check_moves, read_raw
from games.game import UNKNOWN, Game, Player, Result
from games.lichess.addresses import game_url
from store.live import queue
from store.live.messages import GameUpdate

routes = Routes("Files")


class GameChoice(BaseModel):
    number: int = Field(1, ge=1, le=UPLOAD_LIMITS.max_games, description="Which game of the file, from 1.")


class Uploaded(BaseModel):
    id: str = Field(description="For the game routes. It is not listed, and only this reply names it.")


class FileGame(BaseModel):
    number: int
    white: Player
    black: Player
    date: str
    result: Result
    problem: str | None = Field(description="Why it cannot be used. An illegal move shows only when it is analysed.")


class FileGames(BaseModel):
    games: list[FileGame]


@routes.post("/api/v1/files/games", costly=True)
async def list_file_games(call: RequestContext, body: bytes) -> FileGames:
    """The games of the file in the body, to choose one from. Nothing of it is kept."""
    return await compute(_listed, body)


@routes.post("/api/v1/games", costly=True, status=201)
async def upload_game(call: RequestContext, query: GameChoice, body: bytes) -> Uploaded:
    """Analyse one finished game of a file.

    The body is the file itself: PGN or JSON, plain, compressed or zipped.
    """
    game = await compute(_one_game, body, query.number)
    await call.require(await call.line(game.moves, from_file=True))
    running = not game.finished or game.id in await call.services.presence.running_games()
    if not running and game.url == game_url(game.id):
        theirs = await call.services.presence.activity([it.name for it in game.players if it.name != UNKNOWN])
        running = game.id in theirs.playing
    game = game.model_copy(update={"id": f"upload-{secrets.token_hex(12)}", "finished": not running})
    await call.require(GameUpdate(game=game, source="upload"))
    await queue.submit(call.redis, game, "upload", behind=0)
    return Uploaded(id=game.id)


def _listed(body: bytes) -> FileGames:
    games = []
    for item in read_raw(io.BytesIO(body), UPLOAD_LIMITS):
        game, problem = (Game(), item.reason) if isinstance(item, Skipped) else (item.game, None)
        games.append(FileGame(number=item.number, problem=problem, **dict(game)))
    return FileGames(games=games)


def _one_game(body: bytes, number: int) -> Game:
    raw = next(islice(read_raw(io.BytesIO(body), UPLOAD_LIMITS), number - 1, None), None)
    if raw is None:
        raise Problem(422, f"The file has fewer than {number} games.")
    game = check_moves(raw)
    if isinstance(game, Skipped):
        raise Problem(422, f"Game {number} cannot be used: {game.reason}.")
    return game
