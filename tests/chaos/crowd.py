"""The load: games being played, and people following them."""

import asyncio
import socket
from contextlib import suppress

import aiohttp
from yarl import URL

from games.game import Game, Player
from store.connection import CONNECTION_ERRORS
from store.live import queue
from store.persist import keep_running
from tests.worker.games import random_moves

ARENA = "chaos001"
PLY_SECONDS = 0.4


class Players:
    """A third of the games are on the stand-in. The rest go straight into the queue, with repeats and takebacks."""

    def __init__(self, standin, redis, count, chance):
        self._redis, self._chance = redis, chance
        self.moves = {f"c{number:07}": random_moves(chance, 200) for number in range(count)}
        ids = list(self.moves)
        self.on_lichess = {id: standin.add_game(f"w{id}", f"b{id}", id=id, arena=ARENA) for id in ids[: count // 3]}
        self.plies = dict.fromkeys(ids, 0)

    async def play(self):
        while True:
            for id, moves in self.moves.items():
                if id not in self.on_lichess:
                    step = self._chance.choices((1, 0, 3, -2), (20, 2, 1, 1))[0]
                    self.plies[id] = min(max(self.plies[id] + step, 0), len(moves))
                elif self.plies[id] < len(moves):
                    self.on_lichess[id].play([moves[self.plies[id]]])
                    self.plies[id] += 1
            with suppress(*CONNECTION_ERRORS):
                await self._submit(finished=False)
            await asyncio.sleep(PLY_SECONDS)

    async def finish(self):
        for game in self.on_lichess.values():
            game.finish()
        await keep_running("Finishing", lambda: self._submit(finished=True))

    def played(self, id):
        return self.moves[id][: self.plies[id]]

    async def _submit(self, finished):
        white, black = Player(name="Ann", rating=1500), Player(name="Bob", rating=2100)
        direct = (id for id in self.moves if id not in self.on_lichess)
        games = [Game(id=id, white=white, black=black, moves=self.played(id), finished=finished) for id in direct]
        await queue.submit_many(self._redis, games, "replay", behind=0)


class Follower:
    """Keeps a game's plies as a page does, through whichever API server answers."""

    def __init__(self, session, apis, game_id, chance):
        self._session, self._apis, self._chance = session, apis, chance
        self.game_id, self.plies, self.finished = game_id, [], False
        self.updated = asyncio.Condition()

    async def follow(self):
        while True:
            url = f"{self._chance.choice(list(self._apis))}/api/v1/games/{self.game_id}/ws"
            with suppress(aiohttp.ClientError):
                async with self._session.ws_connect(url) as updates:
                    async for frame in updates:
                        if frame.type == aiohttp.WSMsgType.TEXT and (view := frame.json())["type"] == "game":
                            self.plies[view["first"] :] = view["plies"]
                            self.finished = view["game"]["finished"]
                            async with self.updated:
                                self.updated.notify_all()
            await asyncio.sleep(0.2)


def stalled_client(api_url, game_id):
    """A WebSocket that never reads."""
    url = URL(api_url)
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect((url.host, url.port))
    handshake = (
        f"GET /api/v1/games/{game_id}/ws HTTP/1.1\r\nHost: {url.authority}\r\nConnection: Upgrade\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    client.sendall(handshake.encode())
    return client
