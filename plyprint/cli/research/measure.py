from pathlib import Path
from typing import Annotated

import typer

from plyprint.cli.research.train import Half

CorpusFolder = Annotated[
    Path, typer.Argument(metavar="CORPUS", exists=True, file_okay=False, help="A folder of training and test games.")
]
Weights = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="The weights' folder.", show_default="the one in use")
]
Work = Annotated[
    Path | None,
    typer.Option(file_okay=False, help="For prepared games; that of training saves time.", show_default="in the cache"),
]


def eval_command(
    corpus: CorpusFolder,
    weights: Weights = None,
    work: Work = None,
    half: Half = None,
    as_json: Annotated[bool, typer.Option("--json", help="A line for each figure.")] = False,
) -> None:
    """Measure every figure of the model card on the corpus's test players."""
    from plyprint.cli.research.measure_run import open_corpus, print_figures

    with open_corpus(corpus, weights, work, half) as opened:
        print_figures(opened, as_json)


def rebuild(
    corpus: CorpusFolder,
    weights: Weights = None,
    work: Work = None,
    half: Half = None,
    fair_play: Annotated[bool, typer.Option(help="Also refit the fair-play calibration; needs Stockfish.")] = True,
) -> None:
    """Rebuild all that depends on the weights: the masters' gallery, confidence, scoring and calibration."""
    from plyprint.cli.research.measure_run import open_corpus, own_weights, rebuild_all

    with open_corpus(corpus, own_weights(weights), work, half) as opened:
        rebuild_all(opened, fair_play)
