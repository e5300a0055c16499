from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

TARGETS_HELP = "Game ids or URLs, user names, or the URL of an arena, a Swiss or a broadcast round."


def watch(
    targets: Annotated[list[str] | None, typer.Argument(help=TARGETS_HELP, show_default=False)] = None,
    also: Annotated[list[str] | None, typer.Option("--watch", hidden=True, help="As in `up`.")] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Play the PGN or NDJSON file given, or some classics, and then stop.")
    ] = False,
    speed: Annotated[float, typer.Option(help="How many times faster to replay.")] = 1,
) -> None:
    """Feed games to the workers: Lichess TV or the targets given, and whichever games people look at."""
    from plyprint.cli import service
    from plyprint.settings import Settings

    words = [*(targets or ()), *(also or ())]
    if not 0 < speed < float("inf"):
        raise typer.BadParameter("it must be above 0", param_hint="--speed")
    if replay and (also or len(words) > 1):
        raise typer.BadParameter("it takes one file, and nothing to watch", param_hint="--replay")
    service.run(_feed(Settings().find_redis(), words, replay, speed))


async def _feed(redis_url: str, words: Sequence[str], replay: bool, speed: float) -> None:
    from plyprint.up.watching import run_replay, run_watcher
    from store.connection import connect

    async with connect(redis_url) as redis:
        if replay:
            await run_replay(redis, Path(words[0]) if words else None, speed)
        else:
            await run_watcher(redis, words)
