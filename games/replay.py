"""Plays finished games as if they were live."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator

from games.errors import UserError
from games.formats.reader import Skipped
from games.game import Game

MAX_BOARDS = 8
DEFAULT_THINK, MIN_THINK, MAX_THINK = 1.5, 0.3, 5.0  # seconds

log = logging.getLogger(__name__)


async def replay(
    games: Iterable[Game | Skipped],
    send: Callable[[Game], Awaitable[None]],
    speed: float = 1,
    at_once: int = MAX_BOARDS,
) -> int:
    """Send every state of every game, several games at a time, and return how many were played."""
    playable, boards, played = _playable(games), asyncio.Semaphore(at_once), 0
    fault: Exception | None = None

    async def play(game: Game) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time()
        for ply in range(len(game.moves)):
            await send(game.cut(ply))
            due = max(due + think_time(game, ply) / speed, loop.time())
            await asyncio.sleep(due - loop.time())
        await send(game)
        boards.release()

    async with asyncio.TaskGroup() as playing:
        try:
            while await boards.acquire() and (game := await asyncio.to_thread(next, playable, None)):
                playing.create_task(play(game))
                played += 1
        except (UserError, OSError) as error:  # the file is damaged from here on: finish the games in play
            fault = error
    if fault:
        raise fault
    return played


def think_time(game: Game, ply: int) -> float:
    """Return the seconds to wait before a ply: the time that it took, within limits that suit a viewer."""
    seconds = game.think_time(ply) if ply >= 2 else None  # Lichess starts the clocks once both have moved
    return DEFAULT_THINK if seconds is None else min(max(seconds, MIN_THINK), MAX_THINK)


def _playable(games: Iterable[Game | Skipped]) -> Iterator[Game]:
    taken: set[str] = set()
    for number, game in enumerate(games, 1):
        if isinstance(game, Game) and not game.finished:
            # Everyone sees everything of a replay, which must not become help in a real game.
            game = Skipped(number, "it may still be running; use --watch for it")
        if isinstance(game, Skipped):
            log.warning("Left out %s", game)
            continue
        game_id = game.id or "pgn-" + hashlib.sha256(game.model_dump_json().encode()).hexdigest()[:10]
        if game_id in taken:
            game_id = f"{game_id}-copy{number}"
        taken.add(game_id)
        yield game.model_copy(update={"id": game_id})
