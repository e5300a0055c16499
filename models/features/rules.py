"""Legal move generation, making moves, and fast parsers for UCI and plain SAN.

A move is `from + 64 * to + 4096 * promotion` (1-4 for NBRQ), and castling is the king's two steps. A board is 67 bytes:
the squares (0 empty, 1-6 White's PNBRQK, 7-12 Black's), then castling rights, en passant square and turn.
"""

import numpy as np

from models.features import entry, inlined, inner
from models.features.bitboards import (
    ALL,
    KING,
    KING_ATTACKS,
    PAWN,
    PAWN_ATTACKS,
    ROOK,
    THEM,
    US,
    Ints,
    as_int64,
    attackers,
    attacks,
    cheapest,
    in_check,
    king_of,
    lsb,
    toggle,
)

MAX_MOVES = 256  # no position has more than 218
RIGHTS, PASSANT, TURN = 64, 65, 66  # rights are bits: White short, White long, Black short, Black long
START = np.array(
    [4, 2, 3, 5, 6, 3, 2, 4] + [1] * 8 + [0] * 32 + [7] * 8 + [10, 8, 9, 11, 12, 9, 8, 10, 15, 0, 0], np.int8
)
_RIGHTS_LOST = np.zeros(64, np.int8)
_RIGHTS_LOST[[7, 0, 4, 63, 56, 60]] = 1, 2, 3, 4, 8, 12
_KIND_OF_LETTER = np.zeros(256, np.int64)
_KIND_OF_LETTER[list(b"NBRQK")] = 2, 3, 4, 5, 6
_PROMOTION_OF_LETTER = np.zeros(256, np.int64)
_PROMOTION_OF_LETTER[list(b"nbrq")] = 1, 2, 3, 4
_LAST_RANKS = 0xFF | -(1 << 56)


@inner
def play(board: Ints, move: int) -> None:
    source, target, promotion = move & 63, move >> 6 & 63, move >> 12
    piece = board[source]
    kind = piece - 6 if piece > 6 else piece
    if kind == PAWN and source & 7 != target & 7 and not board[target]:
        board[source & 56 | target & 7] = 0
    if kind == KING and abs(source - target) == 2:
        corner = source | 7 if target > source else source & 56
        board[(source + target) >> 1], board[corner] = board[corner], 0
    board[source], board[target] = 0, piece + promotion
    board[RIGHTS] &= ~(_RIGHTS_LOST[source] | _RIGHTS_LOST[target])
    board[PASSANT] = (source + target) >> 1 if kind == PAWN and abs(source - target) == 16 else 0
    board[TURN] ^= 1


@inner
def view(board: Ints, black: int, p: Ints) -> None:
    """Fill the bitboards `p` with the board as one player sees it: ranks are mirrored for Black."""
    for i in range(9):
        p[i] = 0
    for square in range(64):
        piece = board[square]
        if piece:
            toggle(p, piece - 6 if piece > 6 else piece, (piece > 6) ^ black, square ^ 56 * black)


@inner
def mirrored(move: int, black: int) -> int:
    return move ^ (56 + 64 * 56) * black


@inner
def rights_of(board: Ints) -> int:
    """Return the castling rights, with the mover's in the two low bits."""
    rights = int(board[RIGHTS])
    return rights >> 2 | (rights & 3) << 2 if board[TURN] else rights


@inlined
def make(p: Ints, side: int, move: int, after: Ints) -> int:
    """Fill `after` with the position after a move, and return the kind of piece captured, or 0."""
    source, target, promotion = move & 63, move >> 6 & 63, move >> 12
    for i in range(9):
        after[i] = p[i]
    kind, taken = cheapest(p, 1 << source), cheapest(p, 1 << target)
    if taken:
        toggle(after, taken, 1 - side, target)
    elif kind == PAWN and source & 7 != target & 7:
        taken = PAWN
        toggle(after, PAWN, 1 - side, source & 56 | target & 7)
    if kind == KING and abs(source - target) == 2:
        toggle(after, ROOK, side, source | 7 if target > source else source & 56)
        toggle(after, ROOK, side, (source + target) >> 1)
    toggle(after, kind, side, source)
    toggle(after, kind + promotion, side, target)
    return taken


@inlined
def destinations(p: Ints, kind: int, side: int, square: int) -> int:
    """Return a piece's pseudo-legal target squares, without castling and en passant."""
    if kind != PAWN:
        return int(attacks(kind, side, square, p[ALL]) & ~p[US + side])
    step = 8 - 16 * side
    pushes = 1 << square + step & ~p[ALL]
    if pushes and square >> 3 == 1 + 5 * side:
        pushes |= 1 << square + 2 * step & ~p[ALL]
    return int(pushes | PAWN_ATTACKS[side, square] & p[THEM - side])


@inlined
def is_safe(p: Ints, side: int, source: int, target: int) -> bool:
    """Return whether a move other than castling or en passant leaves the mover's king out of check."""
    king = target if p[KING] >> source & 1 else king_of(p, side)
    return not attackers(p, king, p[ALL] ^ 1 << source | 1 << target) & p[THEM - side] & ~(1 << target)


@inner
def can_move(p: Ints, side: int) -> bool:
    """Return whether `side` has a legal move other than en passant."""
    for kind in range(KING, 0, -1):
        pieces = p[kind] & p[US + side]
        while pieces:
            targets = destinations(p, kind, side, lsb(pieces))
            while targets:
                if is_safe(p, side, lsb(pieces), lsb(targets)):
                    return True
                targets &= targets - 1
            pieces &= pieces - 1
    return False


@inner
def _may_castle(p: Ints, between: int, crossed: int, target: int) -> bool:
    if p[ALL] & between or in_check(p, 0):
        return False
    return not (attackers(p, crossed, p[ALL]) | attackers(p, target, p[ALL])) & p[THEM]


@inner
def legal_moves(board: Ints, p: Ints, scratch: Ints, moves: Ints) -> int:
    """Fill `p` and `moves` as the player to move sees them, and return the number of moves."""
    view(board, board[TURN], p)
    n, pieces = 0, p[US]
    while pieces:
        source = lsb(pieces)
        kind = cheapest(p, 1 << source)
        targets = destinations(p, kind, 0, source)
        while targets:
            if is_safe(p, 0, source, lsb(targets)):
                promotes = kind == PAWN and targets & -targets & _LAST_RANKS != 0
                for promotion in range(1 if promotes else 0, 5 if promotes else 1):
                    moves[n] = source + 64 * lsb(targets) + 4096 * promotion
                    n += 1
            targets &= targets - 1
        pieces &= pieces - 1
    if board[PASSANT]:
        target = board[PASSANT] ^ 56 * board[TURN]
        pieces = PAWN_ATTACKS[1, target] & p[PAWN] & p[US]
        while pieces:
            moves[n] = lsb(pieces) + 64 * target
            make(p, 0, moves[n], scratch)
            n += not in_check(scratch, 0)
            pieces &= pieces - 1
    for right, between, crossed, target in ((1, 0b01100000, 5, 6), (2, 0b00001110, 3, 2)):
        if rights_of(board) & right and _may_castle(p, between, crossed, target):
            moves[n] = 4 + 64 * target
            n += 1
    return n


@inlined
def flights(p: Ints, side: int, covered: int) -> int:
    return int(KING_ATTACKS[king_of(p, side)] & ~p[US + side] & ~covered)


@entry
def first_illegal(start: Ints, moves: Ints, starts: Ints, trusted: Ints) -> Ints:
    """Return the ply of each game's first illegal move, or -1. Its first `trusted[game]` plies are not checked."""
    found = np.full(len(trusted), -1)
    p, scratch, legal = np.empty(9, np.int64), np.empty(9, np.int64), np.empty(MAX_MOVES, np.int64)
    for game in range(len(trusted)):
        board = start.copy()
        for ply in range(starts[game + 1] - starts[game]):
            move = as_int64(moves[starts[game] + ply])
            if (
                ply >= trusted[game]
                and mirrored(move, board[TURN]) not in legal[: legal_moves(board, p, scratch, legal)]
            ):
                found[game] = ply
                break
            play(board, move)
    return found


@entry
def boards_at(start: Ints, moves: Ints, firsts: Ints, plies: Ints) -> Ints:
    """Return the squares [n, 64] after `moves[firsts[i]:][:plies[i]]`, which must be legal."""
    boards = np.empty((len(plies), 64), np.int8)
    for i in range(len(plies)):
        board = start.copy()
        for ply in range(plies[i]):
            play(board, as_int64(moves[firsts[i] + ply]))
        for square in range(64):
            boards[i, square] = board[square]
    return boards


@inner
def _resolve(word: Ints, black: int, p: Ints, legal: Ints) -> int:
    """Return the one legal move that a SAN word names, or -1."""
    kind, promotion, castling = max(PAWN, _KIND_OF_LETTER[word[0]]), 0, 0
    file = rank = from_file = from_rank = -1
    for i in range(len(word)):
        letter = word[i]
        if ord("a") <= letter <= ord("h"):
            from_file, file = file, letter - ord("a")
        elif ord("1") <= letter <= ord("8"):
            from_rank, rank = rank, (letter - ord("1")) ^ 7 * black
        elif letter == ord("O"):
            castling += 1
        elif i and _KIND_OF_LETTER[letter]:
            promotion = _KIND_OF_LETTER[letter] - 1
        elif i and letter not in (ord("x"), ord("+"), ord("#"), ord("="), ord("-")):
            return -1
    if castling:
        kind, from_file, file, rank = KING, 4, 6 if castling == 2 else 2, 0
    elif kind == PAWN and from_file < 0:
        from_file = file
    found = -1
    for move in legal:
        source = move & 63
        named = p[kind] >> source & 1 and from_file in (-1, source & 7) and from_rank in (-1, source >> 3)
        if named and min(file, rank) >= 0 and move >> 6 == file + 8 * rank + 64 * promotion:
            if found >= 0:
                return -1
            found = move
    return found


@entry
def moves_from_san(text: Ints, moves: Ints) -> bool:
    """Parse `len(moves)` SAN words, each followed by a space, into `moves`. Return False if one is not a legal move."""
    board, p, scratch = START.copy(), np.empty(9, np.int64), np.empty(9, np.int64)
    legal, begin = np.empty(MAX_MOVES, np.int64), 0
    for ply in range(len(moves)):
        end = begin + 1
        while text[end] != ord(" "):
            end += 1
        move = _resolve(text[begin:end], board[TURN], p, legal[: legal_moves(board, p, scratch, legal)])
        if move < 0:
            return False
        moves[ply] = mirrored(move, board[TURN])
        play(board, as_int64(moves[ply]))
        begin = end + 1
    return True


@entry
def moves_from_uci(text: Ints, moves: Ints) -> bool:
    """Parse `len(moves)` UCI words, each followed by a space, into `moves`. Return False if it is other text."""
    at = 0
    for ply in range(len(moves)):
        if at + 4 >= len(text):
            return False
        move = 0
        for place in range(4):
            digit = text[at + place] - (ord("1") if place & 1 else ord("a"))
            if not 0 <= digit < 8:
                return False
            move |= digit << 3 * place
        promotion = _PROMOTION_OF_LETTER[text[at + 4]]
        moves[ply], at = move | promotion << 12, at + 5 + (promotion > 0)
        if at > len(text) or text[at - 1] != ord(" "):
            return False
    return at == len(text) or not len(moves)
