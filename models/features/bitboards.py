"""Attacks and exchanges on bitboards.

A position `p` is nine bitboards: all pieces, the six kinds, and the two sides. Side 0 moves up the board.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from models.features import inlined, inner

Ints = NDArray[Any]
Floats = NDArray[np.float32]

ALL, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, US, THEM = range(9)
VALUE = np.array([0, 1, 3, 3, 5, 9, 20])
_STEPS = [(0, 1), (1, 0), (1, 1), (-1, 1), (0, -1), (-1, 0), (-1, -1), (1, -1)]  # the first four run up the indices


def _masks(steps: list[tuple[int, int]], reach: int) -> Ints:
    table = [0] * 64
    for square in range(64):
        for across, up in steps:
            for n in range(1, reach + 1):
                file, rank = square % 8 + across * n, square // 8 + up * n
                if 0 <= file < 8 and 0 <= rank < 8:
                    table[square] |= 1 << 8 * rank + file
    return np.array(table, np.uint64).view(np.int64)


def _beside(table: Ints) -> Ints:
    return np.array([(table[s - 1] if s % 8 else 0) | (table[s + 1] if s % 8 < 7 else 0) for s in range(64)])


RAYS = np.stack([_masks([step], 7) for step in _STEPS])
KING_HITS = _masks(_STEPS, 1)
KNIGHT_HITS = _masks([(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)], 1)
PAWN_HITS = np.stack([_masks([(-1, up), (1, up)], 1) for up in (1, -1)])
FILE = RAYS[0] | RAYS[4]  # without the square itself
FRONT = RAYS[[0, 4]]
FRONT_BESIDE = np.stack([_beside(front) for front in FRONT])
FILES_BESIDE = _beside(FILE | 1 << np.arange(64))
_A_FILE = 0x0101010101010101


def _population(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


# Compiled code calls these with one number, whatever their Python types say.
count, _lowest, _leading, wide = (
    cast(Callable[[int], int], function)
    for function in (intrinsic(_population), trailing_zeros, leading_zeros, np.int64)
)


@inlined
def first(bits: int) -> int:
    return _lowest(bits)


@inlined
def distance(a: int, b: int) -> int:
    return max(abs((a & 7) - (b & 7)), abs((a >> 3) - (b >> 3)))


@inlined
def _line(direction: int, square: int, occupied: int) -> int:
    """Both ways along a line, up to the first piece: taking the lower blocker from the upper fills the gap."""
    up, down = RAYS[direction, square & 63], RAYS[direction + 4, square & 63]
    above, below = up & occupied, 1 << 63 - _leading(down & occupied | 1)
    return int((up | down) & (above ^ above - below))


@inlined
def straight(square: int, occupied: int) -> int:
    return _line(0, square, occupied) | _line(1, square, occupied)


@inlined
def diagonal(square: int, occupied: int) -> int:
    return _line(2, square, occupied) | _line(3, square, occupied)


@inlined
def pawn_hits(pawns: int, side: int) -> int:
    """What a whole set of pawns attacks."""
    beside = (pawns & ~_A_FILE) >> 1 & ~(_A_FILE << 7) | pawns << 1 & ~_A_FILE
    return beside >> 8 & (1 << 56) - 1 if side else beside << 8


@inlined
def attacks(kind: int, side: int, square: int, occupied: int) -> int:
    if kind == PAWN:
        return int(PAWN_HITS[side, square])
    if kind == KNIGHT:
        return int(KNIGHT_HITS[square])
    if kind == KING:
        return int(KING_HITS[square])
    return (diagonal(square, occupied) if kind != ROOK else 0) | (straight(square, occupied) if kind != BISHOP else 0)


@inlined
def attackers(p: Ints, square: int, occupied: int) -> int:
    """The pieces of both sides that bear on a square."""
    pawns = p[PAWN] & (PAWN_HITS[1, square] & p[US] | PAWN_HITS[0, square] & p[THEM])
    sliders = diagonal(square, occupied) & (p[BISHOP] | p[QUEEN]) | straight(square, occupied) & (p[ROOK] | p[QUEEN])
    return int((pawns | KNIGHT_HITS[square] & p[KNIGHT] | KING_HITS[square] & p[KING] | sliders) & occupied)


@inlined
def cheapest(p: Ints, bits: int) -> int:
    """The kind of the cheapest piece on these squares, or 0."""
    kinds = 0
    for kind in range(PAWN, KING + 1):  # without branches, which a processor could not foretell
        kinds |= (bits & p[kind] != 0) << kind
    return first(kinds | 256) & 7


@inlined
def king_of(p: Ints, side: int) -> int:
    return first(p[KING] & p[US + side]) & 63


@inner
def in_check(p: Ints, side: int) -> bool:
    return bool(attackers(p, king_of(p, side), p[ALL]) & p[THEM - side])


@inlined
def toggle(p: Ints, kind: int, side: int, square: int) -> None:
    p[ALL] ^= 1 << square
    p[kind] ^= 1 << square
    p[US + side] ^= 1 << square


@inner
def see(p: Ints, square: int, side: int, prize: int) -> int:
    """What `side` wins by starting to capture on `square`, with either side free to stop."""
    occupied, mover, balance, least, most = p[ALL], side, 0, 0, 99
    while True:
        takers = attackers(p, square, occupied) & p[US + mover]
        if not takers:
            return least if mover == side else most
        balance += prize if mover == side else -prize
        if mover == side:
            most = min(most, balance)
        else:
            least = max(least, balance)
        if least >= most:
            return least if mover == side else most
        kind = cheapest(p, takers)
        takers &= p[kind]
        occupied, mover, prize = occupied ^ (takers & -takers), 1 - mover, VALUE[kind]


@inner
def cover(p: Ints, side: int) -> tuple[int, int]:
    """The squares that a side attacks, and how many moves its pieces have."""
    covered, reach = pawn_hits(p[PAWN] & p[US + side], side) | KING_HITS[king_of(p, side)], 0
    for kind in range(KNIGHT, KING):
        pieces = p[kind] & p[US + side]
        while pieces:
            hits = attacks(kind, side, first(pieces), p[ALL])
            covered |= hits
            reach += count(hits & ~p[US + side])
            pieces &= pieces - 1
    return covered, reach


@inner
def loose(p: Ints, side: int, targets: int) -> tuple[int, int]:
    """The best and the total that `side` can win among the `targets` squares."""
    best = total = 0
    targets &= p[THEM - side] & ~p[KING]
    while targets:
        gain = see(p, first(targets), side, VALUE[cheapest(p, targets & -targets)])
        best, total = max(best, gain), total + gain
        targets &= targets - 1
    return best, total


@inlined
def material(p: Ints, side: int) -> int:
    total = 0
    for kind in range(PAWN, KING):
        total += VALUE[kind] * count(p[kind] & p[US + side])
    return total
