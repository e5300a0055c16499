"""A linear layer that is fast on both Intel and AMD processors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_MIN_WORK = 1_500_000  # multiplications; below this, the call costs more than it saves


class Dense(nn.Linear):
    """Uses oneDNN for large products in inference. PyTorch's default, MKL, runs at half its speed on AMD."""

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight
        if x.numel() * self.out_features < _MIN_WORK or not self._suits_onednn(x):
            return functional.linear(x, weight, self.bias)
        output: Tensor = torch.ops.mkldnn._linear_pointwise.default(
            x.to(weight.dtype), weight, self.bias, "none", [], ""
        )
        return output

    def _suits_onednn(self, x: Tensor) -> bool:
        learning = torch.is_grad_enabled() and (self.weight.requires_grad or x.requires_grad)
        must_cast = torch.is_autocast_enabled("cpu") and self.weight.dtype == torch.float32
        return ONEDNN and x.is_cpu and not learning and not must_cast
