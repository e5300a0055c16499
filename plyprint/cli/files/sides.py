"""Collects one player's games, from a file or from an account."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from rich.progress import Progress

from games.accounts import PlayerAccount, latest_games, parse_account
from games.errors import UserError
from games.formats.reader import RawGame, Skipped, read_raw
from games.game import Game
from games.selection import Selection, select
from plyprint.cli import terminal

ACCOUNT_GAMES = 100


def collect(source: str, name: str | None, max_games: int | None, progress: Progress) -> Selection:
    """Return the player's games from the file `source` or, if there is none, from the account of that name."""
    if not Path(source).exists() and (account := parse_account(source)):
        with terminal.step(progress, f"Fetching {account.name}'s games from {account.site_name}"):
            fetched = asyncio.run(_fetch(account, max_games or ACCOUNT_GAMES))
        return select(lambda: fetched, name or account.name, max_games)
    with terminal.open_seekable(Path(source)) as file:

        def read() -> Iterator[RawGame | Skipped]:
            with terminal.reading(progress, file, "Reading the games") as stream:
                yield from read_raw(stream)

        return select(read, name, max_games)


async def _fetch(account: PlayerAccount, max_games: int) -> list[RawGame | Skipped]:
    from games.lichess.client import Lichess, LichessError, LichessSettings, LocalLimiter

    try:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            fetched = await latest_games(lichess, account, max_games)
    except LichessError as error:
        raise LichessError(
            f"no file is named {account.id}, so it was taken for a {account.site_name} name. {error}"
        ) from None
    if not any(isinstance(game, Game) for game in fetched):
        raise UserError(f"{account.name} has no finished games of standard chess on {account.site_name}")
    numbered = enumerate(fetched, 1)
    return [game if isinstance(game, Skipped) else RawGame(number, game, list(game.moves)) for number, game in numbered]
