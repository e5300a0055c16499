from pathlib import Path
from typing import Annotated

import typer


def style(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Files of games: PGN or JSON, plain, compressed or zipped; or Lichess names."
        ),
    ],
    player: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A name in any usual spelling, or a FIDE id. Repeat it for the player's names on other sites.",
            show_default="whoever is in most games",
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, help="Use only this many of the latest games.", show_default="a file's all, Lichess's 100"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    engine: Annotated[bool, typer.Option(help="Have Stockfish check the latest 100 games.")] = True,
    image: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the card as a PNG.")] = None,
    puzzles: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the player's misses as PGN.")] = None,
) -> None:
    """A player's card: the masters they resemble, their level and habits, and where their points go."""
    from plyprint.cli.files.style_run import print_style

    print_style(sources, player or [], games, as_json, engine, image, puzzles)
