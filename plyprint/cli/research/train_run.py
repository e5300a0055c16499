"""`plyprint train`."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import torch

from games.engine.pool import EnginePool
from games.engine.stockfish import find_stockfish
from games.errors import UserError
from models import location
from models.features.game_arrays import GameArrays
from models.features.warm_up import warm_up
from models.inference.devices import DeviceConfig
from models.inference.policy import token_size
from models.inference.predictor import load_move_net
from models.nets.move_net import MoveNet, MoveNetConfig
from models.nets.paper_net import SMALL, PaperNetConfig
from models.nets.style_net import StyleNetConfig
from models.nets.weights_file import save_weights
from models.training.engine_head import train_head
from models.training.loop import Run, joined
from models.training.moves import train_moves
from models.training.preferences import preference_prior
from models.training.prepare import prepare, table_folder
from models.training.style import StyleBatchConfig, train_paper, train_style
from models.training.token_store import TokenStore
from plyprint.cli.stages import stages

MOVE_SHAPES = {
    "tiny": MoveNetConfig(channels=8, blocks=1, width=32, layers=0, move_attention=True),
    "default": MoveNetConfig(move_attention=True),
    "large": MoveNetConfig(channels=128, blocks=10, width=256, layers=2, move_attention=True),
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
        if run.device_config.feeders:  # every core has a batch of its own to make
            torch.set_num_threads(1)
            torch.backends.cudnn.benchmark = True
        with joined(run) as run:
            yield run


def run_moves(run: Run, files: Sequence[Path], out: Path, size: str, batch: int, start: Path | None) -> None:
    _, arrays = _prepared(run, files)
    net = train_moves(run, arrays, MOVE_SHAPES[size], batch, start)
    if not run.rank:
        net.taste_prior.copy_(preference_prior(run, arrays, net))
        save_weights(out / location.MOVES_FILE, net, net.config)
        run.report(f"Saved {out / location.MOVES_FILE}. Next: plyprint train style, with the same --out.")


def run_head(run: Run, files: Sequence[Path], out: Path, positions: int, programs: Sequence[Path] | None) -> None:
    if run.world > 1:
        raise UserError("The engine head trains in one process, so run this without torchrun.")
    with ExitStack() as stack:
        pools = (EnginePool(program, run.work, os.cpu_count() or 1) for program in programs or [find_stockfish()])
        engines = [stack.enter_context(closing(pool)) for pool in pools]
        head = train_head(run, _prepared(run, files)[1], _move_net(run, out), engines, positions)
    save_weights(out / location.HEAD_FILE, head, head.config)
    run.report(f"Saved {out / location.HEAD_FILE}. Next: plyprint rebuild CORPUS --weights {out}")


def run_style(
    run: Run, files: Sequence[Path], out: Path, model: str, players: int | None, games: int | None, most_games: int
) -> None:
    folder, arrays = _prepared(run, files)
    if model.startswith("paper"):
        plan = StyleBatchConfig(players or 40, games or 20, most_games)
        paper = train_paper(run, arrays, SMALL if model == "paper-small" else PaperNetConfig(), plan)
        if not run.rank:
            save_weights(out / PAPER_FILE, paper, paper.config)
            run.report(f"Saved {out / PAPER_FILE}.")
        return
    moves, moves_id = _move_net(run, out), location.moves_id(out)
    store = TokenStore(arrays, folder, moves, moves_id, run.device_config, run.progress)
    config = StyleNetConfig(token=token_size(moves.config.width))
    if model == "large":
        config = config.model_copy(update={"width": 384, "depth": 4, "size": 512})
    net = train_style(run, store, config, StyleBatchConfig(players or 192, games or 8, most_games))
    if not run.rank:
        save_weights(out / location.STYLE_FILE, net, config, moves=moves_id)
        run.report(f"Saved {out / location.STYLE_FILE}. Next: plyprint rebuild CORPUS --weights {out}")


def _move_net(run: Run, out: Path) -> MoveNet:
    """Load the MoveNet in `out`. If there is none, the one in use is copied there first."""
    with run.leader_first():
        if not (out / location.MOVES_FILE).exists():
            out.mkdir(parents=True, exist_ok=True)
            shutil.copy(location.weights_file(location.weights_folder(), location.MOVES_FILE), out)
    return load_move_net(out / location.MOVES_FILE).to(run.device_config.device)


def _prepared(run: Run, files: Sequence[Path]) -> tuple[Path, GameArrays]:
    folder = table_folder(run.work, files)
    with run.leader_first():
        warm_up()
        arrays = prepare(files, folder, run.on_skip, run.progress)
    run.report(f"{len(arrays):,} games, {len(arrays.moves):,} moves; {run.world} × {run.device_config.device.type}")
    return folder, arrays
