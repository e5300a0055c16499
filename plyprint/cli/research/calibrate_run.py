"""`plyprint calibrate` and `plyprint fair-play-figures`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from fairplay.analysis import EnginePool
from fairplay.calibration import corpus
from fairplay.calibration.calibration import SHIPPED, USER_FILE, Calibration, CalibrationParams
from fairplay.calibration.fit import calibrate, players_of
from fairplay.settings import ReviewSettings
from fairplay.stats.judge import Judge, open_judge
from games.stockfish import find_stockfish
from plyprint.cli.files.review_run import cores, games_in, remarks
from plyprint.cli.terminal import load_predictor, progress_bar, step
from plyprint.evaluation.fairplay.figures import figures

if TYPE_CHECKING:
    from models.inference.predictor import Predictor


def calibrate_on(
    sources: Sequence[Path], predictor: "Predictor", out: Path, engines: int | None = None
) -> CalibrationParams:
    """Fit a calibration on files of games, or on a corpus folder's training games, and save it as `out`."""
    program, folder = find_stockfish(), sources[0] if len(sources) == 1 and sources[0].is_dir() else None
    if folder and any(folder.glob("masters-train-0.pgn.zst")):  # the corpus of the shipped calibration
        players, prior = corpus.calibration_players(folder), None
    else:
        players = players_of(games_in(sorted(folder.glob("*-train*")) if folder else sources))
        prior = Calibration.load(SHIPPED).params
    with closing(EnginePool(program, ReviewSettings().data_dir, engines or cores())) as pool:
        return calibrate(players, pool, predictor, out, prior)


def print_calibration(sources: Sequence[Path], out: Path | None, engines: int | None) -> None:
    if out and out.exists():
        Calibration.load(out)  # only another calibration may be overwritten
    path = out or ReviewSettings().data_dir / USER_FILE
    with progress_bar() as progress, remarks(progress):
        predictor = load_predictor(progress)
        with step(progress, "Calibrating; it resumes if it is stopped"):
            fitted = calibrate_on(sources, predictor, path, engines)
    print(f"Calibration {fitted.id}: {fitted.players} players, {fitted.turns:,} positions, {fitted.engine}.")
    print(f"Regan's form: {fitted.models.form}, {fitted.models.scale}. Log-loss on held-out players:")
    for name, loss in fitted.held_out_log_loss.items():
        print(f"  {name:20}{loss:.3f}")
    if not fitted.identity:
        print("The same-player test is off: it needs 30 players with 20 games or more at one speed.")
    use = "Set PLYPRINT_CALIBRATION to it to use it." if out else "Reviews now use it; delete it to undo that."
    print(f"Saved as {path}. {use}")


def print_figures(folder: Path, other_engine: Path | None, engines: int | None) -> None:
    settings, processes = ReviewSettings(), engines or cores()
    with progress_bar() as progress, remarks(progress), ExitStack() as stack:
        predictor = load_predictor(progress)
        judge, other = stack.enter_context(open_judge(predictor, settings, processes)), None
        if other_engine:
            pool = stack.enter_context(closing(EnginePool(other_engine.resolve(), settings.data_dir, processes)))
            other = Judge(judge.calibration, pool)
        for section in figures(folder, judge, predictor, other):
            print(section, end="\n\n", flush=True)
