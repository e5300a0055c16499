"""Routes that take a file: one game to step through, or a player's card. Neither takes a running game."""

import asyncio
import io
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.routes.people import PlayerCard, card, card_access
from games.formats.reader import UPLOAD_LIMITS, RawGame, Skipped, check_moves, read_raw
from games.game import UNKNOWN, Game
from games.players import pick_player
from insight.access import Line
from insight.gate.positions import OffLimits
from insight.profiles import compute_profile
from store.calls.messages import ProfileRequest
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


class PlayerChoice(BaseModel):
    player: str | None = Field(None, max_length=200, description="Without it, the player who is in most games.")


class FileCard(PlayerCard):
    in_file: int = Field(description=f"How many games the file holds. The player's latest {MAX_USED} are used.")
    players: list[str] = Field(description=f"The {MAX_NAMED} players who are in most games.")
    skipped: int
    reasons: list[str] = Field(description=f"Why games were left out; the first {MAX_NAMED}.")


class _Selection(BaseModel):
    player: str
    players: list[str]
    in_file: int
    games: dict[int, Game]  # by number
    skipped: list[Skipped]


@routes.post("/api/v1/games", costly=True, status=201)
async def upload_game(call: RequestContext, query: GameChoice, body: bytes) -> Uploaded:
    """Analyse one finished game of a file.

    The body is the file itself: PGN or Lichess NDJSON, plain or compressed.
    """
    game = await asyncio.get_running_loop().run_in_executor(_reader, _one_game, body, query.number)
    await call.require(await call.line(game.moves, from_file=True))
    running = not game.finished or game.id in await call.services.presence.running_games()
    if not running and game.site == "lichess" and game.id:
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
    found = await asyncio.get_running_loop().run_in_executor(_reader, _select, body, query.player)
    skipped = sorted([*found.skipped, *(Skipped(number, RUNNING) for number in await _running(call, found.games))])
    left_out = {item.number for item in skipped}
    games = [game for number, game in found.games.items() if number not in left_out]
    reasons = [str(item) for item in skipped[:MAX_NAMED]]
    if not games:
        raise Problem(422, f"No game of {found.player} can be used: {'; '.join(reasons[:3])}.")
    profile = await compute_profile(call.redis, ProfileRequest(player=found.player, games=games))
    shown = card(await card_access(call, found.player, from_file=True), profile)
    return FileCard(**dict(shown), in_file=found.in_file, players=found.players, skipped=len(skipped), reasons=reasons)


def _one_game(body: bytes, number: int) -> Game:
    raw = next(islice(read_raw(io.BytesIO(body), UPLOAD_LIMITS), number - 1, None), None)
    if raw is None:
        raise Problem(422, f"The file has fewer than {number} games.")
    game = check_moves(raw)
    if isinstance(game, Skipped):
        raise Problem(422, f"Game {number} cannot be used: {game.reason}.")
    return game


def _select(body: bytes, name: str | None) -> _Selection:
    """Only the games that will be used are tried on a board, which is most of the work."""
    items = list(read_raw(io.BytesIO(body), UPLOAD_LIMITS))
    raws = [item for item in items if isinstance(item, RawGame)]
    skipped = [item for item in items if isinstance(item, Skipped)]
    if not raws:
        raise Problem(422, f"No game in the file can be used: {'; '.join(map(str, skipped[:3]))}.")
    player = pick_player((raw.game for raw in raws), name or None)
    theirs = [raw for raw in raws if any(side.is_named(player) for side in raw.game.players)]
    games = {}
    for raw in sorted(theirs, key=lambda raw: raw.game.date, reverse=True)[:MAX_USED]:
        checked = check_moves(raw)
        if isinstance(checked, Skipped):
            skipped.append(checked)
        else:
            games[raw.number] = checked
    counts = Counter(side.name for raw in raws for side in raw.game.players if side.name != UNKNOWN)
    players = [name for name, _ in counts.most_common(MAX_NAMED)]
    return _Selection(player=player, players=players, in_file=len(items), games=games, skipped=skipped)


async def _running(call: RequestContext, games: dict[int, Game]) -> list[int]:
    """Return the numbers of the games that may be running. A file's result is anybody's to write."""
    followed, own = await call.services.presence.running_games(), (await call.viewer()).activity.correspondence
    ids, off_limits = {*followed, *(it.id for it in own)}, OffLimits(followed.values(), (it.moves for it in own))

    def is_running(game: Game) -> bool:
        return not game.finished or game.id in ids or off_limits.touches(game.moves, min(len(game.moves), THEORY_PLIES))

    return await asyncio.to_thread(lambda: [number for number, game in games.items() if is_running(game)])
