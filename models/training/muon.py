"""Muon for matrices and convolutions. torch's own takes no convolutions and needs bfloat16, which most CPUs emulate."""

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
            for parameter in group["params"]:
                momentum = self.state[parameter].setdefault("momentum", torch.zeros_like(parameter))
                direction = parameter.grad.lerp(momentum.lerp_(parameter.grad, 0.05), 0.95)
                update = _orthogonal(direction.flatten(1)).reshape(parameter.shape)
                parameter.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])


def others(net: nn.Module, matrices: Sequence[Tensor]) -> list[Tensor]:
    """Return the parameters that are left for another optimiser."""
    return [parameter for parameter in net.parameters() if all(parameter is not matrix for matrix in matrices)]


def _orthogonal(x: Tensor) -> Tensor:
    """Take Newton-Schulz steps towards the nearest matrix whose singular values are all one."""
    if x.shape[0] > x.shape[1]:
        return _orthogonal(x.T).T
    x = x / (x.norm() + 1e-8)
    for _ in range(4):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x
