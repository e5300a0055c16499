"""Routes that take a file: one game to step through, or a player's card. Neither takes a running game."""

import asyncio
import io
import secrets
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from extension_api.routes.people import PlayerCard, card, card_access
from games.formats.reader import UPLOAD_LIMITS, Skipped, check_moves, read_raw
from games.game import UNKNOWN, Game, Player, Result
from games.lichess.addresses import game_url
from games.selection import Selection, select
from insight.access import Line
from insight.calls import ProfileRequest
from insight.gate.positions import OffLimits
from insight.profiles import compute_profile
from store.live import queue
from store.live.messages import GameUpdate

routes = Routes("Files")

MAX_USED = 200
MAX_NAMED = 20
# A card gives no odds for a position, so a game is not left out of one merely for sharing a running game's opening.
THEORY_PLIES = 20
RUNNING = "it is still running, and only finished games are analysed"

_reader = ThreadPoolExecutor(1, "reader")  # one file at a time bounds the memory, and leaves the loop its share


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


class PlayerChoice(BaseModel):
    player: str | None = Field(None, max_length=200, description="Without it, the player who is in most games.")


class FileCard(PlayerCard):
    in_file: int = Field(description=f"How many games the file holds. The player's latest {MAX_USED} are used.")
    players: list[str] = Field(description=f"The {MAX_NAMED} players who are in most games.")
    skipped: int
    reasons: list[str] = Field(description=f"Why games were left out; the first {MAX_NAMED}.")
    notes: list[str] = Field([], description=f"Names that were joined and games that were cut; the first {MAX_NAMED}.")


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


@routes.post("/api/v1/profiles", costly=True)
async def upload_profile(call: RequestContext, query: PlayerChoice, body: bytes) -> FileCard:
    """A player's card from the finished games of a file.

    The body is the file itself. Nothing of it is kept, and it is never compared with other people.
    """
    await call.require(Line(from_file=True))
    found, in_file = await asyncio.get_running_loop().run_in_executor(_reader, _select, body, query.player)
    theirs = {number: side.game for number, side in found.sides.items()}
    skipped = sorted([*found.skipped, *(Skipped(number, RUNNING) for number in await _running(call, theirs))])
    left_out = {item.number for item in skipped}
    games = [game for number, game in theirs.items() if number not in left_out]
    reasons = [str(item) for item in skipped[:MAX_NAMED]]
    if not games:
        raise Problem(422, f"No game of {found.player} can be used: {'; '.join(reasons[:3])}.")
    profile = await compute_profile(call.redis, ProfileRequest(player=found.player, games=games))
    shown = card(await card_access(call, found.player, from_file=True), profile)
    players = [person.name for person in found.roster.by_games()[:MAX_NAMED]]
    notes = found.notes[:MAX_NAMED]
    return FileCard(**dict(shown), in_file=in_file, players=players, skipped=len(skipped), reasons=reasons, notes=notes)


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


def _select(body: bytes, name: str | None) -> tuple[Selection, int]:
    """Return the player's latest games, and the number of games in the file."""
    items = list(read_raw(io.BytesIO(body), UPLOAD_LIMITS))
    return select(lambda: items, name or None, MAX_USED), len(items)


async def _running(call: RequestContext, games: dict[int, Game]) -> list[int]:
    """Return the numbers of the games that may be running. A file's result is anybody's to write."""
    followed, own = await call.services.presence.running_games(), (await call.viewer()).activity
    ids = {*followed, *(it.id for it in own.correspondence)}
    off_limits = OffLimits(followed.values(), (it.moves for it in own.correspondence), set_ups=own.set_ups)

    def is_running(game: Game) -> bool:
        return not game.finished or game.id in ids or off_limits.touches(game.moves, min(len(game.moves), THEORY_PLIES))

    return await asyncio.to_thread(lambda: [number for number, game in games.items() if is_running(game)])
