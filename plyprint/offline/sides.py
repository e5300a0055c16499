"""One player's games, from a file or from Lichess."""

import asyncio
import re
from pathlib import Path
from typing import NamedTuple

from rich.progress import Progress

from games.game import Side
from games.players import colour_of, pick_player, sides_of
from games.reader import RawGame, Skipped, check_moves, read_raw
from plyprint.offline import terminal

LICHESS_GAMES = 100
_LICHESS_NAME = re.compile(r"[A-Za-z0-9][\w-]{1,29}", re.ASCII)


class Collected(NamedTuple):
    player: str
    sides: list[Side]
    skipped: list[Skipped]


def collect(source: str, name: str | None, most: int | None, progress: Progress) -> Collected:
    if Path(source).exists() or not _LICHESS_NAME.fullmatch(source):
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
            player = pick_player((raw.game for raw in read_raw(stream) if isinstance(raw, RawGame)), name)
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


async def _from_lichess(account: str, name: str | None, most: int) -> Collected:
    from games.lichess import Lichess, LichessSettings, LocalLimiter

    async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
        games = await lichess.user_games(account, most)
    player = pick_player(games, name or account)
    return Collected(player, sides_of(games, player), [])
