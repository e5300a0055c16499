"""Routes for a card from files, for a card that is kept, and for its picture and page."""

import io
from collections.abc import Sequence
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, Field, StringConstraints

from extension_api.http.context import RequestContext
from extension_api.http.forms import FILE_SCHEMA, read_form
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes, read_body
from extension_api.http.shares import compute
from extension_api.http.templating import render
from extension_api.routes.people import CardId, PlayerCard, card, card_access, checked_card, kept_profile, owner_of
from games.formats.reader import UPLOAD_LIMITS, RawGame, ReadError, Skipped, read_raw
from games.game import Game
from games.selection import Selection, select_from_all
from insight.access import Line
from insight.calls import ProfileRequest
from insight.card.image import draw_card, draw_teaser
from insight.gate.positions import OffLimits
from insight.profiles import compute_profile
from insight.schema.profile import Profile
from store.people import profiles

routes = Routes("Cards")

MAX_USED = 200
MAX_NAMED = 20
MAX_FILES = 100
# A card's positions are not the asker's choice, so a game is not left out merely for sharing a running game's opening.
THEORY_PLIES = 20
RUNNING = "it is still running, and only finished games are analysed"

_FORM = {"games": {"type": "array", "items": FILE_SCHEMA}, "player": {"type": "array", "items": {"type": "string"}}}
_ACCEPTS = {"application/octet-stream": FILE_SCHEMA, "multipart/form-data": {"type": "object", "properties": _FORM}}
_Files = Sequence[tuple[str, bytes]]


class CardPath(BaseModel):
    id: CardId


class FileOptions(BaseModel):
    player: Annotated[str, StringConstraints(max_length=200)] | None = Field(
        None, description="Without it, the player who is in most games."
    )
    keep: bool = Field(False, description="Keep the card for an hour under a secret `id`, and have Stockfish check it.")


class FileCard(PlayerCard):
    in_file: int = Field(description=f"How many games the files hold. The player's latest {MAX_USED} are used.")
    players: list[str] = Field(description=f"The {MAX_NAMED} players who are in most games of the first file.")
    skipped: int
    reasons: list[str] = Field(description=f"Why games were left out; the first {MAX_NAMED}.")
    notes: list[str] = Field([], description=f"Names that were joined and games that were cut; the first {MAX_NAMED}.")


@routes.post("/api/v1/profiles", costly=True, accepts=_ACCEPTS)
async def upload_profile(call: RequestContext, query: FileOptions) -> FileCard:
    """A player's card from the finished games of one file or several.

    The body is the file itself, or a form with `games` for each file and `player` for each of the player's names.
    Without `keep`, nothing of it is kept. It is never compared with other people.
    """
    files, names = await _read_files(call)
    await call.require(Line(from_file=True))
    found, in_file = await compute(_select, files, [*filter(None, [query.player, *names])])
    theirs = {number: side.game for number, side in found.sides.items()}
    skipped = sorted([*found.skipped, *(Skipped(number, RUNNING) for number in await _running(call, theirs))])
    left_out = {item.number for item in skipped}
    games = [game for number, game in theirs.items() if number not in left_out]
    reasons = [str(item) for item in skipped[:MAX_NAMED]]
    if not games:
        raise Problem(422, f"No game of {found.player} can be used: {'; '.join(reasons[:3])}.")
    request = ProfileRequest(player=found.player, games=games, id=profiles.new_file_id() if query.keep else "")
    profile = await compute_profile(call.redis, request)
    if request.id:
        shown = await checked_card(call, await kept_profile(call, request.id))
    else:
        shown = card(await card_access(call, await call.person(found.player, from_file=True)), profile)
    players = [person.name for person in found.roster.by_games()[:MAX_NAMED]]
    notes = found.notes[:MAX_NAMED]
    return FileCard(**dict(shown), in_file=in_file, players=players, skipped=len(skipped), reasons=reasons, notes=notes)


@routes.get("/api/v1/profiles/{id}", sign_in=True)
async def get_kept_card(call: RequestContext, path: CardPath) -> PlayerCard:
    """A card that the server holds, by its `id`.

    It fetches no games, so it is the one to poll while `progress` is not null. The gate is that of a player's card.
    """
    return await checked_card(call, await kept_profile(call, path.id))


@routes.get("/api/v1/profiles/{id}/image.png", costly=True, auth="none", produces=("image/png",))
async def get_card_image(call: RequestContext, path: CardPath) -> web.Response:
    """A card that the server holds, as a picture of 1200 by 630 pixels.

    Link previews use it, so it needs no sign-in. A viewer who is not signed in, or may not see the whole card, gets at
    most the nearest masters.
    """
    await call.identify()
    profile, whole = None, False
    if stored := await profiles.load(call.redis, path.id):
        granted = await call.judge(await owner_of(call, stored))
        if granted.level != "nothing":
            profile, whole = Profile.model_validate(stored.profile), call.trusted and granted.level == "everything"
    image = await (compute(draw_card, profile, whole) if profile else compute(draw_teaser))
    return web.Response(body=image, content_type="image/png")


@routes.get("/players", auth="none")
@routes.get("/players/{name}", auth="none")
async def profile_page(call: RequestContext) -> web.Response:
    name, origin = call.request.match_info.get("name", ""), call.settings.public_url or call.request.url.origin()
    return render(call, "profile.html", name=name, is_file=profiles.is_file_id(name), origin=str(origin).rstrip("/"))


async def _read_files(call: RequestContext) -> tuple[_Files, list[str]]:
    """Return the files with their names, and the player's names that the form gives."""
    request, max_bytes = call.request, call.settings.upload_bytes
    if request.content_type != "multipart/form-data":
        return [("", await read_body(request, max_bytes))], []
    parts = await read_form(request, max_bytes)
    games = [part for part in parts if part.name == "games"]
    names = [part.data.decode(errors="replace").strip() for part in parts if part.name == "player"]
    if not games:
        raise Problem(400, "The form has no field `games`. Send each file in one.")
    if len(games) > MAX_FILES or len(names) > MAX_NAMED or any(len(name) > 200 for name in names):
        raise Problem(400, f"The limit is {MAX_FILES} files, and {MAX_NAMED} names of 200 characters.")
    return [(part.filename or f"file {number}", part.data) for number, part in enumerate(games, 1)], names


def _select(files: _Files, names: Sequence[str]) -> tuple[Selection, int]:
    """Return the player's latest games, and the number of games in the files."""
    read: list[tuple[str, list[RawGame | Skipped]]] = []
    for label, data in files:
        try:
            read.append((label, list(read_raw(io.BytesIO(data), UPLOAD_LIMITS))))
        except ReadError as error:
            raise ReadError(f"{label}: {error}") if label else error from None
        if UPLOAD_LIMITS.max_games and sum(len(items) for _, items in read) > UPLOAD_LIMITS.max_games:
            raise ReadError(f"the files hold more than {UPLOAD_LIMITS.max_games:,} games, which is the limit")
    found = select_from_all([(label, items.__iter__) for label, items in read], names, MAX_USED)
    return found, sum(len(items) for _, items in read)


async def _running(call: RequestContext, games: dict[int, Game]) -> list[int]:
    """Return the numbers of the games that may be running. A file's result is anybody's to write."""
    followed, own = await call.services.presence.running_games(), (await call.viewer()).activity
    ids = {*followed, *(it.id for it in own.correspondence)}
    off_limits = OffLimits(followed.values(), (it.moves for it in own.correspondence), set_ups=own.set_ups)

    def is_running(game: Game) -> bool:
        return not game.finished or game.id in ids or off_limits.touches(game.moves, min(len(game.moves), THEORY_PLIES))

    return await compute(lambda: [number for number, game in games.items() if is_running(game)])
