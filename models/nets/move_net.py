"""MoveNet: a vector for each legal move, from which a preference vector gives the moves' probabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from models.features import read_only
from models.features.context import CONTEXT, context_features
from models.features.encode import BOARD_PLANES, FLAGS, PLANES, encode
from models.features.game_arrays import SITES, Array, GameArrays
from models.features.move_features import MOVE_FEATURES
from models.nets.dense import Dense


class MoveNetConfig(BaseModel, frozen=True):
    channels: int = 32
    blocks: int = 4
    width: int = 128
    layers: int = 1
    move_attention: bool = False


class PlayerContext(NamedTuple):
    """The input of the preference network. NaN is unknown, and times are in seconds."""

    rating: Array
    opponent: Array
    duration: Array
    clock: Array
    site: Array

    @classmethod
    def at(cls, arrays: GameArrays, games: Array, plies: Array) -> "PlayerContext":
        mover, info = arrays.mover(plies), arrays.info
        ratings = info["rating"][games, mover], info["rating"][games, 1 - mover]
        return cls(*ratings, arrays.duration(games, mover), arrays.clock(games, plies), info["site"][games])

    @classmethod
    def anybody(cls) -> "PlayerContext":
        unknown = np.full(1, np.nan, np.float32)
        return cls(unknown, unknown, unknown, unknown, np.zeros(1, np.uint8))

    def column(self) -> "PlayerContext":
        """Return the fields as [positions, 1]: one context for each position."""
        return PlayerContext(*(field[:, None] for field in self))

    def features(self) -> Tensor:
        """Encode the fields, which must broadcast together, as [..., CONTEXT]."""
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
    def at(cls, arrays: GameArrays, games: Array, plies: Array) -> "Positions":
        encoded = encode(*map(read_only, (arrays.board, arrays.moves, arrays.starts[games], plies)))
        return cls(*encoded, np.repeat(np.arange(len(games)), np.diff(encoded[2])))

    def __len__(self) -> int:
        return len(self.planes)

    def rows_of(self, moves: Array) -> Array:
        """Return the rows of these moves, one legal move for each position."""
        return np.flatnonzero(self.codes == moves[self.owner])

    def inputs(
        self, device: torch.device, steps: tuple[int, int] = (1, 1), floats: torch.dtype = torch.float32
    ) -> list[Tensor]:
        """Return MoveNet's arguments, with positions and rows padded to multiples of `steps`."""
        steps = (1, 1) if len(self) == steps[0] == 1 else steps  # too little work for oneDNN, so any shape will do
        groups = (self.planes, self.flags), (self.seen, self.features, self.owner)
        return [_padded(it, step, floats).to(device) for group, step in zip(groups, steps, strict=True) for it in group]


def padded_length(length: int, step: int) -> int:
    """Round up to a step. Larger batches take coarser steps, up to a sixteenth, so that few shapes need kernels."""
    step = max(step, 1 << max(length.bit_length() - 5, 0))
    return length + -length % step or step


def _padded(array: Array, step: int, floats: torch.dtype) -> Tensor:
    """Pad an array with zeros and convert its floats, in one copy at most."""
    tensor, length = torch.from_numpy(array), padded_length(len(array), step)
    dtype = floats if tensor.is_floating_point() else tensor.dtype
    if length == len(array):
        return tensor.to(dtype)
    padded = torch.empty(length, *array.shape[1:], dtype=dtype)
    padded[: len(array)], padded[len(array) :] = tensor, 0
    return padded


def image_of(planes: Tensor) -> Tensor:
    """Return planes [positions, 64, PLANES] as the ResNet reads them."""
    image: Tensor = planes.unflatten(1, (8, 8)).permute(0, 3, 1, 2)
    return image


class Residual(nn.Module):
    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(x).relu_()).add_(x))


class DenseResidual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Dense(width, width), Dense(width, width)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.second(self.first(x, relu=True), x, relu=True)
        return output


class MoveAttention(nn.Module):
    """Lets each move see its rivals: a softmax over a position's legal moves pools them, and the pool gates each move.

    It starts as the identity, so it can be added to a trained network.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score, self.hidden, self.gate = Dense(width, 1), Dense(2 * width, 2 * width), Dense(2 * width, 2 * width)
        for parameter in self.gate.parameters():
            nn.init.zeros_(parameter)

    def forward(self, moves: Tensor, boards: Tensor, owner: Tensor, real: Tensor) -> Tensor:
        """Take moves [rows, width] and boards [positions, width]. `real` is [rows, 1], and false for padding."""
        weights = self.score(moves).float().clamp(-20, 20).exp() * real
        weights = weights / weights.new_full((boards.shape[0], 1), 1e-12).index_add(0, owner, weights).index_select(
            0, owner
        )
        pooled = moves.new_zeros(boards.shape).index_add(0, owner, moves * weights.to(moves.dtype))
        shift, scale = self.gate(self.hidden(torch.cat([pooled, boards], 1), relu=True)).chunk(2, 1)
        gated: Tensor = shift.index_select(0, owner).addcmul_(moves, (1 + scale).index_select(0, owner))
        return gated


class MoveNet(nn.Module):
    """A multinomial logit over the legal moves: logit = move vector . (preference(context) + personal preference).

    A move vector joins a ResNet's view of the move's two squares with the facts that compare the board before
    and after it. It sees no rating, clock or name, so one pass serves every rating and every player.
    """

    taste_prior: Tensor  # a root of the covariance of personal preferences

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
        self.attention = MoveAttention(width) if config.move_attention else None
        self.deep = nn.Sequential(*(DenseResidual(width) for _ in range(config.layers)))
        self.mix = Dense(width, width)
        self.taste = nn.Sequential(Dense(CONTEXT, width), nn.ReLU(), Dense(width, width))

    def forward(self, planes: Tensor, flags: Tensor, seen: Tensor, features: Tensor, owner: Tensor) -> Tensor:
        """Return the move vectors, [rows, width]. The arguments are those of `Positions.inputs`."""
        squares = self.resnet(image_of(planes)).permute(0, 2, 3, 1).flatten(1, 2)
        board = self.board(torch.cat([planes[:, :, :BOARD_PLANES].flatten(1), flags], 1))
        board = self.overview(squares.mean(1), board)
        shift, scale = self.gate(board).chunk(2, 1)
        ends = squares.flatten(0, 1).index_select(0, (seen[:, 1:] + 64 * owner[:, None]).flatten())
        source, target = (64 * seen[:, :1] + seen[:, 1:]).T.contiguous()
        # One lookup sums the three tables' rows, in one pass over the moves.
        table, size = torch.cat([self.source, self.target, shift]), len(self.source)
        x = functional.embedding_bag(torch.stack([source, size + target, 2 * size + owner], 1), table, mode="sum")
        x = self.facts(features, self.squares(ends.view(seen.shape[0], -1), x))
        x = x.addcmul_(scale.index_select(0, owner), self.meet.to(x.dtype).index_select(0, target)).relu_()
        if self.attention:  # only padding moves from a square to itself
            x = self.attention(x, board, owner, (source != target)[:, None])
        vectors: Tensor = self.mix(self.deep(x), relu=True)
        return vectors
