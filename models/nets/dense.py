"""A linear layer that is fast on both Intel and AMD processors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_MIN_WORK = 20_000_000  # multiplications; below this, handing the tensor over costs more than it saves
_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


class Dense(nn.Linear):
    """Uses oneDNN for large products in inference. PyTorch's default, MKL, runs at half its speed on AMD."""

    def forward(self, x: Tensor) -> Tensor:
        if x.numel() * self.out_features < _MIN_WORK or not self._suits_onednn(x):
            return functional.linear(x, self.weight, self.bias)
        return functional.linear(x.to_mkldnn(), self.weight, self.bias).to_dense()

    def _suits_onednn(self, x: Tensor) -> bool:
        learning = torch.is_grad_enabled() and self.weight.requires_grad
        return _ONEDNN and x.is_cpu and not learning and not torch.is_autocast_enabled("cpu")
