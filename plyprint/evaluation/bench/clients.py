"""What the clients of the fair-shares benchmark send: a bystander's small requests, and the heaviest loads."""

import asyncio
import gzip
import io
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any, NamedTuple, Self

import aiohttp
import chess
from redis.asyncio import Redis

from games.classics import classic_games
from games.game import MAX_PLIES, Game
from store import api_keys, sessions
from store.live import queue

LONG_GAMES = 6
SHORT_PLIES = 60
_numbers = count(1)


class GameLine(NamedTuple):
    uci: list[str]
    san: list[str]

    def pgn(self, plies: int, white: str = "Ann") -> bytes:
        # A new rating each time, so that no answer is in a cache.
        tags = {"White": white, "Black": f"Rival{next(_numbers)}", "WhiteElo": _rating(), "Result": "1-0"}
        return "".join(
            [*(f'[{k} "{v}"]\n' for k, v in tags.items()), "\n", " ".join(self.san[:plies]), " 1-0\n\n"]
        ).encode()


@cache
def long_line(number: int, plies: int = MAX_PLIES) -> GameLine:
    """Return a random game, which keeps its pieces for as long as it can."""
    board, rng, san = chess.Board(), random.Random(number), list[str]()
    while len(san) < plies:
        if moves := list(board.legal_moves):
            fitting = [move for move in moves if board.is_zeroing(move) == (board.halfmove_clock > 60)]
            san.append(board.san_and_push(rng.choice(fitting or moves)))
        else:
            del san[-2:]
            board.pop()
            board.pop()
    return GameLine([move.uci() for move in board.move_stack], san)


@cache
def classic(number: int) -> GameLine:
    board, moves = chess.Board(), classic_games()[number].moves
    return GameLine(list(moves), [board.san_and_push(chess.Move.from_uci(move)) for move in moves])


def any_long_line() -> GameLine:
    return long_line(next(_numbers) % LONG_GAMES)


def lichess_games(name: str) -> list[dict[str, Any]]:
    """Return a player's export of 60 long games."""
    lines = [any_long_line().san[: 200 - n] for n in range(60)]
    players = {"white": {"user": {"name": name}, "rating": _rating()}, "black": {"user": {"name": "Rival"}}}
    same = {"players": players, "status": "resign", "winner": "white", "speed": "blitz"}
    return [{"id": f"g{next(_numbers):07}", "moves": " ".join(san), **same} for san in lines]


def _rating() -> int:
    return 1000 + next(_numbers) % 1500


class Refusal(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text}")
        self.status = status


@dataclass
class Client:
    """A signed-in user with an address and an API key of their own."""

    redis: Redis
    session: aiohttp.ClientSession
    url: str
    address: str
    token: str
    key: str
    long_game: str = ""
    long_card: str = ""
    watched: Game = field(default_factory=Game)
    socket: aiohttp.ClientWebSocketResponse | None = None
    reviews: list[str] = field(default_factory=list)

    @classmethod
    async def sign_in(cls, redis: Redis, session: aiohttp.ClientSession, url: str, number: int) -> Self:
        token, key = await sessions.begin(redis, f"user{number}"), await api_keys.create(redis, f"club{number}")
        return cls(redis, session, f"{url}/api/v1", f"192.0.2.{number}", token, key)

    async def ask(self, method: str, path: str, *, parse: bool = False, **options: Any) -> Any:
        headers = self._headers(self.key if path.startswith("reviews") else self.token)
        async with self.session.request(method, f"{self.url}/{path}", headers=headers, **options) as response:
            if not response.ok:
                raise Refusal(response.status, await response.text())
            return await (response.json() if parse else response.read())

    async def prepare(self) -> None:
        """Make the long games before anything is timed, and upload one of them, and a card."""
        lines = [long_line(number) for number in range(LONG_GAMES)]
        self.long_game = await self.upload(lines[0], MAX_PLIES)
        self.long_card = (await self.ask("POST", "profiles?keep=true", data=_event(40, 300, 1), parse=True))["id"]

    async def leave(self) -> None:
        for review in self.reviews:
            await self.ask("DELETE", f"reviews/{review}")

    async def upload(self, line: GameLine, plies: int) -> str:
        """Upload a game, and return its id once its first view has come."""
        game_id: str = (await self.ask("POST", "games", data=line.pgn(plies), parse=True))["id"]
        async with await self._watch(game_id) as socket:
            await _next_view(socket)
        return game_id

    async def overlay(self) -> None:
        """Play or take back a move of a game that this client watches, and wait for its overlay."""
        self.socket = self.socket or await self._watch("watched")
        moves = classic(3).uci[: len(self.watched.moves) % 60 + 1]
        self.watched = Game(id="watched", moves=tuple(moves), finished=False)
        await queue.submit(self.redis, self.watched, "replay", behind=0)
        await _next_view(self.socket)

    async def review(self, **files: bytes) -> None:
        form = aiohttp.FormData({name: io.BytesIO(data) for name, data in files.items()})
        self.reviews.append((await self.ask("POST", "reviews", data=form, parse=True))["id"])

    async def small_review(self) -> None:
        """Have three games reviewed that the engine has not seen, and wait for the end."""
        await self.review(games=b"".join(long_line(next(_numbers), SHORT_PLIES).pgn(SHORT_PLIES) for _ in range(3)))
        while (job := await self.ask("GET", f"reviews/{self.reviews[-1]}", parse=True))["state"] != "done":
            if job["state"] == "failed":
                raise Refusal(500, str(job))
            await asyncio.sleep(0.05)
        await self.ask("DELETE", f"reviews/{self.reviews.pop()}")

    def _headers(self, token: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {token}", "X-Forwarded-For": self.address}

    async def _watch(self, game_id: str) -> aiohttp.ClientWebSocketResponse:
        address = f"{self.url}/games/{game_id}/ws"
        return await self.session.ws_connect(address, headers=self._headers(self.token), max_msg_size=0)


async def _next_view(socket: aiohttp.ClientWebSocketResponse) -> None:
    while not (await socket.receive_str()).startswith('{"type":"game"'):
        pass


@cache
def _variations(noise_bytes: int) -> bytes:
    """Return 40 games of empty variations. With enough noise, the file passes the limit on compression."""
    noise = random.Random(0).randbytes(noise_bytes).hex()
    return gzip.compress((f"% {noise}\n" + f'[White "Ann"]\n\n1. e4 {"()" * 245_000} 1-0\n\n' * 40).encode())


@cache
def _ratings() -> bytes:
    return gzip.compress(b"a\n" * 10_000_000)


@cache
def _event(games: int, plies: int, players: int = 50) -> bytes:
    return gzip.compress(b"".join(any_long_line().pgn(plies - n % 100, f"Ann{n % players}") for n in range(games)))


def _played(plies: int) -> dict[str, Any]:
    return {"moves": any_long_line().uci[:plies], "rating": _rating()}


def _line(line: GameLine, plies: int) -> dict[str, Any]:
    return {"moves": line.uci[:plies], "white_rating": _rating(), "black_rating": _rating()}


Request = Callable[[Client], Awaitable[object]]

PROBES: dict[str, Request] = {
    "overlay": Client.overlay,
    "play": lambda it: it.ask("POST", "play/move", json={"moves": classic(3).uci[:21]}),
    "upload": lambda it: it.upload(classic(0), 40),
    "labels": lambda it: it.ask("POST", "lines/review", json={**_line(classic(3), 24), "first": 23, "at": 24}),
    "card": lambda it: it.ask("POST", "profiles", data=b"".join(classic(n).pgn(100) for n in range(4))),
}

# Reviews take seconds and have a process of their own, so one is timed only under these loads.
REVIEW_LOADS = "review", "ratings"
ALL_PROBES: dict[str, Request] = {**PROBES, "review": Client.small_review}

# How many requests are kept open, and the request.
LOADS: dict[str, tuple[int, Request]] = {
    "play-moves": (300, lambda it: it.ask("POST", "play/move", json=_played(599))),
    "comments": (
        12,
        lambda it: it.ask("POST", "play/comments", json={**_played(599), "over": True, "earlier": [_played(599)] * 20}),
    ),
    "masters": (400, lambda it: it.ask("GET", f"games/{it.long_game}/masters/tal?ply={MAX_PLIES}")),
    "tiny-file": (12, lambda it: it.ask("POST", "profiles", data=_variations(0))),
    "slow-file": (12, lambda it: it.ask("POST", "profiles", data=_variations(120_000))),
    "uploads": (5, lambda it: it.upload(any_long_line(), MAX_PLIES)),
    "cards": (12, lambda it: it.ask("GET", f"players/heavy{next(_numbers)}")),
    "kept-card": (100, lambda it: it.ask("GET", f"profiles/{it.long_card}")),
    "pictures": (30, lambda it: it.ask("GET", f"profiles/{it.long_card}/image.png")),
    "preparation": (12, lambda it: it.ask("GET", f"profiles/{it.long_card}/preparation?against={it.long_card}")),
    "mirror": (100, lambda it: it.ask("POST", "play/move", json={**_played(599), "mirror": it.long_card})),
    "file-lists": (12, lambda it: it.ask("POST", "files/games", data=_event(2000, 200))),
    "lines": (100, lambda it: it.ask("POST", "lines", json=_line(any_long_line(), 600))),
    "labels": (100, lambda it: it.ask("POST", "lines/review", json=_line(any_long_line(), 600))),
    "review": (1, lambda it: it.review(games=_event(2000, 200))),
    "ratings": (6, lambda it: it.review(games=_event(2, 150), ratings=_ratings())),
}
