"""Reduces a player's half of a game to facts: the opening moves chosen, where the pieces went, and the patterns.

A fact is a number, `occasion << 16 | event`. An occasion is a position of the opening, a stage of the set-up or a
middlegame, and has a fact of its own, with event 0. So each event can be set against the chances of it.
"""

from collections.abc import Sequence

import numpy as np

from games.game import Side
from insight.masters.boards import BLACK, PAWN, as_white, codes_of, position_key, replay
from insight.masters.patterns import MOVES, PATTERNS, patterns_in
from models.features.game_arrays import Array

PLIES = 2 * MOVES[-1]  # no later move matters
OPENING_MOVES = 10
SETUP_MOVES = (5, 10, 15)
MIDDLEGAME_MOVES = 20  # a shorter game says nothing of patterns
# The occasions that are not positions. Each stage of the set-up has one for each colour.
MIDDLEGAME, _SETUP = 1, 2
_FIRST_POSITION = _SETUP + 2 * len(SETUP_MOVES)
_LOOKS = (*SETUP_MOVES, *MOVES)

Half = tuple[Sequence[int], int]  # a game's move codes, and the player's colour


def half_of(side: Side) -> Half:
    return codes_of(side.game.moves[:PLIES]), side.colour


def occasion_of(facts: Array) -> Array:
    occasions: Array = facts >> 16 << 16
    return occasions


def is_opening(facts: Array) -> Array:
    opening: Array = facts >> 16 >= _FIRST_POSITION
    return opening


def setup_of(fact: int) -> tuple[int, int, int, int]:
    """Return a set-up fact's move number and colour, and its piece and square as if the player were White."""
    stage, colour = divmod((fact >> 16) - _SETUP, 2)
    return SETUP_MOVES[stage], colour, fact >> 6 & 15, fact & 63


def choices(half: Half, boards: Sequence[bytes], moves: int = OPENING_MOVES) -> list[int]:
    """Return the facts of a player's first moves, in order. `boards` is the game's `replay`."""
    codes, colour = half
    return [
        position_key(boards[ply], colour) << 16 | codes[ply] for ply in range(colour, min(len(codes), 2 * moves), 2)
    ]


def facts_of(halves: Sequence[Half]) -> tuple[Array, Array]:
    """Return two parallel arrays: an index into `halves`, and a fact of that game."""
    owners, chosen, looks = [], [], bytearray()
    for index, (codes, colour) in enumerate(halves):
        boards = replay(codes[:PLIES])
        chosen += (found := choices((codes, colour), boards))
        owners += [index] * len(found)
        for ply in (2 * move - 1 + colour for move in _LOOKS):
            looks += boards[ply] if ply < len(boards) else bytes(64)
    colours = np.array([colour for _, colour in halves])
    setups, later = np.split(
        as_white(np.frombuffer(looks, np.uint8).reshape(len(halves), -1, 64), colours), [len(SETUP_MOVES)], 1
    )
    opening = np.array(owners, int), np.array(chosen, np.int64)
    parts = [opening, (opening[0], occasion_of(opening[1]))]

    occasions = (_SETUP + 2 * np.arange(len(SETUP_MOVES)) + colours[:, None]) << 16
    game, stage, square = np.nonzero((setups > 0) & (setups <= BLACK + PAWN))  # own pieces, and the opponent's pawns
    parts.append((game, occasions[game, stage] | setups[game, stage, square].astype(int) << 6 | square))
    game, stage = np.nonzero(setups.any(2))
    parts.append((game, occasions[game, stage]))

    if len(long := np.flatnonzero(later[:, MOVES.index(MIDDLEGAME_MOVES)].any(1))):
        game, event = np.nonzero(np.column_stack([np.ones(len(long), bool), patterns_in(later[long])]))
        parts.append((long[game], MIDDLEGAME << 16 | event))
    games, facts = map(np.concatenate, zip(*parts, strict=True))
    return games, facts


def structures_of(side: Side) -> list[str]:
    """Name the structures that a player had between moves 10 and 30. A game of under 20 moves has none."""
    facts = facts_of([half_of(side)])[1]
    found = [PATTERNS[event - 1] for event in facts[facts >> 16 == MIDDLEGAME] & 0xFFFF if event]
    return [pattern.words for pattern in found if pattern.kind == "structure"]
