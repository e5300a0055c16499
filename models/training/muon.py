"""Muon for matrices and convolutions. torch's own takes no convolutions and needs bfloat16, which most CPUs emulate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            alike = defaultdict(list)  # matrices of one shape go together, as a GPU pays for each call
            for parameter in group["params"]:
                if not self.state[parameter]:
                    self.state[parameter]["momentum"] = torch.zeros_like(parameter)
                alike[parameter.shape].append(parameter)
            for shape, parameters in alike.items():
                gradients = [parameter.grad for parameter in parameters]
                momenta = [self.state[parameter]["momentum"] for parameter in parameters]
                torch._foreach_lerp_(momenta, gradients, 0.05)
                directions = torch.stack(gradients).lerp_(torch.stack(momenta), 0.95)
                updates = _orthogonal(directions.flatten(2)).reshape(-1, *shape)
                torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_sub_(parameters, updates.unbind(), alpha=group["lr"])


def others(net: nn.Module, matrices: Sequence[Tensor]) -> list[Tensor]:
    """Return the parameters that are left for another optimiser."""
    return [parameter for parameter in net.parameters() if all(parameter is not matrix for matrix in matrices)]


def _orthogonal(x: Tensor) -> Tensor:
    """Take Newton-Schulz steps from each matrix towards the nearest one whose singular values are all one."""
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-8)
    for _ in range(4):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
