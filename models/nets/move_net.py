"""MoveNet: a vector for each legal move, and the odds that follow from a taste."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from models.features.context import CONTEXT, context_features
from models.features.encode import BOARD_PLANES, FLAGS, PLANES, encode
from models.features.game_arrays import SITES, Array, GameArrays, grid
from models.features.move_features import MOVE_FEATURES
from models.nets.dense import Dense


class MoveNetConfig(BaseModel, frozen=True):
    channels: int = 32
    blocks: int = 4
    width: int = 128
    layers: int = 1


class PlayerContext(NamedTuple):
    """What sets the taste of an anonymous player. NaN is unknown; times are in seconds."""

    rating: Array
    opponent: Array
    duration: Array
    clock: Array
    site: Array

    @classmethod
    def at(cls, table: GameArrays, games: Array, plies: Array) -> "PlayerContext":
        mover, info = table.mover(plies), table.info
        ratings = info["rating"][games, mover], info["rating"][games, 1 - mover]
        return cls(*ratings, table.duration(games, mover), table.clock(games, plies), info["site"][games])

    @classmethod
    def anybody(cls) -> "PlayerContext":
        unknown = np.full(1, np.nan, np.float32)
        return cls(unknown, unknown, unknown, unknown, np.zeros(1, np.uint8))

    def column(self) -> "PlayerContext":
        """As one taste for each position."""
        return PlayerContext(*(field[:, None] for field in self))

    def features(self) -> Tensor:
        """[..., CONTEXT], for fields that broadcast together."""
        fields = np.array(np.broadcast_arrays(*self), np.float32)
        features = context_features(fields.reshape(len(self), -1), SITES.index("otb"), SITES.index("chess.com"))
        return torch.from_numpy(features.reshape(*fields.shape[1:], CONTEXT))


@dataclass(frozen=True)
class Positions:
    """A batch of positions. The legal moves of position i are rows `offsets[i]:offsets[i + 1]`."""

    planes: Array
    flags: Array
    offsets: Array
    codes: Array
    seen: Array
    features: Array
    owner: Array  # the position of each row

    @classmethod
    def at(cls, table: GameArrays, games: Array, plies: Array) -> "Positions":
        arrays = encode(table.board, table.moves, table.starts[games], plies)
        return cls(*arrays, np.repeat(np.arange(len(games)), np.diff(arrays[2])))

    def __len__(self) -> int:
        return len(self.planes)

    def rows_of(self, moves: Array) -> Array:
        """The row of one legal move in each position."""
        return np.flatnonzero(self.codes == moves[self.owner])

    def inputs(self, device: torch.device, steps: tuple[int, int] = (1, 1)) -> list[Tensor]:
        """MoveNet's arguments, with positions and rows padded to multiples of `steps`."""
        groups = (self.planes, self.flags), (self.seen, self.features, self.owner)
        arrays = [_padded(array, step) for group, step in zip(groups, steps, strict=True) for array in group]
        return [torch.from_numpy(array).to(device) for array in arrays]

    def grid(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """[positions, most moves]: the rows of each position, and which of them are its own."""
        rows, legal = grid(np.diff(self.offsets))
        return torch.from_numpy(rows).to(device), torch.from_numpy(legal).to(device)


def _padded(array: Array, step: int) -> Array:
    """A large batch takes coarser steps, so that few shapes ever need kernels. They waste a sixteenth at most."""
    step = max(step, 1 << max(len(array).bit_length() - 5, 0))
    missing = -len(array) % step if len(array) else step
    return np.concatenate([array, np.zeros((missing, *array.shape[1:]), array.dtype)]) if missing else array


class Residual(nn.Module):
    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(x).relu_()).add_(x))


class MoveNet(nn.Module):
    """A multinomial logit over the legal moves: logit = move vector . (taste(context) + personal taste).

    A move vector joins a ResNet's view of the move's two squares with the facts that compare the board before
    and after it. It sees no rating, clock or name, so one pass serves every rating and every player.
    """

    taste_prior: Tensor  # a root of the covariance of personal tastes

    def __init__(self, config: MoveNetConfig) -> None:
        super().__init__()
        self.register_buffer("taste_prior", 0.05 * torch.eye(config.width))
        self.config, channels, width = config, config.channels, config.width

        def convolution(inputs: int = channels) -> nn.Module:
            return nn.Conv2d(inputs, channels, 3, padding=1)

        blocks = (Residual(convolution(), convolution()) for _ in range(config.blocks))
        self.resnet = nn.Sequential(convolution(PLANES), nn.ReLU(inplace=True), *blocks)
        self.squares = Dense(2 * channels, width, bias=False)
        self.board = nn.Sequential(Dense(64 * BOARD_PLANES + FLAGS, 256), nn.ReLU(), Dense(256, width), nn.ReLU())
        self.overview = Dense(channels, width, bias=False)
        self.gate = Dense(width, 2 * width)
        self.facts = Dense(MOVE_FEATURES, width)
        self.source, self.target, self.meet = (nn.Parameter(s * torch.randn(6 * 64, width)) for s in (0.03, 0.03, 0.2))
        self.deep = nn.Sequential(*(Residual(Dense(width, width), Dense(width, width)) for _ in range(config.layers)))
        self.mix = Dense(width, width)
        self.taste = nn.Sequential(Dense(CONTEXT, width), nn.ReLU(), Dense(width, width))

    def forward(self, planes: Tensor, flags: Tensor, seen: Tensor, features: Tensor, owner: Tensor) -> Tensor:
        """[rows, width]"""
        image = planes.unflatten(1, (8, 8)).permute(0, 3, 1, 2)
        squares = self.resnet(image).permute(0, 2, 3, 1).flatten(1, 2)
        board = self.board(torch.cat([planes[:, :, :BOARD_PLANES].flatten(1), flags], 1))
        shift, scale = self.gate(board + self.overview(squares.mean(1))).chunk(2, 1)
        ends = squares.flatten(0, 1).index_select(0, (seen[:, 1:] + 64 * owner[:, None]).flatten())
        source, target = (64 * seen[:, :1] + seen[:, 1:]).T.contiguous()
        x = self.facts(features).add_(self.squares(ends.view(len(seen), -1))).add_(shift.index_select(0, owner))
        x.add_(self.source.to(x.dtype).index_select(0, source)).add_(self.target.to(x.dtype).index_select(0, target))
        x.addcmul_(scale.index_select(0, owner), self.meet.to(x.dtype).index_select(0, target))
        return torch.relu_(self.mix(self.deep(x.relu_())))
