"""A linear layer that is fast on both Intel and AMD processors."""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from games.scheduling import checkpoint

ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_MIN_WORK = 1_500_000  # multiplications; below this, the call costs more than it saves


def traceable(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Let a call of a oneDNN operator be traced. Its list of scalars cannot be recorded, but it can be scripted."""
    return cast(Callable[..., Tensor], torch.jit.script_if_tracing(function))


@traceable
def _onednn_linear(x: Tensor, weight: Tensor, bias: Tensor | None, then: str) -> Tensor:
    output: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, then, [], "")
    return output


class Dense(nn.Linear):
    """Uses oneDNN for large products in inference. PyTorch's default, MKL, runs at half its speed on AMD."""

    def forward(self, x: Tensor, plus: Tensor | None = None, *, relu: bool = False) -> Tensor:
        """Return the layer's output, with `plus` added and then a ReLU if asked. oneDNN does one of these for free."""
        weight = self.weight
        x = x if weight.dtype == torch.float32 else x.to(weight.dtype)
        if x.numel() * self.out_features < _MIN_WORK or not self._suits_onednn(x):
            output = functional.linear(x, weight, self.bias)
            output = output if plus is None else output.add_(plus)
        else:
            checkpoint()
            if plus is None:
                return _onednn_linear(x, weight, self.bias, "relu" if relu else "none")
            output = torch.ops.mkldnn._linear_pointwise.binary(x, plus, weight, self.bias, "add")
        return output.relu_() if relu else output

    def _suits_onednn(self, x: Tensor) -> bool:
        learning = torch.is_grad_enabled() and (self.weight.requires_grad or x.requires_grad)
        return ONEDNN and x.is_cpu and not learning and not torch.is_autocast_enabled("cpu")
