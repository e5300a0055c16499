"""What a person sees one step ahead: captures played out, checks, forks, pins, trapped pieces, weak pawns."""

from models.features import inlined, inner
from models.features.bitboards import (
    ALL,
    BISHOP,
    FILE,
    FILES_BESIDE,
    FRONT,
    FRONT_BESIDE,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    THEM,
    US,
    VALUE,
    Ints,
    attackers,
    attacks,
    cheapest,
    count,
    cover,
    diagonal,
    first,
    in_check,
    king_of,
    material,
    pawn_hits,
    see,
    straight,
)
from models.features.rules import can_move, destinations, is_safe, make

MATE = 30
SEARCH_DEPTH = 6
SEARCH_NODES = 24
# A row of the search's stack: a position, its window, the next move to try, and its moves.
_ALPHA, _BETA, _NEXT, _MOVES = 9, 10, 11, 12
STACK_WIDTH = _MOVES + 12


@inlined
def _plain_move(p: Ints, side: int, source: int, target: int) -> int:
    promotes = p[PAWN] >> source & 1 and target >> 3 == 7 - 7 * side
    return source + 64 * target + (4096 * (QUEEN - 1) if promotes else 0)


@inner
def _open(node: Ints, side: int, last: bool) -> None:
    """Let `side` stand pat, or list what it must try: replies to check, or captures, the dearest victim first."""
    checked, n = in_check(node, side), _MOVES
    standing = material(node, side) - material(node, 1 - side)
    if not checked or last:
        node[_ALPHA] = max(node[_ALPHA], standing)
    if not last and node[_ALPHA] < node[_BETA]:
        in_reach = cover(node, side)[0] & node[THEM - side]
        for victim in range(QUEEN, 0, -1):
            targets = node[victim] & in_reach if checked or standing + VALUE[victim] > node[_ALPHA] else 0
            while targets and n < STACK_WIDTH - 1:
                target = first(targets)
                takers = attackers(node, target, node[ALL]) & node[US + side]
                if VALUE[cheapest(node, takers)] > VALUE[victim] + 2 and not checked:
                    takers *= see(node, target, side, VALUE[victim]) > 0
                while takers:
                    source = first(takers & node[cheapest(node, takers)])
                    if is_safe(node, side, source, target):
                        node[n] = _plain_move(node, side, source, target)
                        n += 1
                        break
                    takers ^= 1 << source
                targets &= targets - 1
        n = _add_quiet_moves(node, side, KING if checked else PAWN, n)
    node[n], node[_NEXT] = 0, _MOVES


@inner
def _add_quiet_moves(node: Ints, side: int, dearest: int, n: int) -> int:
    """Every escape from check or, with pawns alone, the promotions."""
    movers = node[US + side] if dearest == KING else 0xFF << 48 - 40 * side & node[US + side]
    if not movers & (node[PAWN] | node[dearest]):
        return n
    # A check is met by a king's step, or by a piece on one of the king's lines.
    useful = attacks(QUEEN, side, king_of(node, side), node[ALL]) & ~node[ALL] if dearest == KING else ~node[ALL]
    for kind in range(dearest, 0, -1):
        pieces = node[kind] & movers
        while pieces:
            targets = destinations(node, kind, side, first(pieces)) & useful
            while targets and n < STACK_WIDTH - 1:
                if is_safe(node, side, first(pieces), first(targets)):
                    node[n] = _plain_move(node, side, first(pieces), first(targets))
                    n += 1
                targets &= targets - 1
            pieces &= pieces - 1
    return n


@inner
def qsearch(p: Ints, side: int, stack: Ints) -> int:
    """The material lead of `side`, to move, once the captures are played out: a small quiescence search."""
    for i in range(9):
        stack[0, i] = p[i]
    stack[0, _ALPHA], stack[0, _BETA] = -2 * MATE, 2 * MATE
    _open(stack[0], side, False)
    depth = nodes = 0
    while True:
        node = stack[depth]
        move = node[node[_NEXT]]
        if move and node[_ALPHA] < node[_BETA]:
            node[_NEXT] += 1
            depth, nodes, child = depth + 1, nodes + 1, stack[depth + 1]
            make(node, side, move, child)
            child[_ALPHA], child[_BETA], side = -node[_BETA], -node[_ALPHA], 1 - side
            _open(child, side, depth == SEARCH_DEPTH or nodes > SEARCH_NODES)
        elif depth:
            depth, side = depth - 1, 1 - side
            stack[depth, _ALPHA] = max(stack[depth, _ALPHA], -min(node[_ALPHA], node[_BETA]))
        else:
            return int(node[_ALPHA])


@inlined
def _posts(kind: int, side: int, prey: int, occupied: int) -> int:
    """The squares from which such a piece would attack some prey."""
    if kind == PAWN:
        return pawn_hits(prey, 1 - side)
    posts = 0
    while prey:
        posts |= attacks(kind, side, first(prey), occupied)
        prey &= prey - 1
    return posts


@inner
def chances(p: Ints, side: int, guarded: int, scratch: Ints) -> tuple[int, int, int, int]:
    """If `side` were to move: its safe checks, whether one mates, its best fork, and the pieces it can chase.

    `guarded` is what the other side attacks.
    """
    checks = mates = fork = chased = 0
    enemies, king = p[THEM - side], p[KING] & p[THEM - side]
    for kind in range(PAWN, KING):
        prey = enemies & ~guarded | king
        for dearer in range(max(kind + 1, ROOK if kind == KNIGHT else 0), KING):
            prey |= enemies & p[dearer]
        pieces = p[kind] & p[US + side]
        posts = _posts(kind, side, prey, p[ALL] ^ pieces) if pieces else 0
        if kind == PAWN:  # only those that could step or take their way to a post
            behind = posts << 8 | posts << 16 if side else posts >> 8 | posts >> 16
            pieces &= behind | pawn_hits(posts & enemies, 1 - side)
        while pieces:
            source = first(pieces)
            occupied = p[ALL] ^ 1 << source
            targets = destinations(p, kind, side, source) & posts
            while targets:
                target = first(targets)
                targets &= targets - 1
                hits = attacks(kind, side, target, occupied) & prey
                if not hits:
                    continue
                if guarded >> target & 1:
                    near = attackers(p, target, occupied)
                    taker = cheapest(p, near & enemies)
                    if not near & p[US + side] or VALUE[taker] < VALUE[kind]:
                        continue
                chased |= hits
                if hits & hits - 1:
                    lesser = cheapest(p, hits & ~p[PAWN]) if count(hits & ~p[PAWN]) > 1 else PAWN
                    fork = max(fork, VALUE[lesser])
                if hits & king and is_safe(p, side, source, target):
                    checks += 1
                    make(p, side, _plain_move(p, side, source, target), scratch)
                    mates |= not can_move(scratch, 1 - side)
            pieces &= pieces - 1
    return checks, mates, fork, chased


@inner
def pinned(p: Ints, side: int) -> int:
    """The pieces that shield their king or queen from a cheaper line piece."""
    found, royals = 0, p[US + side] & (p[KING] | p[QUEEN])
    while royals:
        square = first(royals)
        queens = p[QUEEN] if p[KING] >> square & 1 else 0
        for kind in (BISHOP, ROOK):
            sight = attacks(kind, side, square, p[ALL])
            shields = sight & p[US + side]
            snipers = attacks(kind, side, square, p[ALL] ^ shields) & ~sight & p[THEM - side] & (p[kind] | queens)
            while snipers:
                found |= shields & attacks(kind, side, first(snipers), p[ALL])
                snipers &= snipers - 1
        royals &= royals - 1
    return found


@inner
def trapped(p: Ints, side: int, covered: int) -> int:
    """The dearest piece of `side` that is lost where it stands and has no square outside `covered`."""
    for kind in range(QUEEN, PAWN, -1):
        pieces = p[kind] & p[US + side] & covered
        while pieces:
            stuck = not destinations(p, kind, side, first(pieces)) & ~covered
            if stuck and see(p, first(pieces), 1 - side, VALUE[kind]):
                return int(VALUE[kind])
            pieces &= pieces - 1
    return 0


@inner
def pawn_shape(p: Ints, side: int) -> tuple[int, int, int]:
    """How many of a side's pawns are doubled, how many are isolated, and which are passed."""
    doubled = isolated = passed = 0
    own = pawns = p[PAWN] & p[US + side]
    while pawns:
        square = first(pawns)
        doubled += FRONT[side, square] & own != 0
        isolated += FILES_BESIDE[square] & own == 0
        if not (FRONT[side, square] | FRONT_BESIDE[side, square]) & p[PAWN] & ~own:
            passed |= 1 << square
        pawns &= pawns - 1
    return doubled, isolated, passed


@inner
def batteries(p: Ints, kind: int, square: int) -> int:
    """How many of our line pieces stand on one line with this one and move along it."""
    partners = straight(square, p[ALL]) & (p[ROOK] | p[QUEEN]) if kind in (ROOK, QUEEN) else 0
    partners |= diagonal(square, p[ALL]) & (p[BISHOP] | p[QUEEN]) if kind in (BISHOP, QUEEN) else 0
    return count(partners & p[US])


@inner
def faces_king(p: Ints, kind: int, square: int) -> bool:
    """Whether the piece would give check on an empty board."""
    return bool(attacks(kind, 0, square, 0) >> king_of(p, 1) & 1)


@inner
def on_file(square: int, pieces: int) -> bool:
    return bool(FILE[square] & pieces)
