from pathlib import Path
from typing import Annotated

import typer


def moves(
    file: Annotated[
        Path, typer.Argument(help="A file of games: PGN or JSON, plain, compressed or zipped.", show_default=False)
    ],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a ply.")] = False,
    engine: Annotated[bool, typer.Option(help="Ask Stockfish how good each move was: some seconds a game.")] = True,
) -> None:
    """The odds of each move, for a player of that rating with that much time, and whether it was good."""
    from plyprint.cli.files.moves_run import print_moves

    print_moves(file, as_json, engine)
