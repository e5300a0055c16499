"""Says where the points go: the winning chances that a player loses, beside what others lose in the same positions.

Every move is valued by the same shallow searches, whether it was played or not, so their errors fall on both alike.
"""

from typing import NamedTuple

import numpy as np

from insight.card.table import OPENING_PLIES, in_middlegame
from insight.schema.profile import Leak, Losses, LossRow
from models.features.game_arrays import Array

MIN_MOVES = 40  # in a row of the table
MIN_GAMES = 10  # in which a leak's positions came up
MIN_HOLDS = 0.985
HINT_HOLDS = 0.75
MIN_RATIO = 1.15
MAX_LEAKS = 2
EDGE = 0.1  # in winning chances: about a pawn
_HALVINGS = 400
_PAIR = "loss", "peers"


class PositionKind(NamedTuple):
    group: str
    name: str
    where: str  # ends a sentence
    mask: Array


def position_kinds(table: Array) -> list[PositionKind]:
    edge, left, threatened = table["score"] - 0.5, table["time_left"], table["threatened"]
    kinds = (
        ("Phase", "Opening", "in the opening", (table["ply"] < OPENING_PLIES) & ~table["endgame"]),
        ("Phase", "Middlegame", "in the middlegame", in_middlegame(table)),
        ("Phase", "Endgame", "in the endgame", table["endgame"]),
        ("Standing", "Better", "when standing better", edge > EDGE),
        ("Standing", "About level", "in level positions", abs(edge) <= EDGE),
        ("Standing", "Worse", "when standing worse", edge < -EDGE),
        ("Position", "Facing a threat", "when facing a threat", threatened),
        ("Position", "A forcing move is best", "when a forcing move is best", ~threatened & table["forcing"]),
        ("Position", "Quiet", "in quiet positions", ~threatened & ~table["forcing"]),
        ("Time left", "Over half", "with over half the clock left", left > 0.5),
        ("Time left", "A fifth to half", "with a fifth to half of the clock left", (left > 0.2) & (left <= 0.5)),
        ("Time left", "Under a fifth", "with under a fifth of the clock left", left <= 0.2),
    )
    return [PositionKind(*kind) for kind in kinds]


def find_leaks(table: Array, min_holds: float = MIN_HOLDS) -> list[tuple[PositionKind, float]]:
    """Return the kinds of position that leak, each with how often it does so in both halves of the games."""
    found: list[tuple[PositionKind, float]] = []
    sides = np.unique(table["side"], return_inverse=True)[1]
    games, unexplained = int(sides.max()) + 1, np.ones(len(table), bool)
    halves = np.random.default_rng(0).permuted(np.tile(np.arange(games) % 2, (_HALVINGS, 1)), axis=1)
    while len(found) < MAX_LEAKS:
        candidates = []
        for kind in position_kinds(table):
            inside, outside = kind.mask & unexplained, ~kind.mask & unexplained
            if inside.sum() < MIN_MOVES or outside.sum() < MIN_MOVES or len(set(sides[inside])) < MIN_GAMES:
                continue
            sums = [np.bincount(sides, mask * table[name], games) for mask in (inside, outside) for name in _PAIR]
            first, second = (_excess(part @ np.transpose(sums)) for part in (halves, 1 - halves))
            holds = float((np.minimum(first, second) > 1).mean())
            if holds >= min_holds and min(float(_excess(np.sum(sums, 1))), _ratio(table[kind.mask])) >= MIN_RATIO:
                candidates.append(((first.mean() - 1) / max(first.std(), 1e-9), kind, holds))
        if not candidates:
            break
        _, kind, holds = max(candidates, key=lambda candidate: candidate[0])
        found.append((kind, holds))
        unexplained &= ~kind.mask  # the second leak must not be the first under another name
    return found


def losses_of(table: Array, peers: str, beyond_engine: bool) -> Losses | None:
    """Return the table of losses with its leaks, or None if the moves are too few.

    A player who is `beyond_engine` sees further than its shallow searches, and gets no figures.
    """
    if len(table) < MIN_MOVES:
        return None
    games = len(np.unique(table["side"]))
    kinds = [kind for kind in position_kinds(table) if MIN_MOVES <= kind.mask.sum() < len(table)]
    if beyond_engine:
        summary = "At this strength, much of what a quick search calls a loss is its own error, so none are shown."
        return Losses(games=games, rows=[], leaks=[], summary=summary)
    rows = [_row("Overall", "All moves", table), *(_row(kind.group, kind.name, table[kind.mask]) for kind in kinds)]

    leaks = [
        Leak(
            name=kind.name,
            holds=holds,
            text=f"{kind.where[0].upper()}{kind.where[1:]}, {_compared(table[kind.mask], peers)}",
        )
        for kind, holds in find_leaks(table)
    ]
    if games < MIN_GAMES:
        summary = f"It takes {MIN_GAMES} games or more to find a leak."
    else:
        summary = f"Overall, {_compared(table, peers)}"
        if not leaks:
            summary += " No leak holds up across halves of the games."
            for kind, holds in find_leaks(table, HINT_HOLDS)[:1]:
                summary += f" The nearest is {kind.where}, in {holds:.0%} of random splits, which may be chance."
        if phases := [kind for kind in kinds if kind.group == "Phase" and table["loss"][kind.mask].any()]:
            worst = max(phases, key=lambda kind: table["loss"][kind.mask].sum())
            summary += (
                f" Of all that is lost, {table['loss'][worst.mask].sum() / table['loss'].sum():.0%} goes {worst.where}."
            )
    return Losses(games=games, rows=rows, leaks=leaks, summary=summary)


def _compared(table: Array, peers: str) -> str:
    gap = _ratio(table) - 1
    than = f"{abs(gap):.0%} {'more' if gap > 0 else 'less'} than" if abs(gap) >= 0.1 else "about as much as"
    return f"loses {than} {peers}: {table['loss'].mean():.1%} a move, against {table['peers'].mean():.1%}."


def _excess(sums: Array) -> Array:
    """Return how many times the usual loss is lost, from the sums of _PAIR inside a kind of position and outside it.

    Someone who loses more everywhere is overrated or out of form, which is no leak. So the usual is that of the peers,
    or the player's own elsewhere if that is more.
    """
    own, peers, own_elsewhere, peers_elsewhere = sums.clip(1e-9).T
    excess: Array = own / peers / np.maximum(1, own_elsewhere / peers_elsewhere)
    return excess


def _ratio(table: Array) -> float:
    return float(table["loss"].sum() / max(table["peers"].sum(), 1e-9))


def _row(group: str, name: str, table: Array) -> LossRow:
    loss, peers, stronger = (round(float(table[column].mean()), 6) for column in ("loss", "peers", "stronger"))
    return LossRow(group=group, name=name, moves=len(table), loss=loss, peers=peers, stronger=stronger)
