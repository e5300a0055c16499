"""Shallow tactics on bitboards: quiescence search, checks, forks, pins, trapped pieces and pawn structure."""

from models.features import inlined, inner
from models.features.bitboards import (
    ALL,
    BISHOP,
    DIAGONALS,
    FILE,
    FILES_BESIDE,
    FRONT,
    FRONT_BESIDE,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    STRAIGHTS,
    THEM,
    US,
    VALUE,
    Ints,
    attack_map,
    attackers,
    attacks,
    bishop_attacks,
    cheapest,
    count,
    in_check,
    king_of,
    lsb,
    material,
    pawn_attacks,
    rook_attacks,
    see,
)
from models.features.rules import can_move, destinations, is_safe, make

MATE = 30
SEARCH_DEPTH = 6
SEARCH_NODES = 24
# A row of the search's stack: a position, its alpha-beta window, the next move to try, and its moves.
_ALPHA, _BETA, _NEXT, _MOVES = 9, 10, 11, 12
STACK_WIDTH = _MOVES + 12


@inlined
def _plain_move(p: Ints, side: int, source: int, target: int) -> int:
    promotes = p[PAWN] >> source & 1 and target >> 3 == 7 - 7 * side
    return source + 64 * target + (4096 * (QUEEN - 1) if promotes else 0)


@inner
def _expand(node: Ints, side: int, leaf: bool, covered: int) -> None:
    """Apply the stand-pat score and list the node's moves: captures in MVV-LVA order, then evasions or promotions.

    `covered` is the squares that `side` attacks, or 0 if they are not known.
    """
    side &= 1
    checked, n = in_check(node, side), _MOVES
    stand_pat = material(node, side) - material(node, 1 - side)
    if not checked or leaf:
        node[_ALPHA] = max(node[_ALPHA], stand_pat)
    if not leaf and node[_ALPHA] < node[_BETA]:
        wanted = 0
        for victim in range(PAWN, KING):
            wanted |= node[victim] & node[THEM - side] if checked or stand_pat + VALUE[victim] > node[_ALPHA] else 0
        if covered or count(wanted) > 2:  # for fewer, it is quicker to look for each one's attackers
            wanted &= covered or attack_map(node, side)[0]
        for victim in range(QUEEN, 0, -1):
            targets = node[victim] & wanted
            while targets and n < STACK_WIDTH - 1:
                target = lsb(targets)
                capturers = attackers(node, target, node[ALL]) & node[US + side]
                if VALUE[cheapest(node, capturers)] > VALUE[victim] + 2 and not checked:
                    capturers *= see(node, target, side, VALUE[victim]) > 0
                while capturers:
                    source = lsb(capturers & node[cheapest(node, capturers)])
                    if is_safe(node, side, source, target):
                        node[n] = _plain_move(node, side, source, target)
                        n += 1
                        break
                    capturers ^= 1 << source
                targets &= targets - 1
        n = _add_quiet_moves(node, side, KING if checked else PAWN, n)
    node[n], node[_NEXT] = 0, _MOVES


@inlined
def _add_quiet_moves(node: Ints, side: int, max_kind: int, n: int) -> int:
    """Append check evasions (`max_kind` is KING) or promotions (PAWN) at index `n`, and return the new end."""
    movers = node[US + side] if max_kind == KING else 0xFF << 48 - 40 * side & node[US + side]
    if not movers & (node[PAWN] | node[max_kind]):
        return n
    # A check is met by a king's step, or by a piece on one of the king's lines.
    useful = attacks(QUEEN, side, king_of(node, side), node[ALL]) & ~node[ALL] if max_kind == KING else ~node[ALL]
    for kind in range(max_kind, 0, -1):
        pieces = node[kind] & movers
        while pieces:
            targets = destinations(node, kind, side, lsb(pieces)) & useful
            while targets and n < STACK_WIDTH - 1:
                if is_safe(node, side, lsb(pieces), lsb(targets)):
                    node[n] = _plain_move(node, side, lsb(pieces), lsb(targets))
                    n += 1
                targets &= targets - 1
            pieces &= pieces - 1
    return n


@inner
def qsearch(p: Ints, side: int, covered: int, stack: Ints) -> int:
    """Return the material lead of `side`, which is to move, after a small quiescence search.

    `covered` is the squares that it attacks.
    """
    for i in range(9):
        stack[0, i] = p[i]
    stack[0, _ALPHA], stack[0, _BETA] = -2 * MATE, 2 * MATE
    _expand(stack[0], side, False, covered)
    depth = nodes = 0
    while True:
        node = stack[depth]
        move = node[node[_NEXT]]
        if move and node[_ALPHA] < node[_BETA]:
            node[_NEXT] += 1
            depth, nodes, child = depth + 1, nodes + 1, stack[depth + 1]
            make(node, side, move, child)
            child[_ALPHA], child[_BETA], side = -node[_BETA], -node[_ALPHA], 1 - side
            _expand(child, side, depth == SEARCH_DEPTH or nodes > SEARCH_NODES, 0)
        elif depth:
            depth, side = depth - 1, 1 - side
            stack[depth, _ALPHA] = max(stack[depth, _ALPHA], -min(node[_ALPHA], node[_BETA]))
        else:
            return int(node[_ALPHA])


@inlined
def _attack_squares(kind: int, side: int, prey: int, occupied: int) -> int:
    """Return the squares from which a piece of this kind would attack one of `prey`."""
    if kind == PAWN:
        return pawn_attacks(prey, 1 - side)
    posts = 0
    while prey:
        posts |= attacks(kind, side, lsb(prey), occupied)
        prey &= prey - 1
    return posts


@inlined
def _threats_of(p: Ints, kind: int, side: int, guarded: int, prey: int, scratch: Ints) -> tuple[int, int, int, int]:
    """Return the `threats` of one kind of piece, which would gain by attacking `prey`."""
    checks = mates = fork = chased = 0
    enemies, pieces = p[THEM - side], p[kind] & p[US + side]
    posts = _attack_squares(kind, side, prey, p[ALL] ^ pieces) if pieces else 0
    if kind == PAWN:  # only those that could reach such a square by a push or a capture
        behind = posts << 8 | posts << 16 if side else posts >> 8 | posts >> 16
        pieces &= behind | pawn_attacks(posts & enemies, 1 - side)
    else:
        posts &= ~pawn_attacks(p[PAWN] & enemies, 1 - side)
    while pieces:
        source = lsb(pieces)
        occupied = p[ALL] ^ 1 << source
        targets = destinations(p, kind, side, source) & posts
        while targets:
            target = lsb(targets)
            targets &= targets - 1
            if guarded >> target & 1:
                near = attackers(p, target, occupied)
                if not near & p[US + side] or VALUE[cheapest(p, near & enemies)] < VALUE[kind]:
                    continue
            hits = attacks(kind, side, target, occupied) & prey
            chased |= hits
            if hits & hits - 1:
                lesser = cheapest(p, hits & ~p[PAWN]) if count(hits & ~p[PAWN]) > 1 else PAWN
                fork = max(fork, VALUE[lesser])
            if hits & p[KING] and is_safe(p, side, source, target):
                checks += 1
                mates |= _mates(p, side, source, target, scratch)
        pieces &= pieces - 1
    return checks, mates, fork, chased


@inner
def _mates(p: Ints, side: int, source: int, target: int, scratch: Ints) -> bool:
    make(p, side, _plain_move(p, side, source, target), scratch)
    return not can_move(scratch, 1 - side)


@inlined
def _joined(a: tuple[int, int, int, int], b: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    return a[0] + b[0], a[1] | b[1], max(a[2], b[2]), a[3] | b[3]


@inner
def threats(p: Ints, side: int, guarded: int, scratch: Ints) -> tuple[int, int, int, int]:
    """Return what `side` could do on the move, given the squares `guarded` that the other side attacks.

    That is: its number of safe checks, whether one mates, the value of its best fork, and the pieces it can chase.
    """
    side &= 1
    enemies = p[THEM - side]
    prey = enemies & (~guarded | p[KING])  # and to each kind, all that are worth more
    found = _threats_of(p, QUEEN, side, guarded, prey, scratch)
    prey |= enemies & p[QUEEN]
    found = _joined(found, _threats_of(p, ROOK, side, guarded, prey, scratch))
    prey |= enemies & p[ROOK]
    found = _joined(found, _threats_of(p, BISHOP, side, guarded, prey, scratch))
    found = _joined(found, _threats_of(p, KNIGHT, side, guarded, prey, scratch))
    return _joined(found, _threats_of(p, PAWN, side, guarded, prey | enemies & ~p[PAWN], scratch))


@inner
def pinned(p: Ints, side: int) -> int:
    """Return the pieces of `side` that are pinned to their king or queen by a less valuable slider."""
    side &= 1
    found, royals = 0, p[US + side] & (p[KING] | p[QUEEN])
    while royals:
        square = lsb(royals) & 63
        queens = p[QUEEN] if p[KING] >> square & 1 else 0
        for kind in range(BISHOP, QUEEN):
            snipers = p[THEM - side] & (p[kind] | queens) & (DIAGONALS[square] if kind == BISHOP else STRAIGHTS[square])
            if snipers:
                sight = attacks(kind, side, square, p[ALL])
                shields = sight & p[US + side]
                snipers &= attacks(kind, side, square, p[ALL] ^ shields) & ~sight
                while snipers:
                    found |= shields & attacks(kind, side, lsb(snipers), p[ALL])
                    snipers &= snipers - 1
        royals &= royals - 1
    return found


@inner
def trapped(p: Ints, side: int, covered: int) -> int:
    """Return the value of the best piece of `side` that hangs and has no square outside `covered`, or 0."""
    side &= 1
    for kind in range(QUEEN, PAWN, -1):
        pieces = p[kind] & p[US + side] & covered
        while pieces:
            stuck = not destinations(p, kind, side, lsb(pieces)) & ~covered
            if stuck and see(p, lsb(pieces), 1 - side, VALUE[kind]):
                return int(VALUE[kind])
            pieces &= pieces - 1
    return 0


@inner
def pawn_shape(p: Ints, side: int) -> tuple[int, int, int]:
    """Return the numbers of doubled and of isolated pawns, and a bitboard of the passed ones."""
    doubled = isolated = passed = 0
    own = pawns = p[PAWN] & p[US + side]
    while pawns:
        square = lsb(pawns)
        doubled += FRONT[side, square] & own != 0
        isolated += FILES_BESIDE[square] & own == 0
        if not (FRONT[side, square] | FRONT_BESIDE[side, square]) & p[PAWN] & ~own:
            passed |= 1 << square
        pawns &= pawns - 1
    return doubled, isolated, passed


@inner
def batteries(p: Ints, kind: int, square: int) -> int:
    """Count our sliders that form a battery with the piece on `square`."""
    partners = rook_attacks(square, p[ALL]) & (p[ROOK] | p[QUEEN]) if kind in (ROOK, QUEEN) else 0
    partners |= bishop_attacks(square, p[ALL]) & (p[BISHOP] | p[QUEEN]) if kind in (BISHOP, QUEEN) else 0
    return count(partners & p[US])


@inner
def faces_king(p: Ints, kind: int, square: int) -> bool:
    """Return whether our piece on `square` would give check on an empty board."""
    return bool(attacks(kind, 0, square, 0) >> king_of(p, 1) & 1)


@inner
def on_file(square: int, pieces: int) -> bool:
    return bool(FILE[square] & pieces)
