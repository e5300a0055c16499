"""The one training loop: seeded, resumable, and shared out over the processes of `torchrun`."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TypeVarTuple

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn

from games.errors import UserError
from models.inference.devices import DeviceConfig
from models.training.checkpoint import Checkpointer
from models.training.feeding import made_ahead
from models.training.prepare import OnSkip, Progress

CHECKPOINT_SECONDS = 120
VALIDATION_STEPS = 2000  # at most, between two validations
DIVERGED_LOSS = 100  # guessing scores under 20

Batch = TypeVarTuple("Batch")


@dataclass(frozen=True)
class Run:
    """The settings of one process of a training run, and where it reports to."""

    device_config: DeviceConfig
    work: Path  # prepared games and checkpoints
    steps: int
    seed: int = 0
    snapshot: Path | None = None
    rank: int = 0
    world: int = 1
    report: Callable[[str], None] = print
    progress: Progress = lambda *_: None
    on_skip: OnSkip = lambda *_: None

    def random(self, step: int) -> np.random.Generator:
        """Return a step's generator. It depends on the step alone, so a resumed run repeats an unbroken one."""
        return np.random.default_rng([self.seed, self.rank, step])

    def barrier(self) -> None:
        if self.world > 1:
            dist.barrier()

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """Let the first process run the block before the others, which then find its results on disk."""
        if self.rank:
            self.barrier()
        yield
        if not self.rank:
            self.barrier()


@contextmanager
def joined(run: Run) -> Iterator[Run]:
    """Yield the run as one of `torchrun`'s processes, if that started it."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield run
        return
    device_config = run.device_config
    if device_config.device.type == "cuda":
        device_config = replace(device_config, device=torch.device("cuda", int(os.environ["LOCAL_RANK"])))
        torch.cuda.set_device(device_config.device)
    # The others wait while the first prepares the games, which takes hours for a monthly dump.
    dist.init_process_group("nccl" if device_config.device.type == "cuda" else "gloo", timeout=timedelta(days=2))
    try:
        run = replace(run, device_config=device_config, rank=dist.get_rank(), world=dist.get_world_size())
        yield replace(run, report=lambda _line: None, progress=lambda *_: None) if run.rank else run
    finally:
        dist.destroy_process_group()


def fit(
    run: Run,
    name: str,
    recipe: str,
    net: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    batch_at: Callable[[int], tuple[*Batch]],
    loss_of: Callable[[*Batch], Tensor],
    validate: Callable[[], str],
) -> None:
    """Train to `run.steps`, from the checkpoint if there is one. `recipe` is what a checkpoint must agree on."""
    checkpointer = Checkpointer(run.work / f"{name}.checkpoint", run.snapshot, net, optimisers)
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    state = checkpointer.restore(recipe)
    if first := state.step:
        for step, figures in state.curve.items():
            run.report(f"step {step:,}: validation: {figures}")
        run.report(f"resuming at step {first:,}")
    # Fresh optimisers know nothing of the gradients' size yet, so they warm up, at the start or after a snapshot.
    warm_from = 0 if optimisers[0].state else first
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    saved = time.monotonic()
    losses: list[Tensor] = []
    for step, batch in enumerate(made_ahead(run.device_config, batch_at, range(first, run.steps)), first):
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * lr_schedule(step, run.steps, warm_from)
        loss = loss_of(*batch)
        loss.backward()
        if run.world > 1:
            _average_gradients(net, run.world)
        norm = nn.utils.clip_grad_norm_(net.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.step()
        net.zero_grad()
        losses.append(loss.detach())  # reading it would stall an accelerator
        state.step = done = step + 1
        run.progress("training", done, run.steps)
        validating = done % VALIDATION_STEPS == 0 or done * 10 // run.steps > step * 10 // run.steps
        saving = time.monotonic() - saved > CHECKPOINT_SECONDS or done == run.steps
        # The loss is from before the step, so only the gradient shows that this very step has spoilt the weights.
        if (validating or saving) and not (losses[-1] < DIVERGED_LOSS and norm.isfinite()):
            found = f"the loss at step {done:,} is {losses[-1]:.3g}, and its gradient's norm {norm:.3g}"
            raise UserError(f"Training has diverged: {found}. No weights were written.")
        if validating:
            if not run.rank:
                net.eval()
                state.curve[done] = validate()
                run.report(f"step {done:,}: loss {torch.stack(losses).mean():.3f}; validation: {state.curve[done]}")
                net.train()
            losses = []
        if saving and not run.rank:
            checkpointer.save(state)
            saved = time.monotonic()
    net.eval()


def lr_schedule(step: int, steps: int, warm_from: int) -> float:
    """Return the share of the full learning rate: a short warm-up, a plateau, and a linear decay over the last 70%."""
    warm_up = (step - warm_from + 1) / min(100, 1 + steps / 20)
    return min(warm_up, 1.0) * min(1.0, (1.003 - step / steps) / 0.7)


def _average_gradients(net: nn.Module, world: int) -> None:
    gradients = [parameter.grad for parameter in net.parameters() if parameter.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients]) / world
    dist.all_reduce(flat)
    for gradient, mean in zip(gradients, flat.split([gradient.numel() for gradient in gradients]), strict=True):
        gradient.copy_(mean.view(gradient.shape))
