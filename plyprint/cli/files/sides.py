"""One player's games, from a file or from Lichess."""

import asyncio
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rich.progress import Progress

from games.formats.reader import RawGame, Skipped, check_moves, read_raw
from games.game import Game, Side
from games.lichess.targets import USER_NAME
from games.players import colour_of, pick_player, sides_of
from plyprint.cli import terminal

LICHESS_GAMES = 100


class Collected(NamedTuple):
    player: str
    sides: list[Side]
    skipped: list[Skipped]


def collect(source: str, name: str | None, most: int | None, progress: Progress) -> Collected:
    if Path(source).exists() or not USER_NAME.fullmatch(source):
        found = _from_file(Path(source), name, progress)
    else:
        with terminal.step(progress, f"Fetching {source}'s games from Lichess"):
            found = asyncio.run(_from_lichess(source, name, most or LICHESS_GAMES))
    if most:
        return found._replace(sides=sorted(found.sides, key=lambda side: side.game.date, reverse=True)[:most])
    return found


def _from_file(path: Path, name: str | None, progress: Progress) -> Collected:
    """Two passes, so that only this player's games are tried on a board and kept in memory."""
    sides: list[Side] = []
    skipped: list[Skipped] = []
    with terminal.open_seekable(path) as file:
        with terminal.reading(progress, file, "Finding the player") as stream:
            player = pick_player(_headers(read_raw(stream)), name)
        with terminal.reading(progress, file, f"Reading {terminal.printable(player)}'s games") as stream:
            for raw in read_raw(stream):
                if isinstance(raw, Skipped) or colour_of(raw.game, player) is not None:
                    game = check_moves(raw)
                    if isinstance(game, Skipped):
                        skipped.append(game)
                    elif own := sides_of([game], player):
                        sides += own
                    else:
                        skipped.append(Skipped(raw.number, f"{player} made no move"))
    return Collected(player, sides, skipped)


def _headers(items: Iterable[RawGame | Skipped]) -> Iterator[Game]:
    usable, skipped = False, None
    for item in items:
        if isinstance(item, Skipped):
            skipped = skipped or item
        else:
            usable = True
            yield item.game
    if not usable:
        raise ValueError(f"no game in the file could be used ({skipped})")


async def _from_lichess(account: str, name: str | None, most: int) -> Collected:
    from games.lichess.client import Lichess, LichessError, LichessSettings, LocalLimiter

    try:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            fetched = await lichess.user_games(account, most)
    except LichessError as error:
        raise LichessError(f"no file is named {account}, so it was taken for a Lichess name. {error}") from None
    games = [game for game in fetched if isinstance(game, Game)]
    if not games:
        raise ValueError(f"{account} has no finished games of standard chess on Lichess")
    player = pick_player(games, name or account)
    return Collected(player, sides_of(games, player), [game for game in fetched if isinstance(game, Skipped)])
