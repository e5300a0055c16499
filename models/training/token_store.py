"""The style tokens of a prepared table, each computed once and kept on disk."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays, SideMoves, ranges
from models.identify.leanings import leanings
from models.inference.devices import DeviceConfig
from models.inference.policy import LOG_P, token_size
from models.inference.predictor import EncodedMoves
from models.nets.move_net import MoveNet
from models.nets.style_net import StyleNet
from models.training.prepare import Progress

_SIDES_AT_ONCE = 64


class TokenStore:
    """A sparse file with a row for every ply: only the sides that were asked for take up room.

    A side is `2 * game + colour`. Several processes may fill one store.
    """

    def __init__(
        self,
        table: GameArrays,
        folder: Path,
        net: MoveNet,
        net_id: str,
        runner: DeviceConfig,
        progress: Progress = lambda *_: None,
    ) -> None:
        self.table, self.net, self.runner, self.progress = table, net, runner, progress
        self.name = f"{folder.name}/{net_id}"
        self.size = token_size(net.shape.width)
        self._rows = _sparse(folder / f"tokens-{net_id}", np.float16, len(table.moves), self.size)
        self._filled = _sparse(folder / f"tokens-{net_id}.filled", np.uint8, 2 * len(table))

    @torch.inference_mode()
    def fill(self, sides: Array) -> None:
        missing, done = np.unique(sides[self._filled[sides] == 0]), 0
        for moves in SideMoves.batches(self.table, missing // 2, missing % 2, 0, self.runner.batch):
            reading, some = EncodedMoves.of(self.net, self.runner, self.table, moves), missing[moves.sides]
            rows = ranges(self._first(some), moves.counts)[1]
            self._rows[rows] = reading.tokens.half().cpu().numpy()
            self._filled[some] = 1
            self.progress("reading moves", done := done + len(some), len(missing))

    def window(self, sides: Array, skip: int | Array, length: int) -> tuple[Tensor, Tensor, Tensor]:
        """StyleNet's arguments, from `length` moves of each side after its first `skip`."""
        numbers = np.broadcast_to(skip, sides.shape)[:, None] + np.arange(length)
        real = numbers < self.table.moves_made(sides // 2, sides % 2)[:, None]
        tokens = self._rows.take(self._first(sides)[:, None] + numbers * real, 0, mode="clip")
        tokens_, numbers_, real_ = (torch.from_numpy(array).to(self.runner.device) for array in (tokens, numbers, real))
        return tokens_, numbers_, real_

    def log_p(self, games: Array, plies: Array) -> Array:
        values: Array = self._rows[self._first(2 * games + plies % 2) + plies // 2, LOG_P].astype(np.float32)
        return values

    def embed(self, style: StyleNet, sides: Array, skip: int = 0, until: int | None = None) -> Array:
        """Game vectors from each side's moves `skip` to `until`; zeros where there are none."""
        return self.embed_with_leanings(style, sides, skip, until)[0]

    @torch.inference_mode()
    def embed_with_leanings(
        self, style: StyleNet, sides: Array, skip: int = 0, until: int | None = None
    ) -> tuple[Array, Array]:
        self.fill(sides)
        lengths = self.table.moves_made(sides // 2, sides % 2).clip(0, until) - skip
        order, width = np.argsort(lengths), self.net.shape.width
        vectors, means = (np.zeros((len(sides), size), np.float32) for size in (style.shape.size, self.size - width))
        order = order[lengths[order] > 0]
        for first in range(0, len(order), _SIDES_AT_ONCE):
            some = order[first : first + _SIDES_AT_ONCE]
            tokens, numbers, real = self.window(sides[some], skip, lengths[some[-1]])
            tokens = tokens.float()
            means[some] = leanings(style, width, tokens, numbers, real)
            with self.runner.precision():
                vectors[some] = style(tokens, numbers, real).cpu().numpy()
            self.progress("embedding games", first + len(some), len(order))
        return vectors, means

    def _first(self, sides: Array) -> Array:
        """White's moves of a game come first, then Black's."""
        rows: Array = self.table.starts[sides // 2] + sides % 2 * ((self.table.plies(sides // 2) + 1) // 2)
        return rows


def _sparse(path: Path, kind: type[np.generic], *shape: int) -> Array:
    path.touch()
    return np.asarray(np.memmap(path, kind, "r+", shape=shape))
