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


class SqueezeExcitationBlock(nn.Module):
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
    """Reads the boards before and after each move, castling rights, colour and move number, but no clock or rating."""

    def __init__(self, config: PaperNetConfig) -> None:
        super().__init__()
        self.config = config
        blocks = (SqueezeExcitationBlock(config.channels) for _ in range(config.blocks))
        outputs = (
            nn.Flatten(),
            nn.Linear(64 * config.channels, config.move),
            nn.ReLU(),
            nn.Linear(config.move, config.width),
        )
        self.move = nn.Sequential(_convolution(2 * _PIECES + FLAGS, config.channels), nn.ReLU(), *blocks, *outputs)
        layer = nn.TransformerEncoderLayer(
            config.width, config.heads, 2 * config.width, 0.0, batch_first=True, norm_first=True
        )
        self.game = nn.TransformerEncoder(layer, config.depth, enable_nested_tensor=False)
        self.project = nn.Sequential(
            nn.Linear(config.width, config.width), nn.ReLU(), nn.Linear(config.width, config.size)
        )

    def forward(self, images: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
        steps = torch.arange(rows.shape[1], device=rows.device)[:, None]
        angles = steps / 10_000 ** torch.linspace(0, 1, self.config.width // 2, device=rows.device)
        x = self.game(self.move(images)[rows] + torch.cat([angles.sin(), angles.cos()], 1), src_key_padding_mask=~mask)
        return functional.normalize(
            self.project((x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)).float(), dim=1
        )

    def embed(
        self, device_config: DeviceConfig, arrays: GameArrays, sides: Array, skip: Array | int, length: int = WINDOW
    ) -> Tensor:
        """Return a game vector for each side, from its moves `skip:skip + length`. Each side must have one."""
        counts = (arrays.moves_made(sides // 2, sides % 2) - skip).clip(0, length)
        which, plies = ranges(sides % 2 + 2 * skip, counts, 2)
        before, after = (Positions.at(arrays, sides[which] // 2, at) for at in (plies, plies + 1))
        # The board after a move comes from the opponent's side: turn it round.
        turned = np.roll(after.planes[:, np.arange(64) ^ 56, :_PIECES], _PIECES // 2, 2)
        images = np.concatenate([before.planes[..., :_PIECES], turned, before.flags[:, None].repeat(64, 1)], 2)
        planes, rows, mask = (torch.from_numpy(array).to(device_config.device) for array in (images, *grid(counts)))
        with device_config.precision(self.training):
            vectors: Tensor = self(planes.unflatten(1, (8, 8)).permute(0, 3, 1, 2), rows, mask)
        return vectors
