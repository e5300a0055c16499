"""The model of McIlroy-Young et al. (2021), for comparison: a ResNet on each move, a transformer on each game."""

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from models.features.encode import FLAGS
from models.features.game_arrays import Array, GameArrays, grid, ranges
from models.inference.devices import DeviceConfig
from models.nets.move_net import Positions

WINDOW = 32
_PIECES = 12


class PaperNetConfig(BaseModel, frozen=True):
    channels: int = 64
    blocks: int = 6
    move: int = 320
    width: int = 1024
    depth: int = 12
    heads: int = 8
    size: int = 512


SMALL = PaperNetConfig(channels=16, blocks=1, move=64, width=64, depth=1, heads=2, size=64)


class ExcitedResidual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_convolution(channels, channels), nn.ReLU(), _convolution(channels, channels))
        squeezed = channels // 8
        self.gate = nn.Sequential(nn.Linear(channels, squeezed), nn.ReLU(), nn.Linear(squeezed, channels), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        y = self.body(x)
        return torch.relu(x + y * self.gate(y.mean((2, 3)))[..., None, None])


def _convolution(inputs: int, channels: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, channels, 3, padding=1, bias=False), nn.BatchNorm2d(channels))


class PaperNet(nn.Module):
    """It sees the boards before and after each move, castling rights, colour and move number: no clocks or ratings."""

    def __init__(self, shape: PaperNetConfig) -> None:
        super().__init__()
        self.shape = shape
        blocks = (ExcitedResidual(shape.channels) for _ in range(shape.blocks))
        outputs = (
            nn.Flatten(),
            nn.Linear(64 * shape.channels, shape.move),
            nn.ReLU(),
            nn.Linear(shape.move, shape.width),
        )
        self.move = nn.Sequential(_convolution(2 * _PIECES + FLAGS, shape.channels), nn.ReLU(), *blocks, *outputs)
        layer = nn.TransformerEncoderLayer(
            shape.width, shape.heads, 2 * shape.width, 0.0, batch_first=True, norm_first=True
        )
        self.game = nn.TransformerEncoder(layer, shape.depth, enable_nested_tensor=False)
        self.project = nn.Sequential(nn.Linear(shape.width, shape.width), nn.ReLU(), nn.Linear(shape.width, shape.size))

    def forward(self, images: Tensor, rows: Tensor, real: Tensor) -> Tensor:
        steps = torch.arange(rows.shape[1], device=rows.device)[:, None]
        angles = steps / 10_000 ** torch.linspace(0, 1, self.shape.width // 2, device=rows.device)
        x = self.game(self.move(images)[rows] + torch.cat([angles.sin(), angles.cos()], 1), src_key_padding_mask=~real)
        return functional.normalize(
            self.project((x * real[..., None]).sum(1) / real.sum(1, keepdim=True)).float(), dim=1
        )

    def embed(
        self, runner: DeviceConfig, table: GameArrays, sides: Array, skip: Array | int, length: int = WINDOW
    ) -> Tensor:
        """From up to `length` moves after each side's first `skip`. Every side must have one."""
        counts = (table.moves_made(sides // 2, sides % 2) - skip).clip(0, length)
        which, plies = ranges(sides % 2 + 2 * skip, counts, 2)
        before, after = (Positions.at(table, sides[which] // 2, at) for at in (plies, plies + 1))
        # The board after a move comes from the opponent's side: turn it round.
        turned = np.roll(after.planes[:, np.arange(64) ^ 56, :_PIECES], _PIECES // 2, 2)
        images = np.concatenate([before.planes[..., :_PIECES], turned, before.flags[:, None].repeat(64, 1)], 2)
        planes, rows, real = (torch.from_numpy(array).to(runner.device) for array in (images, *grid(counts)))
        with runner.precision(self.training):
            vectors: Tensor = self(planes.unflatten(1, (8, 8)).permute(0, 3, 1, 2), rows, real)
        return vectors
