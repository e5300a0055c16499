"""Routes about the viewer: who the server takes them to be, and what they may see now."""

from contextlib import suppress

from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.names import UserName
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from games.lichess.client import LichessError
from insight.access import Level, Line, access
from store import viewers
from store.people import enrolment, profiles

routes = Routes("Viewer")


class Me(BaseModel):
    name: str | None
    signed_in: bool
    local: bool = Field(description="A loopback server, which needs no sign-in.")
    owner_unknown: bool = Field(description="A loopback server that has yet to be told who its owner is.")
    enrolled: bool
    erased: bool = Field(description="They have erased their data, and not asked for a card since.")
    playing: bool = Field(description="In a game with a clock against a person or a bot, or Lichess has not said.")


class OwnerAnswer(BaseModel):
    name: UserName | None = Field(description="Null: I have no Lichess account.")


class AccessQuery(BaseModel):
    player: str | None = Field(None, max_length=200, description="Ask about this player's card, not about odds.")
    file: bool = Field(False, description="Ask about what comes from the viewer's own files.")


class Granted(BaseModel):
    access: Level
    held_back: str | None = Field(description="Why the rest is not shown, for the viewer to read.")


@routes.get("/api/v1/me")
async def get_me(call: RequestContext) -> Me:
    """Who the server takes the viewer to be."""
    viewer = await call.viewer()
    return Me(
        name=viewer.name,
        signed_in=call.signed_in_as is not None,
        local=call.settings.local,
        owner_unknown=viewer.owner_unknown,
        enrolled=viewer.name is not None and await enrolment.is_enrolled(call.redis, viewer.name),
        erased=viewer.name is not None and await profiles.is_erased(call.redis, viewer.name),
        playing=bool(viewer.activity.playing or viewer.activity.doubt),
    )


@routes.put("/api/v1/me/owner", sign_in=True)
async def set_owner(call: RequestContext, body: OwnerAnswer) -> Me:
    """Tell a loopback server who its owner is on Lichess. It remembers the answer until it is given another."""
    if not call.settings.local:
        raise Problem(403, "Others can reach this server, so it takes nobody's word. Sign in with Lichess.")
    if call.settings.me:
        raise Problem(409, f"This server was started with --me {call.settings.me}. Change that instead.")
    name = body.name
    if name:
        with suppress(LichessError):  # an owner who is offline can still answer
            # A misspelt name would never be seen playing.
            if not (found := await call.lichess.user_status([name])):
                raise Problem(422, f"Lichess has no player named {name}.")
            name = found[0].name
    await viewers.set_owner(call.redis, name)
    await call.identify()
    return await get_me(call)


@routes.get("/api/v1/access")
async def get_access(call: RequestContext, query: AccessQuery) -> Granted:
    """What the viewer may see now, of odds for positions of their choosing or of a player's card.

    A page asks every few seconds, and drops what it shows when the answer changes.
    """
    if query.player:
        granted = await call.judge(await call.person(query.player, from_file=query.file))
    else:
        granted = access(await call.viewer("recent", games_needed=True), Line(from_file=query.file))
    return Granted(access=granted.level, held_back=granted.reason)
