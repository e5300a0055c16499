"""Lichess's pages for a stand-in's games: its addresses, redirects, grids, classes and kind of CSP, with chessground.

The cookies `user`, `theme` and `zoom` say who is looking, and how. A browser gets here as https://lichess.org by
mapping that name to `Pages.port`.
"""

import asyncio
import io
import json
import ssl
import subprocess
from pathlib import Path

import chess
import chess.pgn
from aiohttp import web
from jinja2 import Environment, FileSystemLoader

ASSETS = Path(__file__).with_name("pages_assets")
CHESSGROUND = Path(__file__).parents[2] / "web/node_modules/@lichess-org/chessground"
CSP = (
    "default-src 'self'; connect-src 'self' wss://lichess.org; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; font-src 'self'; img-src data: blob: *; base-uri 'none'"
)
SECRETS = {"white": "w_9Z", "black": "b-7Q"}  # what follows the id in each player's own address
TEMPLATE = Environment(loader=FileSystemLoader(ASSETS), autoescape=True).get_template("page.html")
PROMOTIONS = [chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT]


def name_of(player):
    return player.get("user", {}).get("name")


def node_after(board, move, king_takes_rook=True):
    """A node of an analysis tree. Its id is the move's two characters in a path."""
    uci = board.uci(move, chess960=king_takes_rook)
    to = chess.parse_square(uci[2:4])
    second = 99 + 8 * PROMOTIONS.index(move.promotion) + to % 8 if move.promotion else 35 + to
    after = board.copy(stack=False)
    san = after.san_and_push(move)
    return {"id": chr(35 + move.from_square) + chr(second), "uci": uci, "san": san, "fen": after.fen(), "children": []}


def tree_of(game, king_takes_rook=True):
    """The analysis tree of a python-chess game, with its variations."""

    def children(node, board):
        found = [(node_after(board, it.move, king_takes_rook), it) for it in node.variations]
        return [child | {"children": children(it, chess.Board(child["fen"]))} for child, it in found]

    return {"id": "", "fen": game.board().fen(), "children": children(game, game.board())}


def state_of(game):
    tree = tree_of(chess.pgn.Game.from_board(game.board), game.king_takes_rook)
    return {"tree": tree, "running": game.running, "winner": game.winner}


class Pages:
    """Set `standin` to the StandIn whose games it shows. `studies` maps an id to its chapters' PGN, by their ids."""

    def __init__(self, folder):
        self.standin = None
        self.studies, self.challenges = {}, set()
        self._pem = folder / "lichess.pem"
        self.app = web.Application()
        eight = "[A-Za-z0-9]{8}"
        game, secret, colour = f"/{{id:{eight}}}", "{secret:(?:[A-Za-z0-9_-]{4})?}", "/{colour:white|black}"
        chapter = f"{{chapter:(?:/{eight})?}}"
        self.app.add_routes(
            [
                web.static("/assets/chessground", CHESSGROUND),
                web.static("/assets", ASSETS),
                web.get("/socket/{id}", self._socket),
                web.get("/node", self._node),
                web.get("/analysis", self._free_board),
                web.get("/analysis/{variant}{fen:(?:/.+)?}", self._free_board),
                web.get("/{kind:training|streamer}", self._no_game),
                web.get("/tv", self._tv),
                web.get("/tv/{channel}", self._tv),
                web.get("/@/{name}/tv", self._tv),
                web.get("/@/{name}", self._profile),
                web.get(f"/study{game}{chapter}", self._study),
                web.get(f"/broadcast/{{tour}}/{{round}}{game}{chapter}", self._broadcast),
                web.get(f"/game{game}{secret}", self._game),
                web.get(f"/game{game}{colour}", self._game),
                web.get(f"/game{game}{colour}/analysis", self._analysis),
                web.get(game + secret + "{rest:(?:/.*)?}", self._old_address),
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

    async def _old_address(self, request):
        raise web.HTTPMovedPermanently(f"/game{request.path.removesuffix('/analysis')}")

    async def _game(self, request):
        if request.match_info["id"] in self.challenges:
            return self._render(request, "challenge", {"tree": tree_of(chess.pgn.Game())})
        game = self._find(request)
        seat = self._seat(request, game)
        by_name = "black" if (name_of(game.black) or "").lower() == request.query.get("pov", "?").lower() else "white"
        colour = seat or request.match_info.get("colour", by_name)
        playing = game.running and seat is not None
        return self._render_game(request, "round" if game.running else "analyse", game, colour, playing=playing)

    async def _analysis(self, request):
        game = self._find(request)
        back = f"/game/{game.id}{SECRETS.get(self._seat(request, game), '')}" if game.running else None
        return self._render_game(request, "analyse", game, request.match_info["colour"], back=back)

    async def _tv(self, request):
        """Even a player is a spectator here."""
        if name := request.match_info.get("name"):
            game = self.standin.games_of(name)[0]
        else:
            game = self.standin.tv[request.match_info.get("channel", "best")]
        return self._render_game(request, "round", game, "white", tv=True)

    async def _profile(self, request):
        return self._render(request, "profile", None, name=request.match_info["name"])

    async def _no_game(self, request):
        if request.match_info["kind"] == "streamer":
            return self._render(request, "other", None)
        return self._render(request, "puzzle", {"tree": tree_of(chess.pgn.Game())}, playing=True)

    async def _free_board(self, request):
        fen = request.match_info.get("fen", "")[1:].replace("_", " ") or chess.STARTING_FEN
        tree = tree_of(chess.pgn.Game.from_board(chess.Board(fen)))
        return self._render(request, "free", {"tree": tree}, variant=request.match_info.get("variant", "standard"))

    async def _study(self, request):
        texts = self.studies[request.match_info["id"]]
        games = {name: chess.pgn.read_game(io.StringIO(text)) for name, text in texts.items()}
        chapters = {name: {"tree": tree_of(game, king_takes_rook=False)} for name, game in games.items()}
        return self._render_chapters(request, "study", chapters, next(iter(chapters)))

    async def _broadcast(self, request):
        games = self.standin.events[request.match_info["id"]].games
        chapters = {it.id: state_of(it) | {"players": [it.white, it.black]} for it in games}
        return self._render_chapters(request, "relay", chapters, None)

    async def _node(self, request):
        board = chess.Board(request.query["fen"])
        return web.json_response(node_after(board, board.parse_uci(request.query["uci"])))

    async def _socket(self, request):
        """Unlike the API's streams, a page has no delay."""
        game, changes, socket = self._find(request), asyncio.Queue(), web.WebSocketResponse()
        await socket.prepare(request)
        game.listeners.add(changes)
        try:
            while not socket.closed:
                await socket.send_json(state_of(game))
                await changes.get()
                while not changes.empty():
                    changes.get_nowait()
        except ConnectionError:
            pass
        finally:
            game.listeners.discard(changes)
        return socket

    def _find(self, request):
        broadcast = {game.id: game for event in self.standin.events.values() for game in event.games}
        if game := (broadcast | self.standin.games).get(request.match_info["id"]):
            return game
        raise web.HTTPNotFound

    def _seat(self, request, game):
        user = request.cookies.get("user")
        for colour, secret in SECRETS.items():
            name = name_of(getattr(game, colour)) or ""
            if request.match_info.get("secret") == secret or name.lower() == user:
                return colour
        return None

    def _render_game(self, request, kind, game, colour, **more):
        data = state_of(game) | {"id": game.id, "colour": colour, "playing": more.get("playing")}
        return self._render(request, kind, data, game=game, variant=game.variant, **more)

    def _render_chapters(self, request, kind, chapters, first):
        chapter = request.match_info["chapter"]
        data = {"chapters": chapters, "chapter": chapter[1:] or first, "base": request.path.removesuffix(chapter)}
        return self._render(request, kind, data, chapters=chapters)

    def _render(self, request, kind, data, variant="standard", **more):
        html = TEMPLATE.render(
            kind=kind,
            data=data and json.dumps(data | {"kind": kind}).replace("<", "\\u003c"),
            variant=variant,
            name_of=name_of,
            user=request.cookies.get("user"),
            theme=request.cookies.get("theme", "dark"),
            zoom=int(request.cookies.get("zoom", 80)),
            **more,
        )
        return web.Response(text=html, content_type="text/html", headers={"Content-Security-Policy": CSP})
