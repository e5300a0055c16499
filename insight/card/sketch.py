"""Says what a coach would notice first. Every sentence is a count of what happened, so all of them are true."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from games.eco import opening_of
from games.engine.stockfish import winning_chances
from games.game import Side
from insight.card.leaks import EDGE
from insight.card.table import each_position_once, in_middlegame, variance_of
from insight.masters.facts import structures_of
from insight.masters.patterns import COMMONPLACE
from insight.review.labels import SOUND
from insight.schema.profile import SketchLine
from insight.style.traits import how_often
from models.features.game_arrays import Array

MIN_GAMES = 3  # behind any count
MIN_MOVES = 100
MIN_Z = 3  # stricter than for a habit, since every card has these lines and they read as verdicts
WINNING = winning_chances(200)
CLOCK_MOVE = 20
MAX_OPENINGS = 500
_POINTS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
_FIRST_MOVES = {"e2e4": "1.e4", "d2d4": "1.d4"}


def sketch_of(sides: Sequence[Side], table: Array, peers: str, checked: bool, judged: bool = False) -> list[SketchLine]:
    """Return a line on each topic that the games allow.

    `checked` says that the table has the engine's values, and `judged` that they can fault this player's moves.
    """
    games = [(sides[rows["side"][0]], rows) for rows in np.split(table, np.flatnonzero(np.diff(table["side"])) + 1)]
    decided = [(side, rows) for side, rows in games if side.game.result in _POINTS]
    topics = {
        "Results": _results(sides),
        "Openings": _openings(sides[:MAX_OPENINGS]),
        "Structures": _structures([side for side, _ in games]),
        "Attack and defence": _attack(each_position_once(table[in_middlegame(table)]), peers, judged),
        "Won and lost positions": _conversion(decided if checked else []),
        "Endgames": _endgames(decided, checked),
        "Clock": _clock(sides),
    }
    return [SketchLine(topic=topic, text=text) for topic, parts in topics.items() if (text := " ".join(parts))]


def _results(sides: Sequence[Side]) -> Iterator[str]:
    sides = [side for side in sides if side.game.result in _POINTS]
    if len(sides) >= MIN_GAMES:
        count = Counter(map(_points, sides))
        ratings = [rating for side in sides if (rating := side.game.players[1 - side.colour].rating)]
        rated = f", against opponents rated {np.mean(ratings):.0f} on average" if 2 * len(ratings) > len(sides) else ""
        # An average over several sites' ratings would mean nothing.
        rated *= len({side.game.site for side in sides}) == 1
        yield f"Won {count[1]}, drew {count[0.5]} and lost {count[0]}{rated}."


def _openings(sides: Sequence[Side]) -> Iterator[str]:
    white = [side.game.moves[0] for side in sides if side.colour == 0]
    if len(white) >= MIN_GAMES:
        firsts = [(_first_move(move), count) for move, count in Counter(white).most_common(2)]
        (move, count), others = firsts[0], [f", and {move} in {count}" for move, count in firsts[1:] if count > 1]
        yield f"Opens {move} in {_share(count, len(white))} as White{''.join(others)}."
    for uci, first in _FIRST_MOVES.items():
        met = [side.game.moves for side in sides if side.colour and side.game.moves[0] == uci]
        families = Counter(opening.family for moves in met if (opening := opening_of(moves[:24])))
        if families and (commonest := families.most_common(1)[0])[1] >= max(MIN_GAMES, 0.4 * len(met)):
            yield f"Against {first}, the commonest opening is the {commonest[0]} ({commonest[1]} of {len(met)})."


def _structures(sides: Sequence[Side]) -> Iterator[str]:
    found = [(side, structures_of(side)) for side in sides if side.game.result in _POINTS]
    counts = Counter(name for _, names in found for name in names)
    common = [(name, count) for name, count in counts.most_common() if count >= max(MIN_GAMES, len(found) / 10)]
    common.sort(key=lambda each: each[0] in COMMONPLACE)
    parts = [
        f"{name} in {count} games (scoring {_score([side for side, names in found if name in names])})"
        for name, count in common[:2]
    ]
    if parts:
        yield f"Had {', and '.join(parts)}."


def _attack(table: Array, peers: str, judged: bool) -> Iterator[str]:
    if len(table) >= MIN_MOVES:
        often = _compared(table, table["attacks"], table["attack_rate"])
        yield f"In the middlegame, checks, threatens or aims at the king {often} {peers} do in the same positions."
    table = table[table["threatened"] & (abs(table["score"] - 0.5) < 0.35)]  # a decided game needs no defence
    if judged and len(table) >= MIN_MOVES:
        yield f"Under threat, goes wrong {_compared(table, table['loss'] >= SOUND, 1 - table['found'])} they do."


def _compared(table: Array, seen: Array, rates: Array) -> str:
    if abs(seen.sum() - rates.sum()) < MIN_Z * np.sqrt(max(variance_of(table, seen, rates), 1)):
        return "about as often as"
    return how_often(seen.sum(), rates.sum(), " ").strip()


def _conversion(games: Sequence[tuple[Side, Array]]) -> Iterator[str]:
    def lasted(mask: Array) -> bool:
        return bool((mask[1:] & mask[:-1]).any())  # for two moves running, so not just a chance that was missed

    won = [_points(side) for side, rows in games if lasted(rows["score"] >= WINNING)]
    lost = [_points(side) for side, rows in games if lasted(rows["score"] <= 1 - WINNING)]
    if len(won) >= MIN_GAMES:
        yield f"Stood to win (+2 or more) in {len(won)} of {len(games)} games, and won {_part(won.count(1), len(won))}."
    if len(lost) >= MIN_GAMES:
        saved = _part(len(lost) - lost.count(0), len(lost))
        yield f"Stood to lose (−2 or worse) in {len(lost)}{'' if won[2:] else ' games'}, and saved {saved}."


def _endgames(games: Sequence[tuple[Side, Array]], checked: bool) -> Iterator[str]:
    reached = [(side, ending["score"][0]) for side, rows in games if len(ending := rows[rows["endgame"]]) >= 3]
    if len(reached) >= MIN_GAMES:
        score = _score([side for side, _ in reached])
        yield f"Reached an endgame in {_share(len(reached), len(games))}, scoring {score}."
    if checked and len(level := [side for side, score in reached if abs(score - 0.5) <= EDGE]) >= MIN_GAMES:
        yield f"Scored {_score(level)} in the {len(level)} that began about level."


def _clock(sides: Sequence[Side]) -> Iterator[str]:
    timed = [side for side in sides if side.game.base and any(side.game.clocks) and side.game.speed != "correspondence"]
    shares = [(_time_left(side), _time_left(Side(side.game, 1 - side.colour))) for side in timed]
    at_move = [(own[CLOCK_MOVE - 1], theirs[CLOCK_MOVE - 1]) for own, theirs in shares if theirs[CLOCK_MOVE:]]
    if len(at_move := [pair for pair in at_move if not np.isnan(pair).any()]) >= MIN_GAMES:
        own, theirs = map(median, zip(*at_move, strict=True))
        yield f"After {CLOCK_MOVE} moves, typically has {own:.0%} of the starting time, and the opponent {theirs:.0%}."
        short, theirs = (sum(any(left < 0.1 for left in pair[who]) for pair in shares) for who in (0, 1))
        if short or theirs:
            yield f"Fell under a tenth of it in {_share(short, len(timed))}, and the opponent in {theirs or 'none'}."


def _time_left(side: Side) -> list[float]:
    base, clocks = side.game.time_control(side.colour)[0] or 1, side.game.clocks[side.colour :: 2]
    return [np.nan if clock is None else clock / base for clock in clocks]


def _first_move(uci: str) -> str:
    return f"1.{'N' * (uci[1] == '1')}{uci[2:]}"


def _points(side: Side) -> float:
    return _POINTS[side.game.result][side.colour]


def _score(sides: Sequence[Side]) -> str:
    return f"{np.mean([_points(side) for side in sides]):.0%}"


def _part(count: int, of: int) -> str:
    return "all of them" if count == of else f"{count} of them" if count else "none"


def _share(count: int, of: int) -> str:
    return f"all {of} games" if count == of else f"{count or 'none'} of {of} games"
