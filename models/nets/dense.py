"""A linear layer that is fast on both Intel and AMD processors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from games.scheduling import checkpoint

ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_MIN_WORK = 1_500_000  # multiplications; below this, the call costs more than it saves


def relu_(x: Tensor) -> Tensor:
    """Apply a ReLU in place. A CPU is slow to compare in bfloat16, whose bits have the same sign as an integer."""
    if x.dtype == torch.bfloat16 and not x.requires_grad:
        x.view(torch.int16).clamp_min_(0)
        return x
    return x.relu_()


class Dense(nn.Linear):
    """Uses oneDNN for large products in inference. PyTorch's default, MKL, runs at half its speed on AMD."""

    def forward(self, x: Tensor, plus: Tensor | None = None, *, relu: bool = False) -> Tensor:
        """Return the layer's output, with `plus` added and then a ReLU if asked. oneDNN does one of these for free."""
        weight = self.weight
        if x.numel() * self.out_features < _MIN_WORK or not self._suits_onednn(x):
            output = functional.linear(x, weight, self.bias)
            output = output if plus is None else output.add_(plus)
        else:
            checkpoint()
            fused, x = torch.ops.mkldnn._linear_pointwise, x.to(weight.dtype)
            if plus is None:
                whole: Tensor = fused.default(x, weight, self.bias, "relu" if relu else "none", [], "")
                return whole
            output = fused.binary(x, plus, weight, self.bias, "add")
        return relu_(output) if relu else output

    def _suits_onednn(self, x: Tensor) -> bool:
        learning = torch.is_grad_enabled() and (self.weight.requires_grad or x.requires_grad)
        must_cast = torch.is_autocast_enabled("cpu") and self.weight.dtype == torch.float32
        return ONEDNN and x.is_cpu and not learning and not must_cast
