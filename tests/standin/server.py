"""A stand-in for Lichess on loopback, with its limits, and switches for faults.

To add endpoints, add routes before it starts:

    standin = StandIn()
    standin.app.add_routes(...)     # a handler finds it as request.app[STANDIN]
    async with standin: ...
"""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from aiohttp import web

from games.lichess.client import LichessSettings
from tests.standin.model import Event, LiveGame, seat

STANDIN = web.AppKey("standin", object)
STREAM = web.RequestKey("stream", web.StreamResponse)
CUT_AFTER = web.RequestKey("cut_after", object)
LIMITS = {"moves": 8, "exports": 2, "studies": 1, "broadcasts": 2, "broadcasts with token": 8}  # at once
RATES = {  # so many requests in so many seconds
    "broadcast JSON": (10, 60),
    "broadcast JSON with token": (120, 60),
    "event stream": (30, 600),
    "account": (30, 300),
}
HTML = "<!DOCTYPE html><html><body>Something is wrong</body></html>"


class Seen(NamedTuple):
    time: float
    method: str
    path: str
    query: dict
    headers: dict
    body: str


@dataclass
class Fault:
    path: str
    times: float
    status: int | None = None
    html: bool = False
    headers: dict | None = None
    cut_after: int | None = None
    hang: bool = False


class Outlet:
    """An open streaming response."""

    def __init__(self, request, response, keep_alive):
        self.path, self.silent, self.sent = request.path, False, 0
        self._request, self._response, self._keep_alive = request, response, keep_alive

    async def send(self, message):
        """Text as it is; anything else as a line of JSON."""
        data = (message if isinstance(message, str) else json.dumps(message) + "\n").encode()
        if self.sent == self._request.get(CUT_AFTER):
            await self._response.write(data[: len(data) // 2])
            self.cut()
            raise ConnectionResetError
        self.sent += 1
        if not self.silent:
            await self._response.write(data)

    async def next(self, queue):
        """The queue's next item, with keep-alives while there is none."""
        while True:
            try:
                async with asyncio.timeout(self._keep_alive):
                    return await queue.get()
            except TimeoutError:
                if not self.silent:
                    await self._response.write(b"\n")

    def cut(self):
        if self._request.transport:
            self._request.transport.close()


class StandIn:
    def __init__(self, port=0):
        from tests.standin import chesscom, exports, streams

        self.port = port
        self.games: dict[str, LiveGame] = {}
        self.events: dict[str, Event] = {}
        self.accounts: dict[str, dict] = {}  # by id, as /api/user/{name} answers
        self.tokens: dict[str, str] = {}  # token -> account id
        self.scopes: dict[str, str] = {}  # token -> its scopes, with commas between
        self.tv: dict[str, LiveGame] = {}  # by channel; "best" is the featured game
        self.archives: dict[str, dict[str, list]] = {}  # chess.com's games, by player and month
        self.keep_alive = 0.2  # Lichess: 50 seconds on move streams, 7 on a bot's
        self.games_per_second = None  # Lichess: 20 to 60
        self.requests: list[Seen] = []
        self.outlets: set[Outlet] = set()
        self.open, self.most_open = Counter(), Counter()  # by kind of limit
        self.over_limit = 0  # the 429s that clients have earned
        self.asked_at = defaultdict(list)  # by kind of rate
        self.cached = {}  # anonymous single exports, and until when
        self._faults: list[Fault] = []
        self.app = web.Application(middlewares=[self._gate])
        self.app[STANDIN] = self
        self.app.add_routes([*exports.routes, *streams.routes, *chesscom.routes])

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await self.come_back()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        self.cut_streams()
        await self._runner.cleanup()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def settings(self, **changes):
        """For a client of this server, with waits cut short."""
        return LichessSettings(**{"url": self.url, "poll_seconds": 0.05, "pause_seconds": 0.5} | changes)

    # What is on the site

    def add_account(self, name, token=None, scopes="", **fields):
        account = self.accounts.setdefault(name.lower(), {"id": name.lower(), "username": name})
        account |= {"url": f"https://lichess.org/@/{name}", **fields}
        if token:
            self.tokens[token], self.scopes[token] = name.lower(), scopes
        return account

    def add(self, game):
        self.games[game.id] = game
        for player in (game.white, game.black):
            if "user" in player:
                self.add_account(player["user"]["name"])
        for kind, event_id in (("arena", game.arena), ("swiss", game.swiss)):
            if event_id:
                self.add_event(kind, event_id).games.append(game)
        return game

    def add_game(self, white="Ann", black="Bob", **fields):
        """A running game with no moves yet: `add_game("Ann", "Bob").play("e4 e5").finish("resign", "white")`."""
        white, black = (seat(player) if isinstance(player, str) else player for player in (white, black))
        return self.add(LiveGame(white=white, black=black, **fields))

    def add_export(self, data, **changes):
        """A whole game, from a line of Lichess's NDJSON."""
        game = self.add(LiveGame.from_export(data, **changes)).play(data["moves"], data.get("clocks", ()))
        return game.finish(data["status"], data.get("winner"))

    def add_event(self, kind, event_id):
        """`kind` is "arena", "swiss", "round" or "broadcast". Append a broadcast's LiveGames to its `games`."""
        return self.events.setdefault(event_id, Event(kind, event_id))

    def games_of(self, name):
        """Newest first."""
        games = [game for game in self.games.values() if name.lower() in game.user_ids]
        return sorted(games, key=lambda game: -game.created_at)

    def lichess_routes(self):
        """The paths of the routes, without chess.com's."""
        paths = (route.resource.canonical for route in self.app.router.routes())
        return [path for path in paths if not path.startswith("/pub/")]

    def seen(self, path=""):
        """The requests whose path matches this pattern."""
        return [request for request in self.requests if re.search(path, request.path)]

    # Faults. `path` is a pattern, and `times` how many requests suffer.

    def fail(self, path, status, times=1, html=False, headers=None):
        self._faults.append(Fault(path, times, status=status, html=html, headers=headers))

    def cut_after(self, path, messages, times=1):
        """Break the connection halfway through the next message."""
        self._faults.append(Fault(path, times, cut_after=messages))

    def hang(self, path, times=1):
        self._faults.append(Fault(path, times, hang=True))

    def mend(self):
        self._faults.clear()

    def streams(self, path=""):
        return [outlet for outlet in self.outlets if re.search(path, outlet.path)]

    def cut_streams(self, path=""):
        for outlet in self.streams(path):
            outlet.cut()

    def silence_streams(self, path=""):
        """Those that are open now stay open and send nothing more."""
        for outlet in self.streams(path):
            outlet.silent = True

    async def go_away(self):
        """Refuse connections until `come_back`."""
        await self._site.stop()
        for connection in self._runner.server.connections:
            connection.force_close()

    async def come_back(self):
        self._site = web.TCPSite(self._runner, "127.0.0.1", self.port)
        await self._site.start()

    # For handlers

    def account_of(self, request, scope=None):
        """Whose token the request carries. Raises 401 without a known one, and 403 if it lacks the scope."""
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.tokens:
            raise error(web.HTTPUnauthorized, "No such token")
        if scope and scope not in self.scopes[token].split(","):
            raise error(web.HTTPForbidden, f"Missing scope: {scope}")
        return self.accounts[self.tokens[token]]

    def anonymous_or(self, request, scope=None):
        """None for a request without a token. A token that is sent must be fit, though none is needed."""
        return self.account_of(request, scope) if "Authorization" in request.headers else None

    def count(self, kind):
        """Raises 429 past the rate."""
        most, seconds = RATES[kind]
        if sum(when > time.monotonic() - seconds for when in self.asked_at[kind]) >= most:
            self.over_limit += 1
            raise error(web.HTTPTooManyRequests, "Too many requests. Try again later.")
        self.asked_at[kind].append(time.monotonic())

    @contextmanager
    def limited(self, kind):
        if self.open[kind] >= LIMITS[kind]:
            self.over_limit += 1
            raise error(web.HTTPTooManyRequests, f"Please only run {LIMITS[kind]} request(s) at a time")
        self.open[kind] += 1
        self.most_open[kind] = max(self.most_open[kind], self.open[kind])
        try:
            yield
        finally:
            self.open[kind] -= 1

    @asynccontextmanager
    async def outlet(self, request, content_type="application/x-ndjson"):
        """`async with standin.outlet(request) as out: await out.send(...)`; the handler need return nothing."""
        response = request[STREAM] = web.StreamResponse(headers={"Content-Type": content_type})
        await response.prepare(request)
        outlet = Outlet(request, response, self.keep_alive)
        self.outlets.add(outlet)
        try:
            yield outlet
            if outlet.silent:
                await asyncio.Future()
        except ConnectionError:
            pass
        finally:
            self.outlets.discard(outlet)

    @web.middleware
    async def _gate(self, request, handler):
        body = await request.text()
        self.requests.append(
            Seen(time.monotonic(), request.method, request.path, dict(request.query), dict(request.headers), body)
        )
        if fault := next((it for it in self._faults if it.times > 0 and re.search(it.path, request.path)), None):
            fault.times -= 1
            request[CUT_AFTER] = fault.cut_after
            if fault.hang:
                await asyncio.Future()
            if fault.status and fault.html:
                return web.Response(status=fault.status, text=HTML, content_type="text/html", headers=fault.headers)
            if fault.status:
                return web.json_response({"error": "Switched on by a test"}, status=fault.status, headers=fault.headers)
        response = await handler(request)
        return request[STREAM] if response is None else response


def error(kind, message="Not found"):
    return kind(text=json.dumps({"error": message}), content_type="application/json")


def flag(request, name, default=False):
    """Python's "True" does not count."""
    return request.query[name] in ("true", "1") if name in request.query else default
