from pathlib import Path
from typing import Annotated

import typer


def identify(
    reference: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="Games of the candidates.")],
    query: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="Games of the players to be named.")],
    skip_moves: Annotated[int, typer.Option(min=0, max=600, metavar="K", help="Drop each player's first K moves.")] = 0,
    clocks: Annotated[bool, typer.Option(help="Use think time too, where both files have clocks.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="A line for each player, with the whole ranking.")] = False,
) -> None:
    """For each named player of one file, rank the players of another by how alike they play."""
    from plyprint.cli.files.identify_run import print_rankings

    print_rankings(reference, query, skip_moves, clocks, as_json)
