from pathlib import Path
from typing import Annotated

import typer

Engines = Annotated[int | None, typer.Option(min=1, help="Stockfish processes.", show_default="one a core")]


def calibrate(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            exists=True,
            help="Rated games of players taken to be honest, as PGN or NDJSON; or a corpus folder.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Where to save it.", show_default="the data folder, where reviews find it"),
    ] = None,
    other_engine: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Refit the model of help to this newer Stockfish.")
    ] = None,
    engines: Engines = None,
) -> None:
    """Refit the fair-play calibration, with this machine's Stockfish and weights."""
    from plyprint.cli.research.calibrate_run import print_calibration

    print_calibration(sources, out, engines, other_engine)


def fair_play_figures(
    corpus: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The research corpus's folder.")],
    other_engine: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A newer Stockfish, to plant help from and to screen with."),
    ] = None,
    engines: Engines = None,
) -> None:
    """Measure the fair-play review on the corpus's test players, and print the tables of the manual."""
    from plyprint.cli.research.calibrate_run import print_figures

    print_figures(corpus, other_engine, engines)
