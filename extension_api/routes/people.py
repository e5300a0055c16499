"""Routes about people: a player's card, enrolment and erasure."""

from contextlib import suppress
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, Field, StringConstraints

from extension_api.http.context import COOKIE, RequestContext, refusal
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from games.accounts import ACCOUNT
from games.lichess.client import NotFound
from insight import calls
from insight.access import Access, Level, ProfileOwner
from insight.calls import CheckRequest, ProfileRequest, Similar, SimilarRequest
from insight.profiles import WORKER_SECONDS, ProfileErased, compute_profile, lichess_profile
from insight.schema.profile import Profile
from insight.style.gallery import Gallery
from store import scrub, sessions, viewers
from store.calls.client import NoAnswer
from store.calls.jobs import TooManyJobs
from store.connection import unless_full
from store.people import enrolment, profiles
from store.people.profiles import StoredProfile

routes = Routes("People")

AccountId = Annotated[str, StringConstraints(pattern=f"^{ACCOUNT.pattern}$")]
CardId = Annotated[str, StringConstraints(pattern=f"^(?:{profiles.FILE_ID}|{ACCOUNT.pattern})$")]


class PlayerPath(BaseModel):
    name: AccountId


class TraitLine(BaseModel):
    label: str
    brief: str
    text: str


class PlayerCard(BaseModel):
    """A player's style, from finished games only."""

    id: str | None = Field(None, description="For `/profiles/{id}`; null for a file's card that is not kept.")
    player: str
    games: int
    masters: list[str] = Field(description="The names of the nearest masters, nearest first.")
    traits: list[TraitLine] | None = Field(description="Null if held back.")
    profile: Profile | None = Field(description="Null if held back.")
    access: Level
    held_back: str | None = Field(description="Why the rest is not shown, for the viewer to read.")
    progress: float | None = Field(None, description="From 0 to 1 while Stockfish checks the games, and else null.")


@routes.get("/api/v1/players/{name}", costly=True)
async def get_player(call: RequestContext, path: PlayerPath) -> PlayerCard:
    """A player's card, from their recent finished games on Lichess, or as `name@chess.com` on chess.com.

    The first request takes some seconds, and starts Stockfish on the games: ask again until `progress` is null. Someone
    in a running game gets their own masters and traits, and nobody else's card. A player who has erased their data has
    none: the answer is 410.
    """
    return await _card_of(call, path.name)


@routes.post("/api/v1/me/card", costly=True)
async def make_own_card(call: RequestContext) -> PlayerCard:
    """The viewer's own card. After an erasure, this lets the server fetch and store their games again."""
    await profiles.allow(call.redis, name := call.own_name())
    return await _card_of(call, name)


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
    stored = await profiles.load(call.redis, name)
    await profiles.erase(call.redis, name)
    if stored:
        await calls.CHECK.forget(call.redis, _job_key(stored))
    await viewers.forget(call.redis, name)
    await sessions.end_all(call.redis, name)
    await scrub.request(call.redis)
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


async def card_access(call: RequestContext, owner: ProfileOwner) -> Access:
    """Return what the viewer may see of this player's card. Raises a 403 if that is nothing."""
    granted = await call.judge(owner)
    if granted.level == "nothing":
        raise refusal(granted)
    return granted


async def kept_profile(call: RequestContext, card_id: str) -> StoredProfile:
    """Return a profile that the server holds, as today's weights make it. Raises a 404. It does not ask the gate."""
    stored = await profiles.load(call.redis, card_id)
    if stored and stored.weights != Gallery.load().weights_id:
        await compute_profile(call.redis, ProfileRequest(player=stored.player, id=card_id))
        stored = await profiles.load(call.redis, card_id)
    if stored is None:
        kept = " One from a file is kept for an hour." if profiles.is_file_id(card_id) else ""
        raise Problem(404, f"The server holds no such card.{kept}")
    return stored


async def stored_card(call: RequestContext, card_id: str) -> StoredProfile:
    """Return the profile of an account or a file. Raises a 403 unless the viewer may see all of it."""
    if not profiles.is_file_id(card_id):
        await call.require(await call.person(card_id))
    stored = await (kept_profile if profiles.is_file_id(card_id) else _profile_of)(call, card_id)
    await call.require(await owner_of(call, stored))
    return stored


async def owner_of(call: RequestContext, stored: StoredProfile) -> ProfileOwner:
    """Return the profile's player as a subject for the gate."""
    from_file = profiles.is_file_id(stored.id)
    return await call.person(stored.player if from_file else stored.id, from_file=from_file)


async def checked_card(call: RequestContext, stored: StoredProfile) -> PlayerCard:
    """Return as much of the card as the viewer may see. If that is all, start Stockfish on what it has not seen."""
    granted, profile = await card_access(call, await owner_of(call, stored)), Profile.model_validate(stored.profile)
    shown = card(granted, profile).model_copy(update={"id": stored.id})
    if shown.profile and profile.engine == "pending":
        shown.progress = 0
        with suppress(TooManyJobs, NoAnswer), unless_full():  # the first view stands, and a later request tries again
            shown.progress = (await calls.CHECK(call.redis, _job_key(stored), CheckRequest(id=stored.id))).progress
    return shown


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


def _job_key(stored: StoredProfile) -> str:
    return f"{stored.id.casefold()} {stored.weights} {stored.fetched_at}"


async def _card_of(call: RequestContext, name: str) -> PlayerCard:
    await card_access(call, await call.person(name))
    return await checked_card(call, await _profile_of(call, name))  # a game may have begun meanwhile


async def _profile_of(call: RequestContext, name: str) -> StoredProfile:
    try:
        return await lichess_profile(call.redis, call.lichess, name, call.settings.profile_games)
    except NotFound as error:
        raise Problem(404, str(error)) from None
    except ProfileErased as error:
        raise Problem(410, str(error)) from None
