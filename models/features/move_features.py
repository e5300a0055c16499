"""The hand-written features of each legal move, from the mover's point of view. NAMES lists the columns.

Each function fills its own columns of `out` [moves, MOVE_FEATURES]. `past` holds the current position `p` and the three
before it. `q` is the position after the move from square `a` to `b`, and a suffix 2 or 3 marks a value taken there.
`after` holds each move's `q`, and then the squares that each side attacks there.
"""

import numpy as np

from models.features import inlined, inner
from models.features.bitboards import (
    ALL,
    FRONT,
    FRONT_BESIDE,
    KING,
    KING_ATTACKS,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    THEM,
    US,
    VALUE,
    Floats,
    Ints,
    attack_map,
    attackers,
    attacks,
    cheapest,
    count,
    distance,
    hanging,
    king_of,
    lsb,
    material,
    see,
)
from models.features.rules import can_move, flights, make
from models.features.tactics import batteries, faces_king, on_file, pawn_shape, pinned, qsearch, threats, trapped

_KINDS = ("nothing", "pawn", "knight", "bishop", "rook", "queen", "king")
# Each line of names matches one call of `_put` below.
_MEASURES = """
    net was_losing was_en_prise losing risk_before risk leaves_loose total_risk_change
    lessens_risk adds_risk win_before win total_win_change threat threatens second_threats
    check discovered_check check_without_flight flights castles queens underpromotes
    attackers_after defenders_after attackers_before defenders_before
    reach_change their_reach_change safe_squares_after safe_squares_before
    king_zone_after king_zone_before own_king_zone_change
    to_their_king from_their_king to_own_king to_last_move from_last_move length advance
    takes_last_mover recapture_value hits_last_mover was_hit_by_last_mover guards_last_target fills_last_source
    moves_again goes_back takes_earlier_mover guards_own_last_mover just_lost
    xrays_royal xrays_rook guards_attacked guarded_attacked
    no_pawn_ahead no_own_pawn_on_file no_enemy_pawn_on_file
    blocked rank off_centre lead pieces_left in_check king_exposure
    mates stalemates repeats
    their_checks their_checks_change allows_mate stops_mate their_fork their_fork_change can_be_chased
    our_checks our_checks_change threatens_mate our_fork our_fork_change chase_change
    our_pins_change their_pins_change was_pinned gets_pinned hits_pinned traps gets_trapped
    our_doubled_change our_isolated_change our_passed_change
    their_doubled_change their_isolated_change their_passed_change
    outpost batteries faces_king stops_passer backs_passer nears_enemy_pawn
    settled settled_loses settled_wins
    behind_best is_best pawn_behind piece_behind share_of_best
"""
NAMES = (
    *(f"moves_{kind}" for kind in _KINDS[1:]),
    *(f"{role}_{kind}" for role in ("takes", "fled", "exposed_to", "guarded_by") for kind in _KINDS),
    *(f"net_{pawns:+}" for pawns in range(-3, 4)),
    *(f"hits_{kind}" for kind in _KINDS[1:6]),
    *_MEASURES.split(),
)
MOVE_FEATURES = len(NAMES)
_OURS, _THEIRS, AFTER_WIDTH = 9, 10, 11
_TAKES, _FLED, _EXPOSED, _GUARDED, _NET, _HITS, _STATIC, _LOOKAHEAD, _SETTLED, _RELATIVE = (
    NAMES.index(name)
    for name in (
        *("takes_nothing", "fled_nothing", "exposed_to_nothing", "guarded_by_nothing", "net_+0", "hits_pawn"),
        *("net", "mates", "settled", "behind_best"),
    )
)
_APART = np.abs(np.indices((8, 8)).reshape(2, 64, 1) - np.indices((8, 8)).reshape(2, 1, 64)).max(0)
_WITHIN = (_APART[:, None] <= np.arange(8)[:, None]) @ (1 << np.arange(64))  # [square, radius]: a bitboard


@inlined
def _put(row: Floats, start: int, values: tuple[float, ...]) -> int:
    for i in range(len(values)):
        row[start + i] = values[i]
    return start + len(values)


@inlined
def _clip(value: int, limit: int) -> int:
    return min(limit, max(-limit, value))


@inlined
def _nearest(square: int, pieces: int) -> int:
    """Return the distance to the nearest of the pieces, or 7 if there is none."""
    nearest = 0
    for radius in range(7):
        nearest += _WITHIN[square, radius] & pieces == 0
    return nearest


# fmt: off
@inner
def static_features(past: Ints, moves: Ints, after: Ints, out: Floats) -> None:
    """Fill `after`, and the features of exchanges, threats, king safety and the relation to the last moves."""
    p = past[0]
    their_to, their_from = p[THEM] & ~past[1, THEM], past[1, THEM] & ~p[THEM]
    our_to, our_from = past[1, US] & ~past[2, US], past[2, US] & ~past[1, US]
    their_earlier_to = past[2, THEM] & ~past[3, THEM]
    lost = VALUE[cheapest(past[1], past[1, US] & ~p[US])]
    (ours, our_reach), (theirs, their_reach) = attack_map(p, 0), attack_map(p, 1)
    (win, win_all), (risk, risk_all) = hanging(p, 0, ours), hanging(p, 1, theirs)
    king, their_king = king_of(p, 0), king_of(p, 1)
    last = lsb(their_to) if their_to else their_king
    last_hits = attacks(cheapest(p, their_to), 1, last, p[ALL]) if their_to else 0
    lead = material(p, 0) - material(p, 1)
    pieces_left = material(p, 0) + material(p, 1) - count(p[PAWN])
    for m in range(len(moves)):
        a, b, f, q = moves[m] & 63, moves[m] >> 6 & 63, out[m], after[m]
        kind, taken = cheapest(p, 1 << a), make(p, 0, moves[m], q)
        becomes, king2 = kind + (moves[m] >> 12), b if kind == KING else king
        (ours2, our_reach2), (theirs2, their_reach2) = attack_map(q, 0), attack_map(q, 1)
        q[_OURS], q[_THEIRS] = ours2, theirs2
        hits, old_hits = attacks(becomes, 0, b, q[ALL]), attacks(kind, 0, a, p[ALL])
        at_from, at_to = attackers(p, a, p[ALL]), attackers(q, b, q[ALL])
        was_losing = see(p, a, 1, VALUE[kind]) if kind < KING and theirs >> a & 1 else 0
        losing = see(q, b, 1, VALUE[becomes]) if theirs2 >> b & 1 else 0
        net = VALUE[taken] + VALUE[becomes] - VALUE[kind] - losing
        (risk2, risk_all2), (win2, win_all2) = hanging(q, 1, theirs2 & ~(1 << b)), hanging(q, 0, ours2)
        threat, threat_all = hanging(q, 0, hits)
        check, escapes = ours2 >> their_king & 1, count(flights(q, 1, ours2))
        xray = attacks(becomes, 0, b, q[ALL] & ~(hits & q[THEM])) & ~hits & q[THEM]
        f[kind - 1] = f[_TAKES + taken] = f[_NET + _clip(net, 3)] = f[_FLED + cheapest(p, at_from & p[THEM])] = 1
        f[_EXPOSED + cheapest(q, at_to & q[THEM])] = f[_GUARDED + cheapest(q, at_to & q[US])] = 1
        for victim in range(PAWN, KING):
            f[_HITS + victim - 1] = hits & q[THEM] & q[victim] != 0
        n = _put(f, _STATIC, (net / 4, was_losing / 4, 1.0 * (was_losing > 0), losing / 4,
                              risk / 4, risk2 / 4, 1.0 * (risk2 > 0), (risk_all2 - risk_all) / 4))
        n = _put(f, n, (1.0 * (risk2 < risk), 1.0 * (risk2 > risk), win / 4, win2 / 4,
                        (win_all2 - win_all) / 4, threat / 4, 1.0 * (threat > 0), (threat_all - threat) / 3))
        n = _put(f, n, (1.0 * check, 1.0 * (check & ~hits >> their_king), 1.0 * check * (escapes == 0), escapes / 4,
                        1.0 * (kind == KING and abs(a - b) == 2), 1.0 * (kind == PAWN and becomes == QUEEN),
                        1.0 * (kind == PAWN and PAWN < becomes < QUEEN)))
        n = _put(f, n, (count(at_to & q[THEM]) / 2, count(at_to & q[US]) / 2,
                        count(at_from & p[THEM]) / 2, count(at_from & p[US]) / 2))
        n = _put(f, n, ((our_reach2 - our_reach) / 5, (their_reach2 - their_reach) / 5,
                        count(hits & ~q[US] & ~theirs2) / 5, count(old_hits & ~p[US] & ~theirs) / 5))
        n = _put(f, n, (count(hits & KING_ATTACKS[their_king]) / 2, count(old_hits & KING_ATTACKS[their_king]) / 2,
                        (count(theirs2 & KING_ATTACKS[king2]) - count(theirs & KING_ATTACKS[king])) / 2))
        n = _put(f, n, (distance(b, their_king) / 4, distance(a, their_king) / 4, distance(b, king) / 4,
                        distance(b, last) / 4, distance(a, last) / 4, distance(a, b) / 3, ((b >> 3) - (a >> 3)) / 3))
        n = _put(f, n, (1.0 * (their_to >> b & 1), (their_to >> b & 1) * lost / 3, 1.0 * (hits & their_to != 0),
                        1.0 * (last_hits >> a & 1), 1.0 * (hits & last_hits & q[US] != 0), 1.0 * (their_from >> b & 1)))
        n = _put(f, n, (1.0 * (our_to >> a & 1), 1.0 * (our_from >> b & 1), 1.0 * (their_earlier_to >> b & 1),
                        1.0 * (hits & our_to != 0), lost / 4))
        n = _put(f, n, (1.0 * (xray & (q[QUEEN] | q[KING]) != 0), 1.0 * (xray & q[ROOK] != 0),
                        1.0 * (hits & q[US] & theirs2 != 0), 1.0 * (old_hits & p[US] & theirs != 0)))
        n = _put(f, n, (1.0 * ((FRONT[0, b] | FRONT_BESIDE[0, b]) & q[PAWN] & q[THEM] == 0),
                        1.0 - on_file(b, q[PAWN] & q[US]), 1.0 - on_file(b, q[PAWN] & q[THEM])))
        _put(f, n, (1.0 * (b > 55 or q[ALL] >> min(b + 8, 63) & 1 != 0), (b >> 3) / 4, abs((b & 7) - 3.5) / 2,
                    _clip(lead, 9) / 4, pieces_left / 31, 1.0 * (theirs >> king & 1),
                    count(attacks(QUEEN, 0, king2, q[ALL]) & ~q[US]) / 6))


@inner
def lookahead_features(past: Ints, moves: Ints, after: Ints, scratch: Ints, stack: Ints, out: Floats) -> None:
    """Fill the features of the threats that a move allows or makes, of pawn structure, and of quiescence search."""
    p = past[0]
    ours, theirs = attack_map(p, 0)[0], attack_map(p, 1)[0]
    our_checks, _, our_fork, our_chase = threats(p, 0, theirs, scratch)
    their_checks, their_mate, their_fork, _ = threats(p, 1, ours, scratch)
    our_pins, their_pins = pinned(p, 0), pinned(p, 1)
    our_shape, their_shape = pawn_shape(p, 0), pawn_shape(p, 1)
    lead = material(p, 0) - material(p, 1)
    for m in range(len(moves)):
        a, b, f, q = moves[m] & 63, moves[m] >> 6 & 63, out[m], after[m]
        kind, ours2, theirs2 = cheapest(q, 1 << b), q[_OURS], q[_THEIRS]
        check = ours2 >> king_of(q, 1) & 1
        stuck = (check == 1 or flights(q, 1, ours2) == 0) and not can_move(q, 1)
        repeats = q[US] == past[3, US] and q[THEM] == past[3, THEM]
        n = _put(f, _LOOKAHEAD, (1.0 * stuck * check, 1.0 * stuck * (1 - check), 1.0 * repeats))
        checks, mate, fork, chase = (0, 0, 0, 0) if check else threats(q, 1, ours2, scratch)
        n = _put(f, n, (checks / 2, (checks - their_checks) / 2, 1.0 * mate, 1.0 * (their_mate > mate),
                        fork / 4, (fork - their_fork) / 4, 1.0 * (chase >> b & 1)))
        checks, mate, fork, chase = (our_checks, 0, our_fork, our_chase) if check else threats(q, 0, theirs2, scratch)
        n = _put(f, n, (checks / 3, (checks - our_checks) / 2, 1.0 * mate, fork / 4, (fork - our_fork) / 4,
                        (count(chase) - count(our_chase)) / 2))
        our_pins2, their_pins2 = pinned(q, 0), pinned(q, 1)
        n = _put(f, n, (1.0 * (count(our_pins2) - count(our_pins)), 1.0 * (count(their_pins2) - count(their_pins)),
                        1.0 * (our_pins >> a & 1), 1.0 * (our_pins2 >> b & 1),
                        1.0 * (attacks(kind, 0, b, q[ALL]) & their_pins2 != 0),
                        trapped(q, 1, ours2) / 4, trapped(q, 0, theirs2) / 4))
        ours3, theirs3 = (our_shape, their_shape) if q[PAWN] == p[PAWN] else (pawn_shape(q, 0), pawn_shape(q, 1))
        n = _put(f, n, (1.0 * (ours3[0] - our_shape[0]), 1.0 * (ours3[1] - our_shape[1]),
                        1.0 * (count(ours3[2]) - count(our_shape[2])),
                        1.0 * (theirs3[0] - their_shape[0]), 1.0 * (theirs3[1] - their_shape[1]),
                        1.0 * (count(theirs3[2]) - count(their_shape[2]))))
        their_pawns = q[PAWN] & q[THEM]
        n = _put(f, n, (1.0 * (KNIGHT <= kind < QUEEN and b >= 24 and not FRONT_BESIDE[0, b] & their_pawns),
                        1.0 * batteries(q, kind, b), 1.0 * faces_king(q, kind, b),
                        1.0 * (FRONT[0, b] & theirs3[2] != 0), 1.0 * on_file(b, ours3[2]),
                        _clip(_nearest(a, their_pawns) - _nearest(b, their_pawns), 2) / 2))
        gain = _clip(-qsearch(q, 1, theirs2, stack) - lead, 12)
        _put(f, n, (gain / 4, 1.0 * (gain < 0), 1.0 * (gain > 0)))
# fmt: on


@inner
def relative_features(out: Floats) -> None:
    """Fill the features that compare each move's quiescence result ("settled") with the best move's."""
    best, tied = -99.0, 0
    for m in range(len(out)):
        best = max(best, out[m, _SETTLED])
    for m in range(len(out)):
        tied += out[m, _SETTLED] == best
    for m in range(len(out)):
        gap = 4.0 * (best - out[m, _SETTLED])
        values = (min(gap, 9.0) / 4, 1.0 * (gap == 0), 1.0 * (gap == 1), 1.0 * (gap > 1), (gap == 0) / tied)
        _put(out[m], _RELATIVE, values)
