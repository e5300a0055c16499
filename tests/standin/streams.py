"""The stand-in's live streams."""

import asyncio
from collections import deque
from contextlib import contextmanager

from aiohttp import web

from tests.standin.exports import PGN, broadcast_of, game_of
from tests.standin.model import DELAY
from tests.standin.server import STANDIN

routes = web.RouteTableDef()
LOOK_EVERY = 0.02


@contextmanager
def listening(game):
    queue = asyncio.Queue()
    game.listeners.add(queue)
    try:
        yield queue
    finally:
        game.listeners.discard(queue)


@contextmanager
def changes(messages):
    """A queue of each new message in `messages()`, which maps a key to its latest message."""
    queue = asyncio.Queue()

    async def look():
        before = {}
        while True:
            now = messages()
            for key, message in now.items():
                if before.get(key) != message:
                    queue.put_nowait(message)
            before = now
            await asyncio.sleep(LOOK_EVERY)

    looking = asyncio.create_task(look())
    try:
        yield queue
    finally:
        looking.cancel()


@routes.get("/api/stream/game/{id}")
async def moves(request):
    """Replays from the start. As on Lichess, the delay counts lines, so moves that were taken back still come out."""
    standin, game = request.app[STANDIN], game_of(request)
    with standin.limited("moves"), listening(game) as queue:
        held, running = deque(game.frames), game.running
        async with standin.outlet(request) as out:
            await out.send(game.description())
            while running:
                while len(held) > (DELAY if game.clock else 0):
                    await out.send(held.popleft())
                if running := await out.next(queue):
                    held.append(running)
            for line in (*held, game.description(final=True)):
                await out.send(line)


@routes.get("/api/tv/feed")
async def tv_feed(request):
    standin = request.app[STANDIN]

    def messages():
        if not (game := standin.tv.get("best")):
            return {}
        seats = (("white", game.white), ("black", game.black))
        players = [{"color": colour, "user": it["user"], "rating": it["rating"], "seconds": 60} for colour, it in seats]
        featured = {"id": game.id, "orientation": "white", "players": players, "fen": game.frames[0]["fen"]}
        latest = {"fen": {"t": "fen", "d": game.frames[-1]}} if game.san else {}
        return {"featured": {"t": "featured", "d": featured}} | latest

    with changes(messages) as queue:
        async with standin.outlet(request) as out:
            while True:
                await out.send(await out.next(queue))


@routes.get("/api/stream/broadcast/round/{id}.pgn")
@routes.get("/api/stream/broadcast/tour/{id}.pgn")
async def broadcast(request):
    standin, (event, with_token) = request.app[STANDIN], broadcast_of(request)
    limit = "broadcasts with token" if with_token else "broadcasts"
    with standin.limited(limit), changes(lambda: {it.id: it.pgn(True, event.id) for it in event.games}) as queue:
        async with standin.outlet(request, PGN) as out:
            while True:
                await out.send(await out.next(queue))
