"""`python -m tests.standin`: the stand-in as a server, with the classics being played on TV and in events."""

import asyncio
import itertools
from contextlib import suppress

import typer

from games.classics import classic_games
from tests.standin import chesscom
from tests.standin.server import StandIn

CHANNELS = ("best", "bullet", "blitz", "rapid", "classical")


def surnames(classic):
    return [player.name.split()[-1] for player in classic.players]


def winner(classic):
    return "white" if classic.result == "1-0" else "black"


async def play_on(standin, channel, games, move_seconds):
    for classic in games:
        game = standin.tv[channel] = standin.add_game(
            *surnames(classic), clock=(600, 0), speed="rapid", arena="Classics"
        )
        if channel == "classical":
            for event in (standin.add_event("round", "Round001"), standin.add_event("broadcast", "Classic1")):
                event.games[:] = [*event.games[-5:], game]
        for move in classic.moves:
            await asyncio.sleep(move_seconds)
            game.play(move)
        game.finish("resign", winner(classic))


async def serve(port, move_seconds):
    async with StandIn(port) as standin:
        standin.keep_alive, standin.games_per_second = 50, 30
        print(f"PLYPRINT_LICHESS_URL={standin.url}\nPLYPRINT_CHESSCOM_URL={standin.url}", flush=True)
        for classic in classic_games():  # so that each player has a finished game
            standin.add_game(*surnames(classic), swiss="Swiss001").play(list(classic.moves)).finish(
                "resign", winner(classic)
            )
            chesscom.add_game(standin, *surnames(classic), classic.moves, result=classic.result)
        standin.events["Swiss001"].finished = True
        games = itertools.cycle(classic_games())
        await asyncio.gather(*(play_on(standin, channel, games, move_seconds) for channel in CHANNELS))


def main(port: int = 0, move_seconds: float = 1):
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(port, move_seconds))


if __name__ == "__main__":
    typer.run(main)
