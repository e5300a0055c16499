import asyncio

import chess
import chess.pgn

from games.classics import classic_games
from games.game import Game, Player
from store import sessions
from store.live import overlays, queue
from tests.waiting import until

PUBLIC = {"host": "0.0.0.0"}
CLASSICS = classic_games()
ANN, BOB, AI, NOBODY = Player(name="Ann", rating=1500), Player(name="Bob", rating=1600), Player(ai_level=3), Player()


def blitz(plies=27, classic=4, **fields):
    """A running game of Ann's against Bob."""
    defaults = {"id": "AnnVsBob", "white": ANN, "black": BOB, "base": 180, "speed": "blitz", "site": "lichess"}
    return Game(**{**defaults, "moves": CLASSICS[classic].moves[:plies], "finished": False, **fields})


def ended(game):
    return game.model_copy(update={"finished": True, "result": "1-0"})


async def put(redis, game, source="lichess", behind=3):
    """Send a game through the queue, and wait until the worker has stored it."""
    await queue.submit(redis, game, source, behind=behind)
    expected = queue.held_back(game, source, behind=behind).game

    async def stored():
        found = await overlays.read(redis, game.id)
        return found and found.update.game == expected

    await until(stored)
    return game


def add_history(lichess, name, classics=(0, 1, 2), colour=0):
    """Finished games on the stand-in."""
    for index in classics:
        players = (name, "Rival") if colour == 0 else ("Rival", name)
        lichess.add_game(*players).play(list(CLASSICS[index].moves)).finish()


async def signed_in(redis, name):
    return {"Authorization": f"Bearer {await sessions.begin(redis, name)}"}


async def get(client, path, status=200, **options):
    response = await client.get(f"/api/v1/{path}", **options)
    assert response.status == status, await response.text()
    return await response.json()


async def checked_card(client, card_id, **options):
    """The card, once Stockfish has checked its games."""

    async def done():
        card = await get(client, f"profiles/{card_id}", **options)
        return card if card["progress"] is None else None

    return await until(done)


async def message(socket, condition=lambda _: True, kind="game"):
    async with asyncio.timeout(120):
        while True:
            received = await socket.receive_json()
            if received["type"] == kind and condition(received):
                return received


def pgn(*games, result="1-0", site="?"):
    texts = []
    for game in games:
        tags = {"White": game.white.name, "Black": game.black.name, "Result": result, "Site": site}
        written = chess.pgn.Game(tags)
        written.add_line(map(chess.Move.from_uci, game.moves))
        texts.append(str(written))
    return "\n\n".join(texts).encode()
