"""StyleNet turns one player's moves in one game into a game vector, all at once or a few moves at a time."""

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

    def step(self, slots: Tensor, last: Tensor, blocks: Tensor, all_sums: Tensor, *memories: Tensor) -> Tensor:
        """Read the block of tokens in each of these distinct slots of a cache, up to move number `last`.

        Return what `forward` would for those games. Only a game's first block may be read before it is full.
        """
        size, past = int(blocks.shape[1]), self.config.window - 1
        places = torch.arange(size, device=slots.device)
        numbers = (last - last % size)[:, None] + places
        tokens, x = self._embed(blocks.index_select(0, slots).float(), numbers)
        age = past + places[:, None] - torch.arange(past + size, device=slots.device)
        visible = (age >= 0) & (age <= numbers.clamp(max=past)[:, None, :, None])
        for block, memory in zip(self.layers, memories, strict=True):
            heads = block.heads(x)
            seen = torch.cat([memory.index_select(0, slots), heads[:, 1:].to(memory.dtype)], 3)
            memory.index_copy_(0, slots, seen[:, :, :, size:])
            x = block(x, heads[:, 0], seen, visible)
        added = (torch.cat([self._output(x), tokens], 2) * (numbers <= last[:, None])[:, :, None]).sum(1)
        sums = all_sums.index_select(0, slots) * (last >= size)[:, None] + added
        all_sums.index_copy_(0, slots, sums)
        return self._vector(sums / (last + 1)[:, None])

    def _embed(self, tokens: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        tokens = (tokens - self.centre.to(tokens.dtype)) / self.spread.to(tokens.dtype)
        return tokens, self.move(tokens) + self.number(numbers.clamp(max=self.config.numbers - 1)).to(tokens.dtype)

    def _output(self, x: Tensor) -> Tensor:
        output: Tensor = self.expand(self.norm(x), relu=True)
        return output

    def _vector(self, mean: Tensor) -> Tensor:
        return functional.normalize(self.project(mean).float(), dim=1)


class StyleCache:
    """Many sides' latest block of tokens, running sums and KV cache, on the network's device. Move 0 resets a slot."""

    def __init__(self, net: StyleNet, block: int) -> None:
        config, like = net.config, net.move.weight
        shape = 0, 2, config.width // HEAD, config.window - 1, HEAD
        self.tensors = [
            like.new_zeros(0, block, config.token, dtype=torch.float32 if like.dtype == torch.float32 else torch.half),
            net.centre.new_zeros(0, net.project.in_features),
            *(like.new_zeros(shape) for _ in range(config.depth)),
        ]
        self._free: list[int] = []

    @torch.inference_mode()
    def take(self) -> int:
        if not self._free:
            have = len(self.tensors[0])
            more = max(16, have // 2)
            self.tensors = [torch.cat([x, x.new_zeros(1).expand(more, *x.shape[1:])]) for x in self.tensors]
            self._free += range(have + more - 1, have - 1, -1)
        return self._free.pop()

    def put(self, places: Tensor, tokens: Tensor) -> None:
        """Write tokens into the blocks. Slot s has the places from s times a block's size on."""
        self.tensors[0].flatten(0, 1).index_copy_(0, places, tokens.to(self.tensors[0].dtype))

    def give_back(self, slot: int) -> None:
        self._free.append(slot)
