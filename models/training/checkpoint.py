"""What a training run resumes from.

A checkpoint holds the exact state, optimisers included. A snapshot holds only the parameters, in half precision, so it
is small enough to carry to another machine. Neither holds code or pickled classes, so both outlive changes to the code.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel
from torch import nn

from games.errors import UserError
from models.nets.weights_file import load_weights, save_tensors


class RunState(BaseModel):
    recipe: str  # the games and settings, which must be the same for a run to go on
    step: int = 0
    curve: dict[int, str] = {}  # validation figures by step


@dataclass(frozen=True)
class Checkpointer:
    path: Path
    snapshot: Path | None
    net: nn.Module
    optimisers: Sequence[torch.optim.Optimizer]

    def save(self, state: RunState) -> None:
        optimisers = [optimiser.state_dict() for optimiser in self.optimisers]
        saved = state.model_dump() | {"net": self.net.state_dict(), "optimisers": optimisers}
        torch.save(saved, partial := self.path.with_suffix(".partial"))
        partial.replace(self.path)
        if self.snapshot:
            save_tensors(self.snapshot, self.net.state_dict(), state.model_dump())

    def restore(self, recipe: str) -> RunState:
        """Load whichever of the two files is further on. Raise UserError if either is from another recipe."""
        state, tensors, optimisers = RunState(recipe=recipe), None, []
        if self.path.exists():
            saved = torch.load(self.path, "cpu", weights_only=True)
            state, tensors, optimisers = _checked(self.path, saved, recipe), saved["net"], saved["optimisers"]
        if self.snapshot and self.snapshot.exists():
            header, halves = load_weights(self.snapshot)
            if (later := _checked(self.snapshot, header, recipe)).step > state.step:
                state, tensors, optimisers = later, halves, []
        if tensors:
            self.net.load_state_dict(tensors)
        for optimiser, its_state in zip(self.optimisers, optimisers, strict=False):
            optimiser.load_state_dict(its_state)
        return state


def _checked(path: Path, saved: dict[str, object], recipe: str) -> RunState:
    if saved.get("recipe") != recipe:
        raise UserError(
            f"{path} is from a run with other games or settings; delete it, or choose another place.\n"
            f"It has:   {saved.get('recipe')}\nThis run: {recipe}"
        )
    return RunState.model_validate(saved)
