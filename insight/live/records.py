"""The numbers kept for each ply of a live game: small, quick to write, and put into words only when someone looks."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from insight.schema import RATINGS
from insight.style.tally import TALLY

Array = NDArray[Any]

# Legal moves; then the last mover's moves so far, whether they have a rating, and the rank and odds of their move.
_HEAD = struct.Struct("<HH?Hf")
_STEPS = 65535


class MoverRecord(NamedTuple):
    moves: int
    rated: bool
    rank: int
    p: float
    tally: Array
    masters: list[str]
    similarities: Array


NOBODY = MoverRecord(0, False, 0, 0.0, np.zeros(TALLY), [], np.zeros(3))


class MoveProbs(NamedTuple):
    codes: Array
    odds: Array
    by_rating: Array  # [moves, RATINGS]


def pack(movers: Sequence[MoverRecord], prospects: MoveProbs, offsets: Sequence[int]) -> list[bytes]:
    """A record for each mover, with the rows `offsets[i]:offsets[i + 1]` of the prospects."""
    by_rating = (prospects.by_rating * _STEPS + 0.5).astype("<u2", "C")
    odds, codes = prospects.odds.astype("<f4"), prospects.codes.astype("<u2")
    return [
        b"".join(
            (
                _HEAD.pack(end - start, mover.moves, mover.rated, mover.rank, mover.p),
                mover.tally.astype("<f4").tobytes(),
                mover.similarities.astype("<f4").tobytes(),
                odds[start:end].tobytes(),
                codes[start:end].tobytes(),
                by_rating[start:end].tobytes(),
                "\0".join(mover.masters).encode(),
            )
        )
        for mover, (start, end) in zip(movers, pairwise(offsets), strict=True)
    ]


def unpack(record: bytes) -> tuple[MoverRecord, MoveProbs]:
    legal, moves, rated, rank, p = _HEAD.unpack_from(record)
    floats = np.frombuffer(record, "<f4", TALLY + 3 + legal, _HEAD.size)
    shorts = np.frombuffer(record, "<u2", legal * (1 + len(RATINGS)), _HEAD.size + floats.nbytes)
    names = record[_HEAD.size + floats.nbytes + shorts.nbytes :].decode()
    mover = MoverRecord(
        moves, rated, rank, p, floats[:TALLY], names.split("\0") if names else [], floats[TALLY : TALLY + 3]
    )
    return mover, MoveProbs(shorts[:legal], floats[TALLY + 3 :], shorts[legal:].reshape(legal, len(RATINGS)) / _STEPS)
