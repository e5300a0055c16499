"""Which device runs the networks, and how."""

import os
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class DeviceConfig:
    device: torch.device
    half: bool = False
    steps: tuple[int, int] = (1, 1)  # positions and moves are padded to multiples of these

    @classmethod
    def best(cls, half: bool | None = None) -> "DeviceConfig":
        """CUDA, MPS or the CPU, whichever is there; PLYPRINT_DEVICE overrides it."""
        found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        name = os.environ.get("PLYPRINT_DEVICE") or found
        try:
            device = torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise ValueError(f"PLYPRINT_DEVICE={name} cannot be used: {error}") from error
        # Kernels are chosen, and kept, for each new shape. A GPU gains from having very few.
        steps = (1, 64) if device.type == "cpu" else (64, 2048)
        return cls(device, device.type == "cuda" if half is None else half, steps)

    @property
    def batch(self) -> int:
        """Positions in one pass: on a CPU, as many as stay in its cache."""
        return 128 if self.device.type == "cpu" else 4096

    def precision(self, training: bool = False) -> torch.autocast:
        """float16 is the finer half; bfloat16 needs no loss scaling, and is the one that CPUs have."""
        half = torch.bfloat16 if training or self.device.type == "cpu" else torch.float16
        return torch.autocast(self.device.type, half, enabled=self.half)
