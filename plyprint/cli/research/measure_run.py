"""`plyprint eval` and `plyprint rebuild`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

import platformdirs

from fairplay.calibration.calibration import USER_FILE
from fairplay.settings import ReviewSettings
from games.engine.stockfish import find_stockfish
from games.errors import UserError
from insight.masters.book_build import build_books
from insight.masters.careers import careers
from insight.style.gallery_build import build_gallery
from models import location
from models.identify.scorer import Scorer
from models.inference.devices import DeviceConfig
from models.inference.predictor import Predictor
from models.training.corpus import Corpus
from models.training.scorer import fit_scorer
from plyprint.cli.research.calibrate_run import calibrate_on
from plyprint.cli.research.level_run import build_level, card_figures
from plyprint.cli.stages import stages
from plyprint.evaluation.models.identification import identification_figures
from plyprint.evaluation.models.match import match_figures
from plyprint.evaluation.models.policy import policy_figures, preference_figures


@contextmanager
def open_corpus(folder: Path, weights: Path | None, work: Path | None, half: bool | None) -> Iterator[Corpus]:
    work = work or platformdirs.user_cache_path("plyprint") / "work"
    with stages() as shown:
        yield Corpus(folder, work, Predictor.load(weights, DeviceConfig.best(half)), shown.skip, shown.progress)


def print_figures(corpus: Corpus, as_json: bool) -> None:
    scorer = Scorer.load(corpus.predictor.folder)
    parts = policy_figures(corpus), preference_figures(corpus), identification_figures(corpus, scorer)
    cards = match_figures(corpus), card_figures(corpus)
    for section, figures in groupby(chain(*parts, *cards), lambda figure: figure.section):
        if not as_json:
            print(f"\n### {section}\n\n| | Result (95% interval) | Measured on |\n|---|---|---|")
        for figure in figures:
            fields = {name: value for name, value in figure._asdict().items() if name != "form"}
            print(json.dumps(fields) if as_json else f"| {figure.name} | {figure.text()} | {figure.of} |", flush=True)


def own_weights(weights: Path | None) -> Path:
    """Return the folder to rebuild in. Raise UserError if it is the installed package's."""
    folder = weights or location.weights_folder()
    if folder.resolve() == location.SHIPPED.resolve():
        raise UserError(f"The shipped weights are never overwritten. Copy {folder}, and name the copy with --weights.")
    return folder


def rebuild_all(corpus: Corpus, fair_play: bool) -> None:
    """Fit all that depends on the weights. No file is replaced until all of it has succeeded."""
    folder = corpus.predictor.folder
    if fair_play:
        find_stockfish()
    masters = careers(corpus)
    scorer, gallery = fit_scorer(corpus), build_gallery(corpus, masters)
    books, level = build_books(masters, corpus.progress), build_level(corpus)
    if fair_play:
        calibrate_on([corpus.folder], Predictor.load(folder), path := ReviewSettings().data_dir / USER_FILE)
        print(f"Saved the fair-play calibration as {path}.")
    scorer.save(folder)
    gallery.save(folder)
    books.save(folder)
    level.save(folder)
    print(f"Saved the scorer and a gallery of {len(gallery.names)} masters in {folder}.")
    print("Workers that start with these weights embed the stored profiles again.")
