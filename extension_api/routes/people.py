"""Routes about people: a player's card, and the viewer's own data."""

import asyncio
import time

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import COOKIE, RequestContext, allow
from extension_api.http.names import UserName
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from games.game import Game
from games.lichess.client import LichessError, NotFound
from insight.access import Access, Person, access
from insight.schema import Profile
from insight.style.gallery import Gallery
from store import profiles, sessions
from store.calls import client as calls
from store.profiles import ProfileRequest, Similar, SimilarRequest

routes = Routes("People")

FRESH_SECONDS = 3600
FETCH_SECONDS = 90
WORKER_SECONDS = 90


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
    held_back: str | None = Field(description="Why the rest is not shown, for the viewer to read.")


class Me(BaseModel):
    name: str | None
    signed_in: bool
    local: bool = Field(description="A loopback server, which needs no sign-in.")
    enrolled: bool
    playing: bool = Field(description="Known to be in a running game against a person or a bot.")


@routes.get("/api/v1/players/{name}", costly=True)
async def get_player(call: RequestContext, path: PlayerPath) -> PlayerCard:
    """A Lichess player's card, from their recent finished games.

    The first request takes some seconds. Someone in a running game gets their own masters and traits, and nobody
    else's card.
    """
    await judge(call, path.name, on_lichess=True)
    profile = await _profile_of(call, path.name)
    return card(await judge(call, path.name, on_lichess=True), profile)  # a game may have begun meanwhile


@routes.get("/api/v1/me")
async def get_me(call: RequestContext) -> Me:
    """Who the server takes the viewer to be."""
    viewer = await call.viewer()
    return Me(
        name=viewer.name,
        signed_in=call.signed_in_as is not None,
        local=call.settings.local,
        enrolled=viewer.name is not None and await profiles.is_enrolled(call.redis, viewer.name),
        playing=bool(viewer.playing),
    )


@routes.put("/api/v1/me/enrolment", costly=True, status=204)
async def enrol(call: RequestContext) -> None:
    """Enrol for "players like you".

    The server keeps the viewer's profile and its games, and other people's searches can find their name.
    """
    name = call.own_name()
    await _profile_of(call, name)
    if not await profiles.enrol(call.redis, name):
        raise Problem(409, "Your profile was erased just now, so you are not enrolled.")


@routes.delete("/api/v1/me/enrolment", status=204)
async def withdraw(call: RequestContext) -> None:
    """Leave "players like you"."""
    await profiles.withdraw(call.redis, call.own_name())


@routes.get("/api/v1/me/similar", costly=True)
async def get_similar(call: RequestContext) -> Similar:
    """Players like you.

    The search starts from the viewer's own Lichess games, and covers only people who enrolled themselves.
    """
    name = call.own_name()
    allow(access(await call.viewer(), Person(name)))
    await _profile_of(call, name)
    answer = await calls.call(call.redis, "similar", SimilarRequest(player=name), timeout=WORKER_SECONDS)
    return Similar.model_validate_json(answer)


@routes.delete("/api/v1/me", status=204)
async def erase(call: RequestContext) -> web.Response:
    """Erase the viewer's profile, its games, their enrolment and all their sessions."""
    name = call.own_name()
    await profiles.erase(call.redis, name)
    await call.services.presence.forget(name)
    await sessions.end_all(call.redis, name)
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


async def judge(call: RequestContext, name: str, *, on_lichess: bool) -> Access:
    """What the viewer may see of this person. Refuses if that is nothing."""
    viewer = await call.viewer()
    # Whether the person is playing matters only to a viewer who might be their opponent unknown to us.
    playing = viewer.name is None and await call.services.presence.playing([name], (), ask_lichess=on_lichess)
    granted = access(viewer, Person(name, bool(playing)))
    if granted.level == "nothing":
        allow(granted)
    return granted


def card(granted: Access, profile: Profile) -> PlayerCard:
    traits = [TraitLine(label=trait.label, brief=trait.brief, text=trait.text) for trait in profile.traits]
    return PlayerCard(
        player=profile.player,
        games=profile.games,
        masters=[master.name for master in profile.style.masters],
        traits=traits if granted.level in ("everything", "own") else None,
        profile=profile if granted.level == "everything" else None,
        held_back=granted.reason,
    )


async def portray(call: RequestContext, request: ProfileRequest) -> Profile:
    return Profile.model_validate_json(await calls.call(call.redis, "profile", request, timeout=WORKER_SECONDS))


async def _profile_of(call: RequestContext, name: str) -> Profile:
    stored = await profiles.load(call.redis, name)
    if stored is None or time.time() - stored.fetched_at > FRESH_SECONDS:
        await profiles.expect(call.redis, name)
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                exported = await call.lichess.user_games(name, call.settings.profile_games)
        except NotFound as error:
            raise Problem(404, str(error)) from None
        except (LichessError, TimeoutError) as error:
            if stored is None:
                raise Problem(503, str(error) or "Lichess is slow to send the games. Try again in a minute.") from None
        else:
            if not (games := [game for game in exported if isinstance(game, Game)]):
                raise Problem(422, f"{name} has no finished games of standard chess to go by.")
            return await portray(call, ProfileRequest(player=name, games=games, keep=True))
    assert stored is not None
    if stored.weights == Gallery.load().weights_id:
        return Profile.model_validate(stored.profile)
    return await portray(call, ProfileRequest(player=name))
