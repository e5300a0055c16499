"""`plyprint calibrate` and `plyprint fair-play-figures`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from fairplay.calibration import sample
from fairplay.calibration.calibration import SHIPPED, USER_FILE, Calibration, CalibrationParams
from fairplay.calibration.fit import HonestPlayer, calibrate, players_of
from fairplay.settings import ReviewSettings
from fairplay.stats.judge import open_judge
from games.engine.engines import usable_cores
from games.engine.pool import EnginePool
from games.engine.stockfish import find_stockfish
from plyprint.cli.files.review_run import games_in, remarks
from plyprint.cli.terminal import load_predictor, progress_bar, step
from plyprint.evaluation.fairplay.figures import figures
from plyprint.evaluation.fairplay.trial import Trial

if TYPE_CHECKING:
    from models.inference.predictor import Predictor


def calibrate_on(
    sources: Sequence[Path], predictor: "Predictor", out: Path, engines: int | None = None, other: Path | None = None
) -> CalibrationParams:
    """Fit a calibration on files of games, or on a corpus folder's training games, and save it as `out`."""
    program, folder = find_stockfish(), sources[0] if len(sources) == 1 and sources[0].is_dir() else None
    players: Sequence[HonestPlayer]
    if folder and sample.is_corpus(folder):
        players = sample.training_players(folder)[0]
    else:
        players = players_of(games_in(sorted(folder.glob("*-train*")) if folder else sources))
    with _pool(program, engines) as pool, _pool(other, engines) if other else nullcontext() as assistant:
        return calibrate(players, pool, predictor, out, Calibration.load(SHIPPED).params, assistant)


def _pool(program: Path, engines: int | None) -> closing[EnginePool]:
    return closing(EnginePool(program.absolute(), ReviewSettings().data_dir, engines or usable_cores()))


def print_calibration(sources: Sequence[Path], out: Path | None, engines: int | None, other: Path | None) -> None:
    if out and out.exists():
        Calibration.load(out)  # only another calibration may be overwritten
    path = out or ReviewSettings().data_dir / USER_FILE
    with progress_bar() as progress, remarks(progress):
        predictor = load_predictor(progress)
        with step(progress, "Calibrating; it resumes if it is stopped"):
            fitted = calibrate_on(sources, predictor, path, engines, other)
    print(f"Calibration {fitted.id}: {fitted.players} players, {fitted.turns:,} positions, {fitted.engine}.")
    print(f"Regan's form: {fitted.regan.form}, {fitted.regan.scale}. Log-loss on held-out players:")
    for name, loss in fitted.held_out_log_loss.items():
        print(f"  {name:30}{loss:.3f}")
    if not fitted.identity:
        print("The same-player test is off: it needs 30 players with 20 games or more at one speed.")
    use = "Set PLYPRINT_CALIBRATION to it to use it." if out else "Reviews now use it; delete it to undo that."
    print(f"Saved as {path}. {use}")


def print_figures(folder: Path, other_engine: Path | None, engines: int | None) -> None:
    with progress_bar() as progress, remarks(progress), ExitStack() as stack:
        judge = stack.enter_context(open_judge(load_predictor(progress), ReviewSettings(), engines or usable_cores()))
        other = stack.enter_context(_pool(other_engine, engines)) if other_engine else None
        for section in figures(Trial.of(folder, judge), other):
            print(section, end="\n\n", flush=True)
