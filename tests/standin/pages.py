"""Lichess's pages for a stand-in's games: its addresses, elements, themes and kind of CSP, with real chessground.

The cookies `user` and `theme` say who is looking, and how. A browser gets here as https://lichess.org by mapping
that name to `Pages.port`.
"""

import asyncio
import json
import ssl
import subprocess
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader

from tests.standin.model import LiveGame

ASSETS = Path(__file__).with_name("pages_assets")
CHESSGROUND = Path(__file__).parents[2] / "extension_api" / "static" / "chessground"
CSP = (
    "default-src 'self'; connect-src 'self' wss://lichess.org; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; font-src 'self'; img-src data: blob: *; base-uri 'none'"
)
SECRETS = {"white": "w_9Z", "black": "b-7Q"}  # what follows the id in each player's own address
TEMPLATE = Environment(loader=FileSystemLoader(ASSETS), autoescape=True).get_template("page.html")


def name_of(player):
    return player.get("user", {}).get("name")


def state_of(game):
    return {"frames": game.frames, "san": game.san, "running": game.running, "winner": game.winner}


class Pages:
    """Set `standin` to the StandIn whose games it shows."""

    def __init__(self, folder):
        self.standin = None
        self._pem = folder / "lichess.pem"
        self.app = web.Application()
        game = "/{id:[A-Za-z0-9]{8}}"
        self.app.add_routes(
            [
                web.static("/assets/chessground", CHESSGROUND),
                web.static("/assets", ASSETS),
                web.get("/socket/{id}", self._socket),
                web.get("/{kind:analysis|training|streamer}", self._no_game),
                web.get("/tv", self._tv),
                web.get("/tv/{channel}", self._tv),
                web.get("/@/{name}/tv", self._tv),
                web.get("/@/{name}", self._profile),
                web.get(game + "{secret:(?:[A-Za-z0-9_-]{4})?}", self._game),
                web.get(game + "/{colour:white|black}", self._game),
                web.get(game + "/{colour:white|black}/analysis", self._analysis),
            ]
        )

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._self_signed()).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def _self_signed(self):
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=lichess.org"]
        key = self._pem.with_suffix(".key")
        subprocess.run([*command, "-keyout", key, "-out", self._pem], check=True, capture_output=True)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self._pem, key)
        return context

    async def _game(self, request):
        game = self._find(request)
        seat = self._seat(request, game)
        colour = seat or request.match_info.get("colour", "white")
        if not game.running:
            return self._render(request, "analyse", game, colour, meta=True)
        return self._render(request, "round", game, colour, meta=True, playing=seat is not None)

    async def _analysis(self, request):
        game = self._find(request)
        back = f"/{game.id}{SECRETS.get(self._seat(request, game), '')}" if game.running else None
        return self._render(request, "analyse", game, request.match_info["colour"], meta=not game.running, back=back)

    async def _tv(self, request):
        """Even a player is a spectator here."""
        if name := request.match_info.get("name"):
            game = self.standin.games_of(name)[0]
        else:
            game = self.standin.tv[request.match_info.get("channel", "best")]
        return self._render(request, "round", game, meta=True)

    async def _profile(self, request):
        return self._render(request, "profile", name=request.match_info["name"])

    async def _no_game(self, request):
        kind = {"analysis": "analyse", "training": "puzzle", "streamer": "other"}[request.match_info["kind"]]
        return self._render(request, kind, None if kind == "other" else LiveGame(), playing=kind == "puzzle")

    async def _socket(self, request):
        """Unlike the API's streams, a page has no delay."""
        game, changes, socket = self._find(request), asyncio.Queue(), web.WebSocketResponse()
        await socket.prepare(request)
        game.listeners.add(changes)
        try:
            while not socket.closed:
                await socket.send_json(state_of(game))
                await changes.get()
        except ConnectionError:
            pass
        finally:
            game.listeners.discard(changes)
        return socket

    def _find(self, request):
        if game := self.standin.games.get(request.match_info["id"]):
            return game
        raise web.HTTPNotFound

    def _seat(self, request, game):
        user = request.cookies.get("user")
        for colour, secret in SECRETS.items():
            name = name_of(getattr(game, colour)) or ""
            if request.match_info.get("secret") == secret or name.lower() == user:
                return colour
        return None

    def _render(self, request, kind, game=None, colour="white", **more):
        data = game and state_of(game) | {"id": game.id, "colour": colour, "kind": kind} | more
        html = TEMPLATE.render(
            kind=kind,
            game=game,
            data=json.dumps(data),
            name_of=name_of,
            user=request.cookies.get("user"),
            theme=request.cookies.get("theme", "dark"),
            **more,
        )
        return web.Response(text=html, content_type="text/html", headers={"Content-Security-Policy": CSP})
