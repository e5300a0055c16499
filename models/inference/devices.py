"""Which device runs the networks, and how."""

import ctypes
import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from games.errors import UserError
from models.inference import graphs

Result = TypeVar("Result")

MAX_FEEDERS = 8
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # from glibc's malloc.h


@dataclass(frozen=True)
class DeviceConfig:
    device: torch.device
    half: bool = False
    steps: tuple[int, int] = (1, 1)  # positions and moves are padded to multiples of these
    feeders: int = 0  # the CPU's threads that compute features for an accelerator; 0 if there is none to feed
    floats: torch.dtype = torch.float32  # of MoveNet's weights and inputs
    traced: bool = False

    @classmethod
    def best(cls, half: bool | None = None) -> "DeviceConfig":
        """Choose PLYPRINT_DEVICE if it is set, else CUDA if it is there, else the CPU.

        MPS is never the default: we share a network among threads, which PyTorch does not support there.
        """
        _reuse_freed_memory()
        name = os.environ.get("PLYPRINT_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            device = torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise UserError(f"PLYPRINT_DEVICE={name} cannot be used: {error}") from error
        return cls.on(device, half)

    @classmethod
    def on(cls, device: torch.device, half: bool | None = None) -> "DeviceConfig":
        if device.type == "cpu":
            return cls(device, bool(half), (1, 64))
        # Kernels are chosen, and kept, for each new shape. A GPU gains from having very few.
        return cls(
            device, device.type == "cuda" if half is None else half, (64, 2048), min(os.cpu_count() or 1, MAX_FEEDERS)
        )

    @property
    def batch(self) -> int:
        """The number of positions in one pass. On a CPU, it is as many as stay in the cache."""
        return 128 if self.device.type == "cpu" else 4096

    def precision(self, training: bool = False) -> torch.autocast:
        """Return the autocast context. float16 is finer, but bfloat16 needs no loss scaling, and CPUs have it."""
        half = torch.bfloat16 if training or self.device.type == "cpu" else torch.float16
        return torch.autocast(self.device.type, half, enabled=self.half)

    def run(self, function: Callable[..., Result], net: nn.Module, *tensors: Tensor) -> Result:
        """Return `function(net, *tensors)` for inference, as a traced graph if this is `traced`."""
        return graphs.run(function, net, *tensors) if self.traced else function(net, *tensors)


def release_freed_memory() -> None:
    """Return to the system what glibc has kept for reuse."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _reuse_freed_memory() -> None:
    """Stop glibc from returning each batch's memory to the system. Faulting it back in takes a fifth of a step."""
    if platform.libc_ver()[0] == "glibc":
        for option, megabytes in ((_M_MMAP_THRESHOLD, 32), (_M_TRIM_THRESHOLD, 64), (_M_TOP_PAD, 32)):
            ctypes.CDLL(None).mallopt(option, megabytes << 20)
