"""One request: who is asking, and whether they may."""

from contextlib import suppress
from ipaddress import ip_address, ip_network

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from extension_api.http.names import GameId, UserName, is_player_id, public_id
from extension_api.http.problems import Problem, invalid
from extension_api.services import SERVICES
from insight.access import Access, AnyPosition, Viewer, access
from store import sessions
from store.keys import key

COOKIE = "plyprint_session"
TOKEN_PROTOCOL = "bearer."  # a browser's WebSocket can set no header but its list of protocols


class Claims(BaseModel):
    """What a client says of its user, in the query of any route."""

    viewer: UserName | None = Field(
        None,
        description="The Lichess user that the page shows as logged in. A loopback server takes it as the viewer's "
        "name; elsewhere it can only narrow what is shown.",
    )
    playing: GameId | None = Field(None, description="A game that the viewer plays in, under any name or none.")
    page: bool = Field(False, description="Set by the server's own pages, and by no other client.")


class RequestContext:
    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.services = services = request.app[SERVICES]
        self.redis, self.settings, self.lichess = services.redis, services.settings, services.lichess
        self.signed_in_as: str | None = None

    @property
    def bearer(self) -> str | None:
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token.strip():
            return token.strip()
        offered = (part.strip() for part in self.request.headers.get("Sec-WebSocket-Protocol", "").split(","))
        return next((part.removeprefix(TOKEN_PROTOCOL) for part in offered if part.startswith(TOKEN_PROTOCOL)), None)

    @property
    def token(self) -> str | None:
        return self.bearer or self.request.cookies.get(COOKIE)

    @property
    def trusted(self) -> bool:
        """Whether this caller may make the server compute, store or fetch."""
        return self.settings.local or self.signed_in_as is not None

    @property
    def client(self) -> str:
        """Whom the limits count against: the account, or else the address."""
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

    async def admit(self, *, costly: bool, by_session: bool) -> None:
        try:
            if by_session:
                await self.read_session()
        finally:
            await self._count("costly" if costly else "reads")
        if costly and by_session:
            await self.require_sign_in()

    async def read_session(self) -> None:
        self.signed_in_as = await sessions.name_of(self.redis, self.token) if self.token else None
        if self.bearer and not self.signed_in_as:
            raise Problem(401, "This session has ended. Sign in again.", headers={"WWW-Authenticate": "Bearer"})

    async def require_sign_in(self) -> None:
        if not self.trusted:
            raise Problem(401, "Sign in with Lichess to use this.", headers={"WWW-Authenticate": "Bearer"})

    async def require_odds(self) -> None:
        allow(access(await self.viewer(), AnyPosition()))

    def own_name(self) -> str:
        """The viewer's name, for routes about their own data."""
        if name := self._name(self._claims()):
            return name
        hint = ", or start the server with --me NAME" if self.settings.local else ""
        raise Problem(401, f"Sign in with Lichess{hint}.", headers={"WWW-Authenticate": "Bearer"})

    async def viewer(self) -> Viewer:
        claims, local, presence = self._claims(), self.settings.local, self.services.presence
        name = self._name(claims)
        names = set(filter(None, (name, claims.viewer, self.settings.me if local else None)))
        seats = {claims.playing} if claims.playing else set()
        if is_player_id(in_path := self.request.match_info.get("id", "")):
            seats.add(public_id(in_path))
        if self.trusted:
            # What one tab has given away holds for the same person's other tabs.
            known = await presence.remember(None if local else name, names, seats)
            seats |= known.seats
            names = names or known.names
        playing = await presence.playing(names, seats, ask_lichess=self.trusted)
        return Viewer(name, frozenset(names), frozenset(seats), playing, owner=local and claims.page)

    def _claims(self) -> Claims:
        try:
            return Claims.model_validate(dict(self.request.query))
        except ValidationError as error:
            raise invalid(error, "query") from None

    def _name(self, claims: Claims) -> str | None:
        return self.signed_in_as or ((claims.viewer or self.settings.me) if self.settings.local else None)

    async def _count(self, kind: str) -> None:
        if self.settings.local:
            return
        most = self.settings.costly_per_minute if kind == "costly" else self.settings.reads_per_minute
        counter = key("rate", kind, self.client.encode(errors="replace").decode())
        pipe = self.redis.pipeline()
        pipe.set(counter, 0, ex=60, nx=True)
        pipe.incr(counter)
        pipe.ttl(counter)
        _, count, left = await pipe.execute()
        if count > most:
            message = f"Too many requests: the limit for these is {most} a minute. Try again in {max(left, 1)} s."
            raise Problem(429, message, headers={"Retry-After": str(max(left, 1))})


def allow(granted: Access) -> None:
    """Refuse, with the reason, unless everything may be shown."""
    if granted.level != "everything":
        raise Problem(403, granted.reason or "", "held_back")
