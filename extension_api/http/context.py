"""The context of one request: who is asking, their rate limit, and what the gate lets them see."""

import hashlib
import math
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from extension_api.http.names import GameId, UserName, is_player_id, public_id
from extension_api.http.problems import Problem, invalid
from extension_api.http.shares import compute
from extension_api.services import SERVICES
from games.accounts import CHESS_COM
from games.scheduling import SHARE, Share
from insight.access import OWNER_UNKNOWN, Access, Line, ProfileOwner, Subject, Viewer, access
from store import sessions, viewers
from store.connection import unless_full
from store.keys import key

COOKIE = "plyprint_session"
TOKEN_PROTOCOL = "bearer."  # a browser's WebSocket can set no header but its list of protocols

Freshness = Literal["any", "recent", "current"]


class Claims(BaseModel):
    """What a client says of its user, in the query of any route."""

    viewer: UserName | None = Field(
        None,
        description="The Lichess user that the page shows as logged in. A loopback server takes it as the viewer's "
        "name; elsewhere it can only narrow what is shown.",
    )
    playing: GameId | None = Field(None, description="A game that the viewer plays in, under any name or none.")


class RequestContext:
    """The first argument of every route handler."""

    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.services = services = request.app[SERVICES]
        self.redis, self.settings, self.lichess = services.redis, services.settings, services.lichess
        self.signed_in_as: str | None = None
        self._owner: viewers.StoredOwner | None = None

    @property
    def bearer(self) -> str | None:
        """The token in the Authorization header or a WebSocket's protocols, if there is one."""
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token.strip():
            return token.strip()
        offered = (part.strip() for part in self.request.headers.get("Sec-WebSocket-Protocol", "").split(","))
        return next((part.removeprefix(TOKEN_PROTOCOL) for part in offered if part.startswith(TOKEN_PROTOCOL)), None)

    @property
    def token(self) -> str | None:
        """The session token, from the bearer token or else the cookie."""
        return self.bearer or self.request.cookies.get(COOKIE)

    @property
    def trusted(self) -> bool:
        """Whether this caller may make the server compute, store or fetch."""
        return self.settings.local or self.signed_in_as is not None

    @property
    def client(self) -> str:
        """The identity that rate limits count against: the account, or else the address."""
        if self.signed_in_as:
            return f"user:{self.signed_in_as.casefold()}"
        forwarded = ",".join(self.request.headers.getall("X-Forwarded-For", ())).split(",")
        hops = [*filter(None, map(str.strip, forwarded)), self.request.remote or ""]
        address = hops[max(len(hops) - 1 - self.settings.trusted_proxies, 0)]  # earlier entries are the client's word
        with suppress(ValueError):
            parsed = ip_address(address)
            if parsed.version == 6:  # one subscriber holds a whole /64
                return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
        return address[:64]

    async def admit(self, route: str, *, costly: bool, by_session: bool) -> None:
        """Identify the viewer if the route goes `by_session`, and charge the request to them. Raises a 401 or a 429."""
        try:
            if by_session:
                await self.identify()
        finally:
            # Hashed, so that no name or address reaches Redis's disk.
            SHARE.set(Share(hashlib.sha256(self.client.encode(errors="replace")).hexdigest(), route))
            with unless_full():
                await self._count("costly" if costly else "reads")

    async def identify(self) -> None:
        """Read the session, and a loopback server's owner. Raises a 401 if the bearer token's session has ended."""
        await self.read_owner()
        self.signed_in_as = await sessions.name_of(self.redis, self.token) if self.token else None
        if self.bearer and not self.signed_in_as:
            raise Problem(401, "This session has ended. Sign in again.", headers={"WWW-Authenticate": "Bearer"})

    async def read_owner(self) -> None:
        """Read who a loopback server's owner is, from the settings or else from their stored answer."""
        if self.settings.local:
            me = self.settings.me
            self._owner = viewers.StoredOwner(name=me) if me else await viewers.owner(self.redis)

    def require_sign_in(self) -> None:
        """Raise a 401 unless the caller is trusted."""
        if not self.trusted:
            raise Problem(401, "Sign in with Lichess to use this.", headers={"WWW-Authenticate": "Bearer"})

    def own_name(self) -> str:
        """Return the viewer's name, for routes about their own data. Raises a 401 if they have none."""
        if name := self._name(self._claims()):
            return name
        hint = ", say who you are on the home page, or start the server with --me NAME" if self.settings.local else ""
        raise Problem(401, f"Sign in with Lichess{hint}.", headers={"WWW-Authenticate": "Bearer"})

    async def viewer(self, games: Freshness = "any", *, games_needed: bool = False) -> Viewer:
        """Return who is asking, and their running games.

        `games` says how fresh the list of their correspondence games must be. With `games_needed`, they count as
        playing if Lichess will not give it.
        """
        claims, local, presence = self._claims(), self.settings.local, self.services.presence
        name = self._name(claims)
        known = set(filter(None, (self.signed_in_as, self._owner.name if self._owner else None)))
        claimed = {claims.viewer} if claims.viewer else set()
        seats = {claims.playing} if claims.playing else set()
        if is_player_id(in_path := self.request.match_info.get("id", "")):
            seats.add(public_id(in_path))
        if self.trusted:
            # What one tab has given away holds for the same person's other tabs.
            earlier = await viewers.remember(self.redis, None if local else name, claimed - known, seats)
            names, seats = known | (claimed or earlier.names), seats | earlier.seats
            # In rechecks. A public server has many viewers, and Lichess allows it two exports at a time.
            age = {"any": math.inf, "recent": 12 if local else 60, "current": 2 if local else 12}[games]
            seconds = age * self.settings.recheck_seconds
            activity = await presence.activity(names, seats, games_seconds=seconds, games_needed=games_needed)
        else:
            activity = await presence.followed(names := claimed, seats)
        no_account = self._owner is not None and not names
        return Viewer(name, frozenset(names), frozenset(seats), activity, owner=local, no_account=no_account)

    async def judge(self, subject: Subject) -> Access:
        """Return what the viewer may see of the subject now."""
        if isinstance(subject, Line):
            return await compute(access, await self.viewer("current", games_needed=True), subject)
        return access(
            await self.viewer("recent" if isinstance(subject, ProfileOwner) or subject.over else "any"), subject
        )

    async def require(self, subject: Subject) -> None:
        """Raise a 403, with the reason, unless the viewer may see all of the subject."""
        if (granted := await self.judge(subject)).level != "everything":
            raise refusal(granted)

    async def line(
        self, moves: tuple[str, ...] = (), *, first: int = 0, fens: Iterable[str] = (), from_file: bool = False
    ) -> Line:
        """Return the positions of these legal moves from ply `first` on, and `fens`, as a subject for the gate."""
        running = await self.services.presence.running_games()
        return Line(moves, first, list(running.values()), from_file, tuple(fens))

    async def person(self, name: str, *, from_file: bool = False) -> ProfileOwner:
        """Return this player as a subject for the gate."""
        # Their games on Lichess matter only to a viewer who could be their opponent unknown to us.
        if self._name(self._claims()) or name.casefold().endswith(CHESS_COM):
            return ProfileOwner(name, from_file=from_file)
        presence = self.services.presence
        found = await (presence.activity if self.trusted and not from_file else presence.followed)([name])
        playing = found.playing or found.correspondence or (found.doubt and not found.out_of_reach)
        return ProfileOwner(name, bool(playing), from_file)

    def _claims(self) -> Claims:
        try:
            return Claims.model_validate(dict(self.request.query))
        except ValidationError as error:
            raise invalid(error, "query") from None

    def _name(self, claims: Claims) -> str | None:
        if self.signed_in_as or not self.settings.local:
            return self.signed_in_as
        return claims.viewer or (self._owner.name if self._owner else None)

    async def _count(self, kind: str) -> None:
        """Count the request in a fixed window of a minute. Raises a 429 past the limit."""
        if self.settings.local:
            return
        limit = self.settings.costly_per_minute if kind == "costly" else self.settings.reads_per_minute
        counter = key("rate", kind, SHARE.get().client)
        pipe = self.redis.pipeline()
        pipe.set(counter, 0, ex=60, nx=True)
        pipe.incr(counter)
        pipe.ttl(counter)
        _, count, left = await pipe.execute()
        if count > limit:
            message = f"Too many requests: the limit for these is {limit} a minute. Try again in {max(left, 1)} s."
            raise Problem(429, message, headers={"Retry-After": str(max(left, 1))})


def refusal(granted: Access) -> Problem:
    """Return the 403 that says why something is held back."""
    return Problem(403, granted.reason or "", "owner_unknown" if granted == OWNER_UNKNOWN else "held_back")
