"""Routes that take a file: one game to step through, or a player's card. Neither takes a running game."""

import asyncio
import io
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext, allow
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.routes.people import PlayerCard, card, judge, portray
from games.formats.reader import UPLOAD_LIMITS, RawGame, Skipped, check_moves, read_raw
from games.game import UNKNOWN, Game
from games.players import pick_player
from insight.access import access, forbids_help
from store.live import overlays, queue
from store.live.messages import GameUpdate
from store.profiles import ProfileRequest

routes = Routes("Files")

MAX_USED = 200
MAX_NAMED = 20
MAX_COMPARED = 2000
# Two games are taken for one if they share all the shorter one's plies: OPENING_PLIES where their lengths are close,
# or else THEORY_PLIES.
OPENING_PLIES, CLOSE_PLIES, THEORY_PLIES = 10, 12, 30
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


@routes.post("/api/v1/games", costly=True, odds=True, status=201)
async def upload_game(call: RequestContext, query: GameChoice, body: bytes) -> Uploaded:
    """Analyse one finished game of a file.

    The body is the file itself: PGN or Lichess NDJSON, plain or compressed.
    """
    game = await asyncio.get_running_loop().run_in_executor(_reader, _one_game, body, query.number)
    running = (await _running_test(call))(game)
    if not running and game.site == "lichess" and game.id:
        names = (player.name for player in game.players if player.name != UNKNOWN)
        running = game.id in await asyncio.gather(*map(call.services.presence.game_on_lichess, names))
    game = game.model_copy(update={"id": f"upload-{secrets.token_hex(12)}", "finished": not running})
    allow(access(await call.viewer(), GameUpdate(game=game, source="upload")))
    await queue.submit(call.redis, game, "upload", behind=0)
    return Uploaded(id=game.id)


@routes.post("/api/v1/profiles", costly=True, odds=True)
async def upload_profile(call: RequestContext, query: PlayerChoice, body: bytes) -> FileCard:
    """A player's card from the finished games of a file.

    The body is the file itself. Nothing of it is kept, and it is never compared with other people.
    """
    found = await asyncio.get_running_loop().run_in_executor(_reader, _select, body, query.player)
    is_running = await _running_test(call)
    skipped = sorted([*found.skipped, *(Skipped(n, RUNNING) for n, game in found.games.items() if is_running(game))])
    left_out = {item.number for item in skipped}
    games = [game for number, game in found.games.items() if number not in left_out]
    reasons = [str(item) for item in skipped[:MAX_NAMED]]
    if not games:
        raise Problem(422, f"No game of {found.player} can be used: {'; '.join(reasons[:3])}.")
    profile = await portray(call, ProfileRequest(player=found.player, games=games))
    shown = card(await judge(call, found.player, on_lichess=False), profile)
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


async def _running_test(call: RequestContext) -> Callable[[Game], bool]:
    """A file's result is anybody's to write, so its games are also compared with those that we know to be running."""
    running = [update.game for update in await overlays.listed(call.redis, MAX_COMPARED) if forbids_help(update)]
    ids = {game.id for game in running}
    by_opening = defaultdict(list)
    for game in running:
        if len(game.moves) >= OPENING_PLIES:
            by_opening[game.moves[:OPENING_PLIES]].append(game.moves)

    def same(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
        shared = min(len(one), len(other))
        return one[:shared] == other[:shared] and (abs(len(one) - len(other)) <= CLOSE_PLIES or shared >= THEORY_PLIES)

    def is_running(game: Game) -> bool:
        alike = by_opening.get(game.moves[:OPENING_PLIES], ())
        return not game.finished or game.id in ids or any(same(game.moves, moves) for moves in alike)

    return is_running
