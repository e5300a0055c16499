"""StyleNet: one player's moves in one game to a game vector, all at once or a move at a time."""

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from models.nets.dense import Dense

HEAD = 32


class StyleNetConfig(BaseModel, frozen=True):
    token: int
    width: int = 128
    depth: int = 1
    size: int = 256
    window: int = 16  # a move attends to this many, itself included, so a late move costs what an early one does
    numbers: int = 48  # later moves share the last move number


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = Dense(width, 3 * width, bias=False), Dense(width, width, bias=False)
        self.up, self.down = Dense(width, 2 * width, bias=False), Dense(2 * width, width, bias=False)

    def heads(self, x: Tensor) -> Tensor:
        """[games, 3, heads, moves, HEAD]: queries, keys and values."""
        heads: Tensor = self.qkv(self.norm1(x)).unflatten(2, (3, -1, HEAD)).permute(0, 2, 3, 1, 4)
        return heads

    def forward(self, x: Tensor, queries: Tensor, memory: Tensor, visible: Tensor) -> Tensor:
        recalled = functional.scaled_dot_product_attention(queries, memory[:, 0], memory[:, 1], visible)
        x = x + self.out(recalled.transpose(1, 2).flatten(2))
        return torch.add(x, self.down(self.up(self.norm2(x)).relu_()))


class StyleNet(nn.Module):
    """A causal transformer under a running mean. A player's vector is the centroid of their game vectors."""

    centre: Tensor
    spread: Tensor

    def __init__(self, shape: StyleNetConfig) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("centre", torch.zeros(shape.token))
        self.register_buffer("spread", torch.ones(shape.token))
        self.move = Dense(shape.token, shape.width)
        self.number = nn.Embedding(shape.numbers, shape.width)
        nn.init.normal_(self.number.weight, std=0.05)
        self.layers = [Block(shape.width) for _ in range(shape.depth)]
        self.blocks = nn.ModuleList(self.layers)
        self.norm = nn.LayerNorm(shape.width)
        self.expand = Dense(shape.width, 2 * shape.width)
        self.project = Dense(2 * shape.width + shape.token, shape.size)

    def forward(self, tokens: Tensor, numbers: Tensor, real: Tensor) -> Tensor:
        """tokens [games, moves, token]; numbers: 0 for the player's first move; real: not the padding at the end."""
        tokens, x = self._enter(tokens, numbers)
        age = torch.arange(x.shape[1], device=x.device)
        age = age[:, None] - age
        for block in self.layers:
            heads = block.heads(x)
            x = block(x, heads[:, 0], heads[:, 1:], (age >= 0) & (age < self.shape.window))
        share = (real / real.sum(1, keepdim=True).clamp(min=1))[:, None]
        return self._vector(torch.cat([share @ self._leave(x), share @ tokens], 2)[:, 0])

    def step(self, tokens: Tensor, numbers: Tensor, cache: "StyleCache", slots: Tensor) -> Tensor:
        """Add the next move to each of these distinct slots, and return what `forward` would."""
        tokens, x = self._enter(tokens[:, None], numbers[:, None])
        visible = torch.arange(self.shape.window, device=x.device) <= numbers[:, None, None, None]
        for block, memory in zip(self.layers, cache.memory, strict=True):
            heads = block.heads(x)
            memory[slots, :, :, numbers % self.shape.window] = heads[:, 1:, :, 0]
            x = block(x, heads[:, 0], memory.index_select(0, slots), visible)
        sums = cache.sums[slots] * (numbers > 0)[:, None] + torch.cat([self._leave(x), tokens], 2)[:, 0]
        cache.sums[slots] = sums
        return self._vector(sums / (numbers + 1)[:, None])

    def _enter(self, tokens: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        tokens = (tokens - self.centre.to(tokens.dtype)) / self.spread.to(tokens.dtype)
        return tokens, self.move(tokens) + self.number(numbers.clamp(max=self.shape.numbers - 1)).to(tokens.dtype)

    def _leave(self, x: Tensor) -> Tensor:
        return torch.relu_(self.expand(self.norm(x)))

    def _vector(self, mean: Tensor) -> Tensor:
        return functional.normalize(self.project(mean).float(), dim=1)


class StyleCache:
    """Keys, values and running sums for many players at once, on the network's device. Move 0 starts a slot afresh."""

    def __init__(self, net: StyleNet) -> None:
        shape, like = net.shape, net.centre
        self.memory = [like.new_zeros(0, 2, shape.width // HEAD, shape.window, HEAD) for _ in range(shape.depth)]
        self.sums = like.new_zeros(0, net.project.in_features)
        self._free: list[int] = []

    @torch.inference_mode()
    def take(self) -> int:
        if not self._free:
            have, more = len(self.sums), max(16, len(self.sums) // 2)
            old = (self.sums, *self.memory)
            self.sums, *self.memory = (torch.cat([x, x.new_zeros(1).expand(more, *x.shape[1:])]) for x in old)
            self._free += range(have + more - 1, have - 1, -1)
        return self._free.pop()

    def give_back(self, slot: int) -> None:
        self._free.append(slot)
