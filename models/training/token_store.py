"""A disk cache of the style tokens of prepared games."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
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
from models.training.feeding import made_ahead
from models.training.prepare import Progress

_BATCH = 64


class TokenStore:
    """Keeps a row for every ply in a sparse file, so only the sides that were asked for take up room.

    A side is `2 * game + colour`. Several processes may fill one store.
    """

    def __init__(
        self,
        arrays: GameArrays,
        folder: Path,
        net: MoveNet,
        net_id: str,
        device_config: DeviceConfig,
        progress: Progress = lambda *_: None,
    ) -> None:
        self.arrays, self.net, self.device_config, self.progress = arrays, net, device_config, progress
        self.name = f"{folder.name}/{net_id}"
        self.size = token_size(net.config.width)
        self._rows = _sparse(folder / f"tokens-{net_id}", np.float16, len(arrays.moves), self.size)
        self._filled = _sparse(folder / f"tokens-{net_id}.filled", np.uint8, 2 * len(arrays))

    def fill(self, sides: Array) -> None:
        missing, done, config = np.unique(sides[self._filled[sides] == 0]), 0, self.device_config
        # Beside an accelerator each core takes batches of its own, a little under the size that they are padded to.
        size, alone = (config.batch * 2 // 5, replace(config, feeders=1)) if config.feeders else (config.batch, config)

        @torch.inference_mode()
        def keep(moves: SideMoves) -> int:
            encoded, batch = EncodedMoves.of(self.net, alone, self.arrays, moves), missing[moves.sides]
            self._rows[ranges(self._first(batch), moves.counts)[1]] = encoded.tokens.half().cpu().numpy()
            self._filled[batch] = 1
            return len(batch)

        for count in made_ahead(config, keep, SideMoves.batches(self.arrays, missing // 2, missing % 2, 0, size)):
            self.progress("reading moves", done := done + count, len(missing))

    def window(self, sides: Array, skip: int | Array, length: int) -> tuple[Tensor, Tensor, Tensor]:
        """Return StyleNet's inputs for the moves `skip:skip + length` of each side."""
        numbers = np.broadcast_to(skip, sides.shape)[:, None] + np.arange(length)
        mask = numbers < self.arrays.moves_made(sides // 2, sides % 2)[:, None]
        tokens = self._rows.take(self._first(sides)[:, None] + numbers * mask, 0, mode="clip")
        device = self.device_config.device
        return torch.as_tensor(tokens).to(device), torch.as_tensor(numbers).to(device), torch.as_tensor(mask).to(device)

    def log_probs(self, games: Array, plies: Array) -> Array:
        values: Array = self._rows[self._first(2 * games + plies % 2) + plies // 2, LOG_P].astype(np.float32)
        return values

    def embed(self, style: StyleNet, sides: Array, skip: int = 0, until: int | None = None) -> Array:
        """Return game vectors from each side's moves `skip:until`, or zeros where there are none."""

        def forward(*inputs: Tensor) -> Array:
            with self.device_config.precision():
                return np.asarray(style(*inputs).cpu())

        return self._map(forward, style.config.size, sides, skip, until)

    def leanings(self, style: StyleNet, sides: Array, skip: int) -> Array:
        width = self.net.config.width
        return self._map(partial(leanings, style, width), self.size - width, sides, skip, None)

    @torch.inference_mode()
    def _map(self, function: Callable[..., Array], size: int, sides: Array, skip: int, until: int | None) -> Array:
        """Return [sides, size] by applying `function` to StyleNet's inputs, in batches of similar length."""
        self.fill(sides)
        lengths = self.arrays.moves_made(sides // 2, sides % 2).clip(0, until) - skip
        order, vectors = np.argsort(lengths), np.zeros((len(sides), size), np.float32)
        order = order[lengths[order] > 0]
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            tokens, numbers, mask = self.window(sides[batch], skip, lengths[batch[-1]])
            vectors[batch] = function(tokens.float(), numbers, mask)
            self.progress("embedding games", first + len(batch), len(order))
        return vectors

    def _first(self, sides: Array) -> Array:
        """Return each side's first row. White's moves of a game come first, then Black's."""
        rows: Array = self.arrays.starts[sides // 2] + sides % 2 * ((self.arrays.plies(sides // 2) + 1) // 2)
        return rows


def _sparse(path: Path, kind: type[np.generic], *shape: int) -> Array:
    path.touch()
    return np.asarray(np.memmap(path, kind, "r+", shape=shape))
