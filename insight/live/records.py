"""The packed record that is stored for each ply of a game. `overlay` expands it when somebody looks."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from insight.schema.game import RATINGS
from insight.style.tally import TALLY

Array = NDArray[Any]

# The number of legal moves; then of the last mover: moves so far, whether rated, the move's rank and probability,
# and the size of the style vector.
_HEAD = struct.Struct("<HH?HfH")
_STEPS = 65535


class MoverRecord(NamedTuple):
    """The player who has just moved: their last move's rank and probability, and their game so far."""

    moves: int
    rated: bool
    rank: int
    p: float
    tally: Array
    masters: list[str]
    similarities: Array
    vector: Array  # the style vector of their moves so far


NOBODY = MoverRecord(0, False, 0, 0.0, np.zeros(TALLY), [], np.zeros(3), np.zeros(0))


class MoveProbs(NamedTuple):
    """The legal moves of a position, or of several in a row, with their probabilities."""

    codes: Array
    probs: Array  # [moves], at the rating and clock of the player to move
    by_rating: Array  # [moves, RATINGS]


def pack(movers: Sequence[MoverRecord], legal_moves: MoveProbs, offsets: Sequence[int]) -> list[bytes]:
    """Return one record for each mover. The i-th has the rows `offsets[i]:offsets[i + 1]` of `legal_moves`."""
    by_rating = (legal_moves.by_rating * _STEPS + 0.5).astype("<u2", "C")
    probs, codes = legal_moves.probs.astype("<f4"), legal_moves.codes.astype("<u2")
    return [
        b"".join(
            (
                _HEAD.pack(end - start, mover.moves, mover.rated, mover.rank, mover.p, len(mover.vector)),
                mover.tally.astype("<f4").tobytes(),
                mover.similarities.astype("<f4").tobytes(),
                mover.vector.astype("<f4").tobytes(),
                probs[start:end].tobytes(),
                codes[start:end].tobytes(),
                by_rating[start:end].tobytes(),
                "\0".join(mover.masters).encode(),
            )
        )
        for mover, (start, end) in zip(movers, pairwise(offsets), strict=True)
    ]


def unpack(record: bytes) -> tuple[MoverRecord, MoveProbs]:
    """Return the two parts of a record. Its arrays are read-only views of the bytes."""
    legal, moves, rated, rank, p, size = _HEAD.unpack_from(record)
    floats = np.frombuffer(record, "<f4", TALLY + 3 + size + legal, _HEAD.size)
    shorts = np.frombuffer(record, "<u2", legal * (1 + len(RATINGS)), _HEAD.size + floats.nbytes)
    names = record[_HEAD.size + floats.nbytes + shorts.nbytes :].decode()
    tally, similarities, vector, probs = np.split(floats, [TALLY, TALLY + 3, TALLY + 3 + size])
    mover = MoverRecord(moves, rated, rank, p, tally, names.split("\0") if names else [], similarities, vector)
    return mover, MoveProbs(shorts[:legal], probs, shorts[legal:].reshape(legal, len(RATINGS)) / _STEPS)
