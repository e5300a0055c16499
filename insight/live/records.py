"""The packed record that is stored for each ply of a game. `overlay` expands it when somebody looks.

A game that nobody has opened has brief records: a style vector at each checkpoint, and nothing at other plies.
"""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from insight.schema.game import RATINGS
from insight.style.tally import TALLY
from models.inference.checkpoints import checkpoint

Array = NDArray[Any]

# The number of legal moves; then of the last mover: moves so far, whether rated, the move's rank and probability,
# and the size of the style vector.
_HEAD = struct.Struct("<HH?HfH")
_STEPS = 65535
_VECTOR_STEPS = 32767


class MoverRecord(NamedTuple):
    """The player who has just moved: their last move's rank and probability, and their game so far."""

    moves: int
    rated: bool
    rank: int
    p: float
    tally: Array
    vector: Array  # the style vector of their first `checkpoint(moves)` moves


NOBODY = MoverRecord(0, False, 0, 0.0, np.zeros(TALLY), np.zeros(0))


class MoveProbs(NamedTuple):
    """The legal moves of a position, or of several in a row, with their probabilities."""

    codes: Array
    probs: Array  # [moves], at the rating and clock of the player to move
    by_rating: Array  # [moves, RATINGS]


_NO_MOVES = MoveProbs(np.zeros(0, np.uint16), np.zeros(0), np.zeros((0, len(RATINGS))))


def pack(movers: Sequence[MoverRecord], legal_moves: MoveProbs, offsets: Sequence[int]) -> list[bytes]:
    """Return one record for each mover. The i-th has the rows `offsets[i]:offsets[i + 1]` of `legal_moves`."""
    by_rating = (legal_moves.by_rating * _STEPS + 0.5).astype("<u2", "C")
    probs, codes = legal_moves.probs.astype("<f4"), legal_moves.codes.astype("<u2")
    return [
        b"".join(
            (
                _HEAD.pack(end - start, mover.moves, mover.rated, mover.rank, mover.p, len(mover.vector)),
                _whole(mover.vector).tobytes(),
                mover.tally.astype("<f4").tobytes(),
                probs[start:end].tobytes(),
                codes[start:end].tobytes(),
                by_rating[start:end].tobytes(),
            )
        )
        for mover, (start, end) in zip(movers, pairwise(offsets), strict=True)
    ]


def pack_brief(moves: Sequence[int], vectors: Array) -> list[bytes]:
    """Return the brief records of players who have made so many moves. Those at a checkpoint each have a vector."""
    whole, size = iter(_whole(vectors)), vectors.shape[1]
    return [
        _HEAD.pack(0, count, False, 0, 0, size) + next(whole).tobytes() if checkpoint(count) == count else b""
        for count in moves
    ]


def unpack(record: bytes) -> tuple[MoverRecord, MoveProbs]:
    """Return the two parts of a record. What a brief one lacks is zero or empty. Its arrays may be read-only."""
    if not record:
        return NOBODY, _NO_MOVES
    legal, moves, rated, rank, p, size = _HEAD.unpack_from(record)
    vector, start = np.frombuffer(record, "<i2", size, _HEAD.size) / np.float32(_VECTOR_STEPS), _HEAD.size + 2 * size
    if start == len(record):
        return NOBODY._replace(moves=moves, vector=vector), _NO_MOVES
    floats = np.frombuffer(record, "<f4", TALLY + legal, start)
    shorts = np.frombuffer(record, "<u2", legal * (1 + len(RATINGS)), start + floats.nbytes)
    mover = MoverRecord(moves, rated, rank, p, floats[:TALLY], vector)
    return mover, MoveProbs(shorts[:legal], floats[TALLY:], shorts[legal:].reshape(legal, len(RATINGS)) / _STEPS)


def _whole(vectors: Array) -> Array:
    whole: Array = np.rint(vectors * _VECTOR_STEPS).astype("<i2")
    return whole
