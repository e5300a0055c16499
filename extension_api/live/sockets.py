"""A game's WebSocket. The gate is asked again every few seconds while it is open."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from aiohttp import WSCloseCode, web

from extension_api import metrics
from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.live.rooms import GameSnapshot, Room
from extension_api.live.views import Alive, SocketMessage
from extension_api.routes.games import GamePath, want_game, why_missing
from insight.access import Activity, Viewer, access
from store.connection import CONNECTION_ERRORS

routes = Routes("Games")

OPEN = web.AppKey("sockets", dict[web.WebSocketResponse, str])  # each with its client
SESSION_ENDED = 4401
ALIVE_SECONDS = 20  # Chrome suspends an extension whose socket is silent for 30


@routes.get("/api/v1/games/{id}/ws", status=101, model=SocketMessage)
async def follow_game(call: RequestContext, path: GamePath) -> web.WebSocketResponse:
    """A WebSocket that sends a view of the game whenever it changes.

    A browser gives its session token as the protocols `["plyprint", "bearer.TOKEN"]`. What the client sends is
    ignored. The close code 4401 means that the session has ended.
    """
    viewer = await _viewer_of(call, await call.services.rooms.snapshot(path.id))
    socket = web.WebSocketResponse(protocols=("plyprint",), heartbeat=60, max_msg_size=1024, compress=False, timeout=2)
    if not socket.can_prepare(call.request):
        raise Problem(400, "This address is a WebSocket.")
    sockets, limit = call.request.app[OPEN], call.settings.sockets_per_client
    if not call.settings.local and Counter(sockets.values())[call.client] >= limit:
        raise Problem(429, f"Too many open WebSockets: the limit is {limit}.")
    sockets[socket] = call.client
    try:
        await socket.prepare(call.request)
        with metrics.SOCKETS.track_inprogress():
            await _SocketSession(call, socket, path.id, viewer).run()
    finally:
        del sockets[socket]
    return socket


async def close_all(app: web.Application) -> None:
    """Close every open WebSocket, as the server shuts down."""
    closing = (socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in app[OPEN] if socket.prepared)
    await asyncio.gather(*closing)


async def _viewer_of(call: RequestContext, snapshot: GameSnapshot | None) -> Viewer:
    """Return the viewer. Their correspondence games matter only to a game that is, or may turn out to be, over."""
    return await call.viewer("any" if snapshot and not snapshot.update.over else "recent")


class _SocketSession:
    """One open WebSocket. Each of its three tasks returns a close code, and the first to end closes it."""

    def __init__(self, call: RequestContext, socket: web.WebSocketResponse, game_id: str, viewer: Viewer) -> None:
        self._call, self._socket, self._game_id = call, socket, game_id
        self._viewer = viewer
        self._changed = asyncio.Event()
        self._held: GameSnapshot | None = None  # the snapshot whose plies the client holds
        self._last_text, self._last_sent = "", time.monotonic()

    async def run(self) -> None:
        async with self._call.services.rooms.follow(self._game_id, self._changed) as room:
            tasks = [asyncio.create_task(job) for job in (self._listen(), self._push(room), self._recheck(room))]
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            code = done.pop().result()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._socket.close(code=code), 5)
        if transport := self._call.request.transport:
            transport.abort()  # a stalled client's unsent data would keep the connection open

    async def _listen(self) -> int:
        """Discard what the client sends, until it leaves or floods the socket."""
        opened, messages = time.monotonic(), 0
        async for _ in self._socket:
            messages += 1
            if messages > 100 + time.monotonic() - opened:
                return WSCloseCode.POLICY_VIOLATION
        return WSCloseCode.OK

    async def _recheck(self, room: Room) -> int:
        """Keep the viewer up to date, until their session ends."""
        while True:
            await asyncio.sleep(self._call.settings.recheck_seconds)
            try:
                await self._call.identify()
                self._viewer = await _viewer_of(self._call, room.snapshot)
                await want_game(self._call, self._game_id, room.snapshot)
            except Problem:
                return SESSION_ENDED
            except CONNECTION_ERRORS:
                if self._viewer.aliases or self._viewer.seats:
                    self._viewer = replace(self._viewer, activity=Activity(doubt="Redis cannot be reached."))
            self._changed.set()

    async def _push(self, room: Room) -> int:
        """Send each change, until the client stalls or goes."""
        greeted = False
        self._changed.set()
        try:
            while await self._changed.wait():
                self._changed.clear()
                with suppress(*CONNECTION_ERRORS):
                    if room.loaded and not greeted:
                        greeted = True
                        await want_game(self._call, self._game_id, room.snapshot)
                    # Silence when nothing has changed: to a player, even the timing of messages says nothing.
                    if (text := await self._next_message(room)) and text != self._last_text:
                        await self._send(text)
                        self._last_text = text
                if time.monotonic() - self._last_sent >= ALIVE_SECONDS - self._call.settings.recheck_seconds:
                    await self._send(Alive(type="alive").model_dump_json())
        except TimeoutError:
            metrics.STALLED.inc()
        except ConnectionError:
            pass
        return WSCloseCode.TRY_AGAIN_LATER

    async def _next_message(self, room: Room) -> str | None:
        """Return the JSON that brings the client up to date, or None if there is nothing to send."""
        snapshot = room.snapshot
        if not room.loaded:
            return None
        if snapshot is None:
            return (await why_missing(self._call, self._game_id)).model_dump_json()
        granted = access(self._viewer, snapshot.update)
        if granted.level != "everything":
            self._held = None
            return await snapshot.view(granted)
        before, self._held = self._held, snapshot
        return (
            None if snapshot is before else await snapshot.view(granted, snapshot.shared_with(before) if before else 0)
        )

    async def _send(self, text: str) -> None:
        async with asyncio.timeout(self._call.settings.stall_seconds):
            await self._socket.send_str(text)
        self._last_sent = time.monotonic()
