"""StyleNet turns one player's moves in one game into a game vector, all at once or a move at a time."""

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
    window: int = 16  # moves attended to, the current one included, so that every step costs the same
    numbers: int = 48  # move-number embeddings; later moves share the last


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = Dense(width, 3 * width, bias=False), Dense(width, width, bias=False)
        self.up, self.down = Dense(width, 2 * width, bias=False), Dense(2 * width, width, bias=False)

    def heads(self, x: Tensor) -> Tensor:
        """Return the queries, keys and values, as [games, 3, heads, moves, HEAD]."""
        heads: Tensor = self.qkv(self.norm1(x)).unflatten(2, (3, -1, HEAD)).permute(0, 2, 3, 1, 4)
        return heads

    def forward(self, x: Tensor, queries: Tensor, memory: Tensor, visible: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):  # there, attention takes three times as long in bfloat16
            queries, memory = (each.float() if each.is_cpu else each for each in (queries, memory))
            attended = functional.scaled_dot_product_attention(queries, memory[:, 0], memory[:, 1], visible)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        return torch.add(x, self.down(self.up(self.norm2(x), relu=True)))


class StyleNet(nn.Module):
    """A causal transformer with mean pooling. A player's vector is the centroid of their game vectors."""

    centre: Tensor
    spread: Tensor

    def __init__(self, config: StyleNetConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("centre", torch.zeros(config.token))
        self.register_buffer("spread", torch.ones(config.token))
        self.move = Dense(config.token, config.width)
        self.number = nn.Embedding(config.numbers, config.width)
        nn.init.normal_(self.number.weight, std=0.05)
        self.layers = [Block(config.width) for _ in range(config.depth)]
        self.blocks = nn.ModuleList(self.layers)
        self.norm = nn.LayerNorm(config.width)
        self.expand = Dense(config.width, 2 * config.width)
        self.project = Dense(2 * config.width + config.token, config.size)

    def forward(self, tokens: Tensor, numbers: Tensor, mask: Tensor) -> Tensor:
        """Return unit vectors [games, size] from tokens [games, moves, token].

        `numbers` [games, moves] counts the player's moves from 0, and `mask` is false for the padding at the end.
        """
        tokens, x = self._embed(tokens, numbers)
        age = torch.arange(x.shape[1], device=x.device)
        age = age[:, None] - age
        for block in self.layers:
            heads = block.heads(x)
            x = block(x, heads[:, 0], heads[:, 1:], (age >= 0) & (age < self.config.window))
        share = (mask / mask.sum(1, keepdim=True).clamp(min=1))[:, None]
        return self._vector(torch.cat([share @ self._output(x), share @ tokens], 2)[:, 0])

    def step(self, tokens: Tensor, numbers: Tensor, slots: Tensor, all_sums: Tensor, *memories: Tensor) -> Tensor:
        """Append one token to each of these distinct slots of a cache, and return what `forward` would for them."""
        tokens, x = self._embed(tokens[:, None], numbers[:, None])
        visible = torch.arange(self.config.window, device=x.device) <= numbers[:, None, None, None]
        for block, memory in zip(self.layers, memories, strict=True):
            heads = block.heads(x)
            memory[slots, :, :, numbers % self.config.window] = heads[:, 1:, :, 0].to(memory.dtype)
            x = block(x, heads[:, 0], memory.index_select(0, slots), visible)
        sums = all_sums.index_select(0, slots) * (numbers > 0)[:, None] + torch.cat([self._output(x), tokens], 2)[:, 0]
        all_sums.index_copy_(0, slots, sums)
        return self._vector(sums / (numbers + 1)[:, None])

    def _embed(self, tokens: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        tokens = (tokens - self.centre.to(tokens.dtype)) / self.spread.to(tokens.dtype)
        return tokens, self.move(tokens) + self.number(numbers.clamp(max=self.config.numbers - 1)).to(tokens.dtype)

    def _output(self, x: Tensor) -> Tensor:
        output: Tensor = self.expand(self.norm(x), relu=True)
        return output

    def _vector(self, mean: Tensor) -> Tensor:
        return functional.normalize(self.project(mean).float(), dim=1)


class StyleCache:
    """The KV cache and running sums of many sides, on the network's device. Move 0 resets a slot."""

    def __init__(self, net: StyleNet) -> None:
        config, like = net.config, net.move.weight
        self.memory = [like.new_zeros(0, 2, config.width // HEAD, config.window, HEAD) for _ in range(config.depth)]
        self.sums = net.centre.new_zeros(0, net.project.in_features)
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
