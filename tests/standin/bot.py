"""Lichess's Bot API on the stand-in. `BotApi(standin)` adds it, and keeps a record of what a bot got wrong."""

import asyncio
import itertools
import re
import time
from collections import Counter

from aiohttp import web

from tests.standin.bot_game import COLOURS, STANDARD, BotGame
from tests.standin.model import seat
from tests.standin.server import error

TOKEN = "lip_0nlyForTheStandIn42"
REASONS = "generic later tooFast tooSlow timeControl rated casual standard variant noBot onlyBot"
LINK = re.compile(r"https?://|\w\.(com|org|edu)\b")
_numbers = itertools.count(1)


def ok():
    return web.json_response({"ok": True})


class BotApi:
    def __init__(self, standin, name="PlyBot"):
        self.standin, self.name = standin, name
        self.account = standin.add_account(name, token=TOKEN, scopes="bot:play", title="BOT", count={"all": 0})
        self.flood_seconds = 10
        self.pending, self.declined, self.games = {}, {}, {}
        self.illegal, self.refused_chat = [], []
        self.out_of_turn = 0
        self.lose_answers = Counter()  # by action: so many are carried out, and then answered with 504
        self.on_start = lambda game: None
        self._events = None
        game = "/api/bot/game/{id}"
        standin.app.add_routes(
            [
                web.post("/api/bot/account/upgrade", self._upgrade),
                web.get("/api/stream/event", self._event_stream),
                web.post("/api/challenge/{id}/accept", self._accept),
                web.post("/api/challenge/{id}/decline", self._decline),
                web.get("/api/bot/game/stream/{id}", self._game_stream),
                web.post(game + "/move/{uci}", self._move),
                web.post(game + "/chat", self._chat),
                web.get(game + "/chat", self._chat_so_far),
                web.post(game + "/abort", self._abort),
                web.post(game + "/claim-victory", self._claim),
                web.post(game + "/{offer:draw|takeback}/{answer:yes|no}", self._answer),
            ]
        )

    # What people do

    def challenge(self, name="Ann", rating=1500, title=None, bot=1, **fields):
        """The game that it will be if accepted. `bot` is the bot's colour; with no name the challenger is anonymous."""
        other = seat(name, rating) if name else {}
        if title:
            other["user"]["title"] = title
        me = seat(self.name, 1700)
        me["user"]["title"] = "BOT"
        white, black = (other, me) if bot else (me, other)
        game = BotGame(id=f"bot{next(_numbers):05}", white=white, black=black, bot=bot, **{"rated": False} | fields)
        self.pending[game.id] = game
        self.tell(self.challenge_event(game) | {"compat": {"bot": True, "board": True}})
        return game

    def cancel(self, game):
        del self.pending[game.id]
        self.tell(self.challenge_event(game, "challengeCanceled"))

    def start(self, game):
        """As if accepted, here or on the website."""
        self.games[game.id] = self.standin.add(self.pending.pop(game.id))
        self.tell(game.event("gameStart"))
        self.on_start(game)
        return game

    def tell(self, event):
        if self._events:
            self._events.put_nowait(event)

    def challenge_event(self, game, kind="challenge"):
        clock = {"type": "clock", "limit": game.clock[0], "increment": game.clock[1]} if game.clock else None
        challenge = {"id": game.id, "url": f"https://lichess.org/game/{game.id}", "status": "created"}
        challenge |= {"challenger": game.user(1 - game.bot) or None, "destUser": game.user(game.bot)}
        challenge |= {"variant": STANDARD | {"key": game.variant}, "rated": game.rated, "speed": game.speed}
        challenge |= {"timeControl": clock or {"type": "unlimited"}, "color": COLOURS[1 - game.bot]}
        return {"type": kind, "challenge": challenge | {"perf": {"icon": "", "name": game.speed.title()}}}

    # The routes

    def _authorise(self, request):
        self.standin.account_of(request, "bot:play")

    def _found(self, request, among):
        self._authorise(request)
        if request.match_info["id"] not in among:
            raise error(web.HTTPNotFound)
        return among[request.match_info["id"]]

    def _done(self, action):
        if self.lose_answers[action] > 0:
            self.lose_answers[action] -= 1
            return web.Response(status=504, text="<html>Gateway Time-out</html>", content_type="text/html")
        return ok()

    async def _upgrade(self, request):
        self._authorise(request)
        if self.account["count"]["all"]:
            raise error(web.HTTPBadRequest, "This account has already played games")
        self.account["title"] = "BOT"
        return ok()

    async def _event_stream(self, request):
        """It repeats what is current, and closes any earlier stream. The end of a game is never announced."""
        self._authorise(request)
        self.standin.count("event stream")
        self.tell(None)
        events = self._events = asyncio.Queue()
        for game in self.games.values():
            if game.running:
                self.tell(game.event("gameStart"))
        for game in self.pending.values():
            self.tell(self.challenge_event(game))
        async with self.standin.outlet(request) as out:
            while event := await out.next(events):
                await out.send(event)

    async def _accept(self, request):
        self.start(self._found(request, self.pending))
        return self._done("accept")

    async def _decline(self, request):
        game, reason = self._found(request, self.pending), (await request.post()).get("reason", "generic")
        assert reason in REASONS.split()
        self.declined[self.pending.pop(game.id).id] = reason
        return ok()

    async def _game_stream(self, request):
        game, lines = self._found(request, self.games), asyncio.Queue()
        for earlier in game.readers:
            earlier.put_nowait(None)
        game.readers.add(lines)
        lines.put_nowait(game.full())
        if not game.running:
            lines.put_nowait(None)
        elif game.claimable_at:
            game.leave(max(round(game.claimable_at - time.monotonic()), 0))
        try:
            async with self.standin.outlet(request) as out:
                while line := await out.next(lines):
                    await out.send(line)
        finally:
            game.readers.discard(lines)

    async def _move(self, request):
        game, uci = self._found(request, self.games), request.match_info["uci"]
        if not game.bots_turn:
            self.out_of_turn += game.running
            raise error(web.HTTPBadRequest, "Not your turn, or game already over")
        if uci not in [move.uci() for move in game.board.legal_moves]:
            if [uci] != [move.uci() for move in game.board.move_stack[-2:-1]]:  # else a second try of the last one
                self.illegal.append((game.id, uci))
            raise error(web.HTTPBadRequest, f"Piece on {uci[:2]} cannot move to {uci[2:4]}")
        game.move(uci)
        return self._done("move")

    async def _chat(self, request):
        game, form = self._found(request, self.games), await request.post()
        text, room = form.get("text", ""), form.get("room")
        if room not in ("player", "spectator") or not 0 < len(text.encode("utf-16-le")) // 2 <= 140:
            self.refused_chat.append(text)
            raise error(web.HTTPBadRequest, "Invalid line")
        since = time.monotonic() - self.flood_seconds
        if LINK.search(text) or sum(line.user == self.name and line.time > since for line in game.chat) >= 5:
            self.refused_chat.append(text)  # silently
        else:
            game.say(text, self.name, room)
        return self._done("chat")

    async def _chat_so_far(self, request):
        chat = self._found(request, self.games).chat
        return web.json_response([{"text": line.text, "user": line.user} for line in chat if line.room == "player"])

    async def _abort(self, request):
        game = self._found(request, self.games)
        if len(game.written) >= 2 or not game.running:
            raise error(web.HTTPBadRequest, "This game can no longer be aborted")
        game.finish("aborted", None)
        return ok()

    async def _claim(self, request):
        game = self._found(request, self.games)
        if game.bots_turn or time.monotonic() < (game.claimable_at or float("inf")):
            raise error(web.HTTPBadRequest, "You cannot claim the win on this game")
        game.finish("timeout", COLOURS[game.bot])
        return ok()

    async def _answer(self, request):
        game, offer, answer = self._found(request, self.games), *map(request.match_info.get, ("offer", "answer"))
        game.answers.append(f"{offer}/{answer}")
        if game.offers.pop(f"{COLOURS[1 - game.bot][0]}{offer}", None) and game.running:
            if answer == "no":
                game.send(game.state())
            elif offer == "draw":
                game.finish("draw", None)
            else:
                game.undo(1 if game.bots_turn else 2)
        return ok()
