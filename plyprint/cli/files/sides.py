"""Collects one player's games, from a file or from Lichess."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from rich.progress import Progress

from games.errors import UserError
from games.formats.reader import RawGame, Skipped, read_raw
from games.game import Game
from games.lichess.addresses import USER_NAME
from games.selection import Selection, select
from plyprint.cli import terminal

LICHESS_GAMES = 100


def collect(source: str, name: str | None, max_games: int | None, progress: Progress) -> Selection:
    """Return the player's games from the file `source` or, if there is none, from the Lichess account of that name."""
    if not Path(source).exists() and USER_NAME.fullmatch(source):
        with terminal.step(progress, f"Fetching {source}'s games from Lichess"):
            fetched = asyncio.run(_fetch(source, max_games or LICHESS_GAMES))
        return select(lambda: fetched, name or source, max_games)
    with terminal.open_seekable(Path(source)) as file:

        def read() -> Iterator[RawGame | Skipped]:
            with terminal.reading(progress, file, "Reading the games") as stream:
                yield from read_raw(stream)

        return select(read, name, max_games)


async def _fetch(account: str, max_games: int) -> list[RawGame | Skipped]:
    from games.lichess.client import Lichess, LichessError, LichessSettings, LocalLimiter

    try:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            fetched = await lichess.user_games(account, max_games)
    except LichessError as error:
        raise LichessError(f"no file is named {account}, so it was taken for a Lichess name. {error}") from None
    if not any(isinstance(game, Game) for game in fetched):
        raise UserError(f"{account} has no finished games of standard chess on Lichess")
    numbered = enumerate(fetched, 1)
    return [game if isinstance(game, Skipped) else RawGame(number, game, list(game.moves)) for number, game in numbered]
