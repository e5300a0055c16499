"""Bitboard attack generation and static exchange evaluation.

A position `p` is nine int64 bitboards, indexed by ALL, the six piece kinds, US and THEM. Side 0 (US) moves up the
board. Squares run from a1 = 0 to h8 = 63, and material is counted in pawns.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from models.features import inlined, inner

Ints = NDArray[Any]
Floats = NDArray[np.float32]

ALL, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, US, THEM = range(9)
VALUE = np.array([0, 1, 3, 3, 5, 9, 20])
_STEPS = [(0, 1), (1, 0), (1, 1), (-1, 1), (0, -1), (-1, 0), (-1, -1), (1, -1)]  # the first four raise the square


def _masks(steps: list[tuple[int, int]], reach: int) -> Ints:
    masks = [0] * 64
    for square in range(64):
        for across, up in steps:
            for n in range(1, reach + 1):
                file, rank = square % 8 + across * n, square // 8 + up * n
                if 0 <= file < 8 and 0 <= rank < 8:
                    masks[square] |= 1 << 8 * rank + file
    return np.array(masks, np.uint64).view(np.int64)


def _adjacent_files(masks: Ints) -> Ints:
    return np.array([(masks[s - 1] if s % 8 else 0) | (masks[s + 1] if s % 8 < 7 else 0) for s in range(64)])


RAYS = np.stack([_masks([step], 7) for step in _STEPS])
KING_ATTACKS = _masks(_STEPS, 1)
KNIGHT_ATTACKS = _masks([(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)], 1)
PAWN_ATTACKS = np.stack([_masks([(-1, up), (1, up)], 1) for up in (1, -1)])
FILE = RAYS[0] | RAYS[4]  # without the square itself
FRONT = RAYS[[0, 4]]
FRONT_BESIDE = np.stack([_adjacent_files(front) for front in FRONT])
FILES_BESIDE = _adjacent_files(FILE | 1 << np.arange(64))
_A_FILE = 0x0101010101010101
_LINES = RAYS[:4] | RAYS[4:]  # the file, rank and diagonals through each square
DIAGONALS, STRAIGHTS = _LINES[2] | _LINES[3], _LINES[0] | _LINES[1]


def _first_rank_attacks(file: int, occupied: int) -> list[int]:
    """Return the files that a rook attacks along a rank."""
    left = max((f for f in range(file) if occupied >> f & 1), default=0)
    right = min((f for f in range(file + 1, 8) if occupied >> f & 1), default=7)
    return [f for f in range(left, right + 1) if f != file]


# Kindergarten bitboards: a product gathers a line's six inner squares, which index its attacks.
_GATHER_FILES, _GATHER_RANKS = 0x0202020202020202, sum(1 << 57 - 7 * rank for rank in range(1, 7))
_REACHED = [[_first_rank_attacks(place, 2 * inner) for inner in range(64)] for place in range(8)]
_ON_EVERY_RANK, _ON_A_FILE = (
    np.array([[sum(map(bits, reached)) for reached in row] for row in _REACHED], np.uint64).view(np.int64)
    for bits in (lambda file: _A_FILE << file, lambda rank: 1 << 8 * rank)
)


def _popcount(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


# Numba's intrinsics take one integer in compiled code, whatever their Python signatures say. `count` is popcount.
count, _lowest, as_int64 = (
    cast(Callable[[int], int], function) for function in (intrinsic(_popcount), trailing_zeros, np.int64)
)


@inlined
def lsb(bits: int) -> int:
    return _lowest(bits)


@inlined
def distance(a: int, b: int) -> int:
    return max(abs((a & 7) - (b & 7)), abs((a >> 3) - (b >> 3)))


@inlined
def _line(direction: int, square: int, occupied: int) -> int:
    """Return a slider's attacks both ways along a rank or diagonal, up to and including the nearest blockers."""
    line = _LINES[direction, square & 63]
    return int(line & _ON_EVERY_RANK[square & 7, (line & occupied) * _GATHER_FILES >> 58 & 63])


@inlined
def rook_attacks(square: int, occupied: int) -> int:
    file = square & 7
    inner = (occupied >> file & _A_FILE >> 8 & ~1) * _GATHER_RANKS >> 58 & 63
    return int(_ON_A_FILE[square >> 3 & 7, inner] << file | _line(1, square, occupied))


@inlined
def bishop_attacks(square: int, occupied: int) -> int:
    return _line(2, square, occupied) | _line(3, square, occupied)


@inlined
def pawn_attacks(pawns: int, side: int) -> int:
    beside = (pawns & ~_A_FILE) >> 1 & ~(_A_FILE << 7) | pawns << 1 & ~_A_FILE
    return beside >> 8 & (1 << 56) - 1 if side else beside << 8


@inlined
def attacks(kind: int, side: int, square: int, occupied: int) -> int:
    if kind == PAWN:
        return int(PAWN_ATTACKS[side & 1, square & 63])
    if kind == KNIGHT:
        return int(KNIGHT_ATTACKS[square & 63])
    if kind == KING:
        return int(KING_ATTACKS[square & 63])
    diagonal = bishop_attacks(square, occupied) if kind != ROOK else 0
    return diagonal | (rook_attacks(square, occupied) if kind != BISHOP else 0)


@inlined
def attackers(p: Ints, square: int, occupied: int) -> int:
    """Return the pieces of both sides that attack `square`."""
    square &= 63  # which spares each lookup Numba's test for a negative index
    pawns = p[PAWN] & (PAWN_ATTACKS[1, square] & p[US] | PAWN_ATTACKS[0, square] & p[THEM])
    sliders = bishop_attacks(square, occupied) & (p[BISHOP] | p[QUEEN])
    sliders |= rook_attacks(square, occupied) & (p[ROOK] | p[QUEEN])
    return int((pawns | KNIGHT_ATTACKS[square] & p[KNIGHT] | KING_ATTACKS[square] & p[KING] | sliders) & occupied)


@inlined
def cheapest(p: Ints, bits: int) -> int:
    """Return the kind of the least valuable piece on the squares `bits`, or 0 if they are empty."""
    kinds = 0
    for kind in range(PAWN, KING + 1):  # branch-free, as these branches would be mispredicted
        kinds |= (bits & p[kind] != 0) << kind
    return lsb(kinds | 256) & 7


@inlined
def king_of(p: Ints, side: int) -> int:
    return lsb(p[KING] & p[US + side]) & 63


@inlined
def in_check(p: Ints, side: int) -> bool:
    return bool(attackers(p, king_of(p, side), p[ALL]) & p[THEM - side])


@inlined
def toggle(p: Ints, kind: int, side: int, square: int) -> None:
    p[ALL] ^= 1 << square
    p[kind] ^= 1 << square
    p[US + side] ^= 1 << square


@inner
def see(p: Ints, square: int, side: int, victim_value: int) -> int:
    """Return the static exchange evaluation: what `side` wins by capturing on `square`, or 0 if it should not."""
    occupied, mover, balance, lower, upper = p[ALL], side & 1, 0, 0, 99
    while True:
        capturers = attackers(p, square, occupied) & p[US + mover]
        if not capturers:
            return lower if mover == side else upper
        balance += victim_value if mover == side else -victim_value
        if mover == side:
            upper = min(upper, balance)
        else:
            lower = max(lower, balance)
        if lower >= upper:
            return lower if mover == side else upper
        kind = cheapest(p, capturers)
        capturers &= p[kind]
        occupied, mover, victim_value = occupied ^ (capturers & -capturers), mover ^ 1, VALUE[kind]


@inner
def attack_map(p: Ints, side: int) -> tuple[int, int]:
    """Return the squares that `side` attacks, and the mobility of its knights, bishops, rooks and queens."""
    own, occupied = p[US + (side & 1)], p[ALL]
    covered, reach = pawn_attacks(p[PAWN] & own, side) | KING_ATTACKS[lsb(p[KING] & own) & 63], 0
    for kind in range(KNIGHT, QUEEN):  # a queen is a bishop and a rook
        pieces = own & (p[kind] if kind == KNIGHT else p[kind] | p[QUEEN])
        while pieces:
            hits = attacks(kind, side, lsb(pieces), occupied)
            covered |= hits
            reach += count(hits & ~own)
            pieces &= pieces - 1
    return covered, reach


@inlined
def hanging(p: Ints, side: int, targets: int) -> tuple[int, int]:
    """Return the largest and the total exchange gain of `side` on the `targets` squares."""
    best = total = 0
    targets &= p[THEM - side] & ~p[KING]
    while targets:
        gain = see(p, lsb(targets), side, VALUE[cheapest(p, targets & -targets)])
        best, total = max(best, gain), total + gain
        targets &= targets - 1
    return best, total


@inlined
def material(p: Ints, side: int) -> int:
    total = 0
    for kind in range(PAWN, KING):
        total += VALUE[kind] * count(p[kind] & p[US + side])
    return total
