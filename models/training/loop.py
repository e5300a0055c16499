"""The one training loop: seeded, resumable, and shared out over the processes of `torchrun`."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn

from models.inference.devices import DeviceConfig
from models.training.prepare import OnSkip, Progress

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Run:
    runner: DeviceConfig
    work: Path  # prepared games and checkpoints
    steps: int
    seed: int = 0
    rank: int = 0
    world: int = 1
    report: Callable[[str], None] = print
    progress: Progress = lambda *_: None
    on_skip: OnSkip = lambda *_: None

    def random(self, step: int) -> np.random.Generator:
        """A batch follows from the step alone, so a resumed run repeats an unbroken one."""
        return np.random.default_rng([self.seed, self.rank, step])

    def barrier(self) -> None:
        if self.world > 1:
            dist.barrier()

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """For work that is done once and then read from disk by the rest."""
        if self.rank:
            self.barrier()
        yield
        if not self.rank:
            self.barrier()


@contextmanager
def joined(run: Run) -> Iterator[Run]:
    """The run as one of `torchrun`'s processes, where that started it."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield run
        return
    runner = run.runner
    if runner.device.type == "cuda":
        runner = replace(runner, device=torch.device("cuda", int(os.environ["LOCAL_RANK"])))
        torch.cuda.set_device(runner.device)
    # The others wait while the first prepares the games, which takes hours for a monthly dump.
    dist.init_process_group("nccl" if runner.device.type == "cuda" else "gloo", timeout=timedelta(days=2))
    try:
        run = replace(run, runner=runner, rank=dist.get_rank(), world=dist.get_world_size())
        yield replace(run, report=lambda _line: None, progress=lambda *_: None) if run.rank else run
    finally:
        dist.destroy_process_group()


def fit(
    run: Run,
    name: str,
    recipe: str,
    net: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    loss_at: Callable[[int], Tensor],
    validate: Callable[[], str],
) -> None:
    """Train to `run.steps`, from the checkpoint if there is one. `recipe` is what a checkpoint must agree on."""
    checkpoint = run.work / f"{name}.checkpoint"
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    first = _restore(checkpoint, recipe, net, optimisers) if checkpoint.exists() else 0
    if first:
        run.report(f"resuming at step {first:,}")
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    saved, losses = time.monotonic(), []
    for step in range(first, run.steps):
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * lr_schedule(step, run.steps)
        loss = loss_at(step)
        loss.backward()
        if run.world > 1:
            _average_gradients(net, run.world)
        nn.utils.clip_grad_norm_(net.parameters(), 2.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.step()
        net.zero_grad()
        losses.append(loss.item())
        done = step + 1
        run.progress("training", done, run.steps)
        if run.rank:
            continue
        if time.monotonic() - saved > CHECKPOINT_SECONDS or done == run.steps:
            _save(checkpoint, recipe, done, net, optimisers)
            saved = time.monotonic()
        if done * 10 // run.steps > step * 10 // run.steps:
            net.eval()
            run.report(f"step {done:,}: loss {np.mean(losses):.3f}; validation: {validate()}")
            net.train()
            losses = []
    net.eval()


def lr_schedule(step: int, steps: int) -> float:
    """A short warm-up, a plateau, then a straight line to nothing over the last 70%."""
    return min((step + 1) / min(200, 1 + steps / 20), 1.0, (1.003 - step / steps) / 0.7)


def _average_gradients(net: nn.Module, world: int) -> None:
    gradients = [parameter.grad for parameter in net.parameters() if parameter.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients]) / world
    dist.all_reduce(flat)
    for gradient, mean in zip(gradients, flat.split([gradient.numel() for gradient in gradients]), strict=True):
        gradient.copy_(mean.view(gradient.shape))


def _save(path: Path, recipe: str, step: int, net: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> None:
    state = {
        "recipe": recipe,
        "step": step,
        "net": net.state_dict(),
        "optimisers": [o.state_dict() for o in optimisers],
    }
    torch.save(state, partial := path.with_suffix(".partial"))
    partial.replace(path)


def _restore(path: Path, recipe: str, net: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> int:
    state = torch.load(path, "cpu", weights_only=True)
    if state["recipe"] != recipe:
        raise ValueError(f"{path} is from a run with other games or settings; delete it, or choose another --work")
    net.load_state_dict(state["net"])
    for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    return int(state["step"])
