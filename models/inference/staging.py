"""Gets a batch onto the device that runs the networks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.inference.devices import DeviceConfig
from models.nets.move_net import Positions

MIN_PIECE = 32  # positions; fewer are not worth a thread
_ALIGNMENT = 256  # bytes


def encoded(config: DeviceConfig, arrays: GameArrays, games: Array, plies: Array) -> Positions:
    """Compute the positions' features, on several of the CPU's cores if an accelerator waits for them."""
    pieces = min(config.feeders, len(games) // MIN_PIECE)
    if pieces < 2:
        return Positions.at(arrays, games, plies)
    at = [arrays] * pieces, np.array_split(games, pieces), np.array_split(plies, pieces)
    return Positions.joined(list(_pool(config.feeders).map(Positions.at, *at)))


def send(config: DeviceConfig, positions: Positions, *others: Array) -> list[Tensor]:
    """Return MoveNet's inputs and then the other arrays, on the device.

    An accelerator gets them in one copy, padded to powers of two, as it picks and keeps kernels for each shape.
    """
    if not config.feeders:
        return [*positions.inputs(config.device, config.steps), *map(torch.from_numpy, others)]
    arrays, lengths = [], []
    for group, smallest in zip(positions.groups, config.steps, strict=True):
        arrays += group
        lengths += [max(smallest, 1 << (len(group[0]) - 1).bit_length())] * len(group)
    return _in_one_copy([*arrays, *others], [*lengths, *map(len, others)], config.device)


def _in_one_copy(arrays: Sequence[Array], lengths: Sequence[int], device: torch.device) -> list[Tensor]:
    """Copy arrays to the device through one pinned buffer, each padded with zeros to its length."""
    sizes = [
        length * array.itemsize * int(np.prod(array.shape[1:])) for array, length in zip(arrays, lengths, strict=True)
    ]
    starts = np.cumsum([0, *(size + -size % _ALIGNMENT for size in sizes)]).tolist()

    def views(buffer: Tensor) -> list[Tensor]:
        return [
            buffer[start : start + size].view(torch.from_numpy(array).dtype).view(length, *array.shape[1:])
            for array, length, start, size in zip(arrays, lengths, starts, sizes, strict=False)
        ]

    # PyTorch keeps pinned buffers for reuse, and hands one out again only when its copy has ended.
    buffer = torch.empty(starts[-1], dtype=torch.uint8, pin_memory=device.type == "cuda")
    for view, array in zip(views(buffer), arrays, strict=True):
        view.numpy()[: len(array)], view.numpy()[len(array) :] = array, 0
    return views(buffer.to(device, non_blocking=device.type == "cuda"))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "features")
