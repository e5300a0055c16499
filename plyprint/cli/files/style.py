from typing import Annotated

import typer


def style(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A file of games: PGN or JSON, plain, compressed or zipped; or a Lichess name."
        ),
    ],
    player: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A name in any usual spelling, or a FIDE id.", show_default="whoever is in most games"
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, help="Use only this many of the latest games.", show_default="a file's all, Lichess's 100"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Which masters a player resembles, and their habits in plain words."""
    from plyprint.cli.files.style_run import print_style

    print_style(source, player, games, as_json)
