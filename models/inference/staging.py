"""Gets a batch onto the device that runs the networks."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.inference.devices import DeviceConfig
from models.nets.move_net import Positions

MIN_PIECE = 32  # positions; fewer are not worth a thread
MAX_PIECE = 512  # with more, a piece's features leave the core's cache, and their memory is not reused
_ALIGNMENT = 256  # bytes


def staged(
    config: DeviceConfig, arrays: GameArrays, games: Array, plies: Array, *others: Array, played: bool = False
) -> tuple[Positions, list[Tensor]]:
    """Return the positions, and on the device MoveNet's inputs, the other arrays and, if asked, the played moves' rows.

    An accelerator gets them in one copy, padded to powers of two, as it picks and keeps kernels for each shape. Several
    of the CPU's cores compute their features.
    """
    if not config.feeders:
        positions = Positions.at(arrays, games, plies)
        others += (positions.rows_of(arrays.played(games, plies)),) if played else ()
        inputs = positions.inputs(config.device, config.steps, config.floats)
        return positions, [*inputs, *map(torch.from_numpy, others)]
    count = max(1, min(config.feeders, len(games) // MIN_PIECE), len(games) // MAX_PIECE)
    each: Callable[..., Iterable[Any]] = _pool(config.feeders).map if min(count, config.feeders) > 1 else map
    pieces = list(each(Positions.at, [arrays] * count, np.array_split(games, count), np.array_split(plies, count)))
    moves = np.concatenate([np.diff(piece.offsets) for piece in pieces])
    codes, owner = np.concatenate([piece.codes for piece in pieces]), np.arange(len(games)).repeat(moves)
    others += (np.flatnonzero(codes == arrays.played(games, plies)[owner]),) if played else ()
    fields = [*zip(*((p.planes, p.flags, p.seen, p.features) for p in pieces), strict=True), *zip((owner, *others))]
    sizes = len(games), len(owner)
    places, rows = (max(least, 1 << (size - 1).bit_length()) for size, least in zip(sizes, config.steps, strict=True))
    lengths = [places, places, rows, rows, rows, *map(len, others)]
    host, sent = in_one_copy([[*map(torch.from_numpy, field)] for field in fields], lengths, config.device, each)
    planes, flags, seen, features = (view.numpy()[: sizes[at // 2]] for at, view in enumerate(host[:4]))
    return Positions(planes, flags, np.append(0, moves.cumsum()), codes, seen, features, owner), sent


def in_one_copy(
    fields: Sequence[Sequence[Tensor]],
    lengths: Sequence[int],
    device: torch.device,
    each: Callable[..., Iterable[Any]] = map,
) -> tuple[list[Tensor], list[Tensor]]:
    """Join each field's pieces in one pinned buffer, padded with zeros to its length. Return them there, and sent."""
    shapes = [(length, *pieces[0].shape[1:]) for pieces, length in zip(fields, lengths, strict=True)]
    sizes = [prod(shape) * pieces[0].itemsize for pieces, shape in zip(fields, shapes, strict=True)]
    starts = np.cumsum([0, *(size + -size % _ALIGNMENT for size in sizes)]).tolist()
    # PyTorch keeps pinned buffers for reuse, and hands one out again only when its copy has ended.
    buffer = torch.empty(starts[-1], dtype=torch.uint8, pin_memory=device.type == "cuda")
    targets: list[Array] = []
    sources: list[Array | int] = []
    for pieces, start, size in zip(fields, starts, sizes, strict=False):
        targets += np.split(buffer.numpy()[start : start + size], np.cumsum([piece.nbytes for piece in pieces]))
        sources += *(piece.flatten().view(torch.uint8).numpy() for piece in pieces), 0
    # Only the large pieces are worth handing to a thread.
    large = [at for at, target in enumerate(targets) if len(target) > 1 << 18]
    copies = each(np.copyto, [targets[at] for at in large], [sources[at] for at in large])
    for at in set(range(len(targets))).difference(large):
        np.copyto(targets[at], sources[at])
    list(copies)

    def views(whole: Tensor) -> list[Tensor]:
        parts = zip(fields, shapes, starts, sizes, strict=False)
        return [whole[start : start + size].view(pieces[0].dtype).view(shape) for pieces, shape, start, size in parts]

    return views(buffer), views(buffer.to(device, non_blocking=device.type == "cuda"))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "features")
