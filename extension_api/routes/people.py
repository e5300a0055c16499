"""Routes about people: a player's card, enrolment and erasure."""

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import COOKIE, RequestContext, refusal
from extension_api.http.names import UserName
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from games.lichess.client import NotFound
from insight import calls
from insight.access import Access, Level, ProfileOwner
from insight.calls import Similar, SimilarRequest
from insight.profiles import WORKER_SECONDS, ProfileErased, lichess_profile
from insight.schema.profile import Profile
from store import enrolment, profiles, scrub, sessions, viewers

routes = Routes("People")


class PlayerPath(BaseModel):
    name: UserName


class TraitLine(BaseModel):
    label: str
    brief: str
    text: str


class PlayerCard(BaseModel):
    """A player's style, from finished games only."""

    player: str
    games: int
    masters: list[str] = Field(description="The names of the nearest masters, nearest first.")
    traits: list[TraitLine] | None = Field(description="Null if held back.")
    profile: Profile | None = Field(description="Null if held back.")
    access: Level
    held_back: str | None = Field(description="Why the rest is not shown, for the viewer to read.")


@routes.get("/api/v1/players/{name}", costly=True)
async def get_player(call: RequestContext, path: PlayerPath) -> PlayerCard:
    """A Lichess player's card, from their recent finished games.

    The first request takes some seconds. Someone in a running game gets their own masters and traits, and nobody
    else's card. A player who has erased their data has none: the answer is 410.
    """
    await card_access(call, path.name)
    profile = await _profile_of(call, path.name)
    return card(await card_access(call, path.name), profile)  # a game may have begun meanwhile


@routes.post("/api/v1/me/card", costly=True)
async def make_own_card(call: RequestContext) -> PlayerCard:
    """The viewer's own card. After an erasure, this lets the server fetch and store their games again."""
    await profiles.allow(call.redis, name := call.own_name())
    return await get_player(call, PlayerPath(name=name))


@routes.put("/api/v1/me/enrolment", costly=True, status=204)
async def enrol(call: RequestContext) -> None:
    """Enrol for "players like you".

    The server keeps the viewer's profile and its games, even after an erasure, and other people's searches can find
    their name.
    """
    await profiles.allow(call.redis, name := call.own_name())
    await _profile_of(call, name)
    if not await enrolment.enrol(call.redis, name):
        raise Problem(409, "Your profile was erased just now, so you are not enrolled.")


@routes.delete("/api/v1/me/enrolment", status=204)
async def withdraw(call: RequestContext) -> None:
    """Leave "players like you"."""
    await enrolment.withdraw(call.redis, call.own_name())


@routes.get("/api/v1/me/similar", costly=True)
async def get_similar(call: RequestContext) -> Similar:
    """Players like you.

    The search starts from the viewer's own Lichess games, and covers only people who enrolled themselves.
    """
    await call.require(ProfileOwner(name := call.own_name()))
    await _profile_of(call, name)
    return await calls.SIMILAR(call.redis, SimilarRequest(player=name), WORKER_SECONDS)


@routes.delete("/api/v1/me", status=204)
async def erase(call: RequestContext) -> web.Response:
    """Erase the viewer's profile, its games, their enrolment and all their sessions.

    No profile of theirs is made again until they ask for their card, or enrol.
    """
    name = call.own_name()
    await profiles.erase(call.redis, name)
    await viewers.forget(call.redis, name)
    await sessions.end_all(call.redis, name)
    await scrub.request(call.redis)
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


async def card_access(call: RequestContext, name: str, *, from_file: bool = False) -> Access:
    """Return what the viewer may see of this player's card. Raises a 403 if that is nothing."""
    granted = await call.judge(await call.person(name, from_file=from_file))
    if granted.level == "nothing":
        raise refusal(granted)
    return granted


def card(granted: Access, profile: Profile) -> PlayerCard:
    """Return as much of the profile as is granted."""
    traits = [TraitLine(label=trait.label, brief=trait.brief, text=trait.text) for trait in profile.traits]
    return PlayerCard(
        player=profile.player,
        games=profile.games,
        masters=[master.name for master in profile.style.masters],
        traits=traits if granted.level in ("everything", "own") else None,
        profile=profile if granted.level == "everything" else None,
        access=granted.level,
        held_back=granted.reason,
    )


async def _profile_of(call: RequestContext, name: str) -> Profile:
    try:
        stored = await lichess_profile(call.redis, call.lichess, name, call.settings.profile_games)
    except NotFound as error:
        raise Problem(404, str(error)) from None
    except ProfileErased as error:
        raise Problem(410, str(error)) from None
    return Profile.model_validate(stored.profile)
