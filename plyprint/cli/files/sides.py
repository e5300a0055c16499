"""Collects one player's games, from files or from accounts."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

from rich.progress import Progress

from games.accounts import PlayerAccount, latest_games, parse_account
from games.errors import UserError
from games.formats.reader import RawGame, Skipped, read_raw
from games.game import Game
from games.selection import ReadGames, Selection, select_from_all
from plyprint.cli import terminal

ACCOUNT_GAMES = 100


def collect(sources: Sequence[str], names: Sequence[str], max_games: int | None, progress: Progress) -> Selection:
    """Return one player's games. Each source is a file or, if there is none, the account of that name."""
    accounts = [None if Path(source).exists() else parse_account(source) for source in sources]
    with ExitStack() as stack:
        files: list[tuple[str, ReadGames]] = []
        for source, account in zip(sources, accounts, strict=True):
            if account:
                with terminal.step(progress, f"Fetching {account.name}'s games from {account.site_name}"):
                    files.append((source, asyncio.run(_fetch(account, max_games or ACCOUNT_GAMES)).__iter__))
            else:
                file = stack.enter_context(terminal.open_seekable(Path(source)))
                files.append((source, partial(_read, file, progress)))
        if not names and all(accounts):
            names = [account.name for account in accounts if account]
        return select_from_all(files, names, max_games)


def _read(file: BinaryIO, progress: Progress) -> Iterator[RawGame | Skipped]:
    with terminal.reading(progress, file, "Reading the games") as stream:
        yield from read_raw(stream)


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
