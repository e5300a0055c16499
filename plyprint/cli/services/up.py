from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

WATCH_HELP = "A game id or URL, a user name, or the URL of an arena, a Swiss or a broadcast round. Takes several."


def up(
    more: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | TARGET...]", help="The file to replay, or more to watch.", show_default=False),
    ] = None,
    watch: Annotated[list[str] | None, typer.Option(metavar="TARGET", help=WATCH_HELP, show_default=False)] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Play a PGN or NDJSON FILE as if live; without one, some classics.")
    ] = False,
    speed: Annotated[float, typer.Option(help="How many times faster to replay.")] = 1,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes a free one.", show_default="8765")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    me: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your Lichess name: your own games show no odds while they run.")
    ] = None,
) -> None:
    """Start everything: Redis, a worker, the watcher and the pages. With no options it follows Lichess TV."""
    from extension_api.settings import ApiSettings
    from games.formats.reader import read_raw
    from games.lichess.targets import parse_target
    from plyprint.cli import service
    from plyprint.settings import Settings
    from plyprint.up.private_redis import PrivateRedis
    from plyprint.up.supervisor import UpOptions, run_all

    if not 0 < speed < float("inf"):
        raise typer.BadParameter("it must be above 0", param_hint="--speed")
    rest = list(more or ())
    replay_file = Path(rest.pop(0)) if replay and rest else None
    if rest and not watch:
        raise typer.BadParameter(f"put --watch or --replay before {rest[0]!r}")
    targets = [*(watch or ()), *rest]

    # A slip should end the command at once, not after everything has started.
    for target in targets:
        parse_target(target)
    if replay_file and not replay_file.is_fifo():
        next(read_raw(replay_file), None)
    given = {"port": port, "host": host, "me": me}
    api = ApiSettings(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]

    settings = Settings()
    with nullcontext() if settings.redis_url else PrivateRedis(settings.redis_dir) as private:
        options = UpOptions(api, targets, replay, replay_file, speed)
        service.run(run_all(options, settings.find_redis(), private), own_metrics=True)
