"""Plays two repertoires against each other. It does not import torch."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice

import chess

from games.eco import opening_of, positions
from games.game import Side
from insight.repertoire.tree import PLIES, OpeningTree, results, variation
from insight.schema.repertoire import (
    ColourPreparation,
    ColourRepertoire,
    LikelyLine,
    Pick,
    Preparation,
    Repertoire,
    Slip,
)

MAX_LINES, MAX_SLIPS = 4, 2
BRANCH = 0.08  # the chance, from the start, that a second choice needs for a line of its own


def preparation(mine: Sequence[Side], theirs: Sequence[Side], their_repertoire: Repertoire | None) -> Preparation:
    """Return what the opponent is likely to play against my openings, and the slips that their repertoire holds."""

    def with_colour(colour: int, known: ColourRepertoire | None) -> ColourPreparation:
        own, other = OpeningTree.of(mine, colour), OpeningTree.of(theirs, 1 - colour)
        lines = [_described(moves, own, other, colour) for moves in islice(_meetings(own, other, colour), MAX_LINES)]
        slips = [line.slip for line in known.lines if line.slip] if known else []
        slips.sort(key=lambda slip: -_nearness(own, slip))
        return ColourPreparation(lines=lines, slips=slips[:MAX_SLIPS])

    return Preparation(
        white=with_colour(0, their_repertoire.black if their_repertoire else None),
        black=with_colour(1, their_repertoire.white if their_repertoire else None),
    )


def _meetings(own: OpeningTree, other: OpeningTree, colour: int) -> Iterator[tuple[str, ...]]:
    """Yield lines in which each side plays its own moves until one has none, from the likeliest branch on."""
    branches: list[tuple[float, tuple[str, ...]]] = [(-1.0, ())] if own.paths and other.paths else []
    ends = set()
    while branches:
        minus_chance, start = heapq.heappop(branches)
        chance, board = -minus_chance, chess.Board()
        for move in start:
            board.push_uci(move)
        while board.ply() < PLIES and (played := (own if board.ply() % 2 == colour else other).moves_at(board.epd())):
            (usual, times), *others = played.most_common()
            moves = tuple(move.uci() for move in board.move_stack)
            for move, count in others:
                if (branch := chance * count / played.total()) >= BRANCH:
                    heapq.heappush(branches, (-branch, (*moves, move)))
            chance *= times / played.total()
            board.push_uci(usual)
        if board.epd() not in ends:
            ends.add(board.epd())
            yield tuple(move.uci() for move in board.move_stack)


def _described(moves: tuple[str, ...], own: OpeningTree, other: OpeningTree, colour: int) -> LikelyLine:
    epds, opening = list(positions(moves)), opening_of(moves)
    choices = {ply: other.moves_at(epds[ply]) for ply in range(1 - colour, len(moves), 2)}
    my_turn = len(moves) % 2 == colour
    is_new = len(moves) < PLIES and not (own if my_turn else other).through(epds[-1])
    return LikelyLine(
        name=opening.name if opening else "",
        moves=variation(moves),
        picks=[Pick(ply=ply, times=played[moves[ply]], reached=played.total()) for ply, played in choices.items()],
        results=results(other.through(epds[max(choices, default=-1) + 1])),
        new_to=("you" if my_turn else "them") if is_new else None,
    )


def _nearness(own: OpeningTree, slip: Slip) -> int:
    """Return the number of plies for which some game of mine follows the way to the slip."""
    return max((ply for ply, epd in enumerate(positions(slip.before.uci)) if own.through(epd)), default=0)
