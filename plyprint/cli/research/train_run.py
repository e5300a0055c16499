"""`plyprint train`."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from models import location
from models.features.game_arrays import GameArrays
from models.features.warm_up import warm_up
from models.inference.devices import DeviceConfig
from models.inference.policy import token_size
from models.inference.predictor import load_move_net
from models.nets.move_net import MoveNetConfig
from models.nets.paper_net import SMALL, PaperNetConfig
from models.nets.style_net import StyleNetConfig
from models.nets.weights_file import save_weights
from models.training.loop import Run, joined
from models.training.moves import train_moves
from models.training.preferences import preference_prior
from models.training.prepare import prepare, table_folder
from models.training.style import StyleBatchConfig, train_paper, train_style
from models.training.token_store import TokenStore
from plyprint.cli.stages import stages

MOVE_SHAPES = {
    "tiny": MoveNetConfig(channels=8, blocks=1, width=32, layers=0),
    "default": MoveNetConfig(),
    "large": MoveNetConfig(channels=128, blocks=10, width=256, layers=2),
}
PAPER_FILE = "paper.safetensors"


@contextmanager
def training_run(work: Path, steps: int, seed: int, half: bool | None, snapshot: Path | None = None) -> Iterator[Run]:
    work.mkdir(parents=True, exist_ok=True)
    with stages() as shown:
        run = Run(
            DeviceConfig.best(half),
            work,
            steps,
            seed,
            snapshot,
            report=shown.say,
            progress=shown.progress,
            on_skip=shown.skip,
        )
        with joined(run) as run:
            yield run


def run_moves(run: Run, files: Sequence[Path], out: Path, size: str, batch: int, start: Path | None) -> None:
    _, table = _prepared(run, files)
    net = train_moves(run, table, MOVE_SHAPES[size], batch, start)
    if not run.rank:
        net.taste_prior.copy_(preference_prior(run, table, net))
        save_weights(out / location.MOVES_FILE, net, net.shape)
        run.report(f"Saved {out / location.MOVES_FILE}. Next: plyprint train style, with the same --out.")


def run_style(
    run: Run, files: Sequence[Path], out: Path, model: str, players: int | None, games: int | None, most_games: int
) -> None:
    folder, table = _prepared(run, files)
    if model.startswith("paper"):
        plan = StyleBatchConfig(players or 40, games or 20, most_games)
        paper = train_paper(run, table, SMALL if model == "paper-small" else PaperNetConfig(), plan)
        if not run.rank:
            save_weights(out / PAPER_FILE, paper, paper.shape)
            run.report(f"Saved {out / PAPER_FILE}.")
        return
    with run.leader_first():
        if not (out / location.MOVES_FILE).exists():
            out.mkdir(parents=True, exist_ok=True)
            shutil.copy(location.weights_file(location.weights_folder(), location.MOVES_FILE), out)
    moves, moves_id = load_move_net(out / location.MOVES_FILE).to(run.runner.device), location.moves_id(out)
    store = TokenStore(table, folder, moves, moves_id, run.runner, run.progress)
    shape = StyleNetConfig(token=token_size(moves.shape.width))
    if model == "large":
        shape = shape.model_copy(update={"width": 384, "depth": 4, "size": 512})
    net = train_style(run, store, shape, StyleBatchConfig(players or 64, games or 12, most_games))
    if not run.rank:
        save_weights(out / location.STYLE_FILE, net, shape, moves=moves_id)
        run.report(f"Saved {out / location.STYLE_FILE}. Next: plyprint rebuild CORPUS --weights {out}")


def _prepared(run: Run, files: Sequence[Path]) -> tuple[Path, GameArrays]:
    folder = table_folder(run.work, files)
    with run.leader_first():
        warm_up()
        table = prepare(files, folder, run.on_skip, run.progress)
    run.report(f"{len(table):,} games, {len(table.moves):,} moves; {run.world} × {run.runner.device.type}")
    return folder, table
