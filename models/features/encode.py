"""Positions, named by their game and ply, to the arrays that MoveNet reads."""

import numpy as np

from models.features import entry, inner
from models.features.bitboards import (
    ALL,
    KING,
    PAWN,
    PAWN_ATTACKS,
    THEM,
    US,
    VALUE,
    Floats,
    Ints,
    as_int64,
    attackers,
    cheapest,
    count,
    see,
)
from models.features.move_features import (
    AFTER_WIDTH,
    MOVE_FEATURES,
    NAMES,
    lookahead_features,
    relative_features,
    static_features,
)
from models.features.rules import MAX_MOVES, TURN, legal_moves, mirrored, play, rights_of, view
from models.features.tactics import SEARCH_DEPTH, STACK_WIDTH

HISTORY = 4  # the position and the three before it
FLAGS = 6  # four castling rights, whether White moves, and how far the game has come
# Planes: the mover's pieces and the opponent's, then the squares that each of the last two moves changed, then these.
BOARD_PLANES = 14
_SOURCES, _TARGETS, _OUR_HITS, _THEIR_HITS, _OUR_PAWN_HITS, _THEIR_PAWN_HITS = range(BOARD_PLANES, BOARD_PLANES + 6)
_LOOSE, _GOOD_SOURCES, _GOOD_TARGETS, _ON_BOARD, PLANES = range(BOARD_PLANES + 6, BOARD_PLANES + 11)
_IS_BEST = NAMES.index("is_best")


@inner
def _draw(past: Ints, moves: Ints, features: Floats, planes: Floats) -> None:
    p = past[0]
    for square in range(64):
        plane, kind, side = planes[square], cheapest(p, 1 << square), p[THEM] >> square & 1
        near = attackers(p, square, p[ALL])
        plane[_ON_BOARD] = 1
        plane[_OUR_HITS], plane[_THEIR_HITS] = count(near & p[US]) / 2, count(near & p[THEM]) / 2
        plane[_OUR_PAWN_HITS] = PAWN_ATTACKS[1, square] & p[PAWN] & p[US] != 0
        plane[_THEIR_PAWN_HITS] = PAWN_ATTACKS[0, square] & p[PAWN] & p[THEM] != 0
        for age in range(2):
            plane[12 + age] = (past[age, US] ^ past[age + 1, US] | past[age, THEM] ^ past[age + 1, THEM]) >> square & 1
        if kind:
            plane[kind - 1 + 6 * side] = 1
        if kind and kind < KING and near & p[THEM - side]:
            plane[_LOOSE] = min(4, see(p, square, 1 - side, VALUE[kind])) / 2
    for m in range(len(moves)):
        source, target = planes[moves[m] & 63], planes[moves[m] >> 6 & 63]
        source[_SOURCES] += 0.25
        target[_TARGETS] += 0.25
        source[_GOOD_SOURCES] += 0.25 * features[m, _IS_BEST]
        target[_GOOD_TARGETS] += 0.5 * features[m, _IS_BEST]


@entry
def encode(start: Ints, moves: Ints, firsts: Ints, plies: Ints) -> tuple[Floats, Floats, Ints, Ints, Ints, Floats]:
    """The positions after `moves[firsts[i]:][:plies[i]]`, which must be legal.

    Returns, for each position, its planes, its flags and where its rows begin; then a row for each legal move:
    the move, its (piece, from, to) as the mover sees them, and its facts.
    """
    n = len(plies)
    past, legal = np.empty((n, HISTORY, 9), np.int64), np.empty((n, MAX_MOVES), np.int64)
    flags, offsets = np.zeros((n, FLAGS), np.float32), np.zeros(n + 1, np.int64)
    after, scratch = np.empty((MAX_MOVES, AFTER_WIDTH), np.int64), np.empty(9, np.int64)
    for i in range(n):
        board, black, done = start.copy(), (start[TURN] + plies[i]) & 1, 0
        for age in range(HISTORY - 1, -1, -1):
            while done < plies[i] - age:
                play(board, as_int64(moves[firsts[i] + done]))
                done += 1
            view(board, black, past[i, age])
        offsets[i + 1] = offsets[i] + legal_moves(board, past[i, 0], scratch, legal[i])
        for right in range(4):
            flags[i, right] = rights_of(board) >> right & 1
        flags[i, 4], flags[i, 5] = 1 - black, min(plies[i], 80) / 40
    planes, features = np.zeros((n, 64, PLANES), np.float32), np.zeros((offsets[n], MOVE_FEATURES), np.float32)
    codes, seen = np.empty(offsets[n], np.uint16), np.empty((offsets[n], 3), np.int64)
    stack = np.empty((SEARCH_DEPTH + 1, STACK_WIDTH), np.int64)
    for i in range(n):
        own, rows = legal[i, : offsets[i + 1] - offsets[i]], features[offsets[i] : offsets[i + 1]]
        static_features(past[i], own, after, rows)
        lookahead_features(past[i], own, after, scratch, stack, rows)
        relative_features(rows)
        _draw(past[i], own, rows, planes[i])
        for m in range(len(own)):
            row, source = offsets[i] + m, own[m] & 63
            codes[row] = mirrored(own[m], 1 - int(flags[i, 4]))
            seen[row, 0], seen[row, 1], seen[row, 2] = cheapest(past[i, 0], 1 << source) - 1, source, own[m] >> 6 & 63
    return planes, flags, offsets, codes, seen, features
