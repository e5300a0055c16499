"""Puts the largest terms of a similarity into words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

import chess
import numpy as np

from games.eco import Opening, opening_of
from games.game import Side
from insight.masters.boards import replay
from insight.masters.facts import MIDDLEGAME, OPENING_MOVES, choices, half_of, is_opening, setup_of
from insight.masters.patterns import PATTERNS
from insight.masters.space import MatchSpace
from insight.schema.match import Reason
from models.features.game_arrays import Array
from models.features.move_codes import UCI

MAX_REASONS, MAX_BRIEF = 3, 60
_MIN_TIMES = 5  # that the master did a thing, or that the player could have done what they avoid
_RATIO, _MARGIN = 1.2, 0.04  # by which the shares of both must exceed the other masters'
_SQUARE_RATIO, _SQUARE_MARGIN = 1.35, 0.08  # higher, as there are hundreds of squares to pick from
_TRIED = 0.1  # a master who does a thing less often is only said to be willing to
_OBVIOUS = 0.7  # a move that more of the other masters play is no choice
_MIN_CHANCES = 30  # that the master had, to be said to avoid a move
_CANDIDATES = 12  # opening moves that are named, of which the best are kept
_NAMED = 2  # a move with a name of its own says more than its neighbours in the line, whose terms it stands for
_GENERIC = re.compile(
    r"Pawn (Game|Opening)|^(West |East )?Indian|Knight (Opening|Variation)|Normal|Main Line|Variations"
)
_COLOURS = ("White", "Black")
_BLACKS = re.compile(r"(Defense|Declined|Accepted|Countergambit|Counterattack)$")


class _Shared(NamedTuple):
    at: int  # the fact's index
    kind: Literal["opening", "structure", "habit"]
    brief: str
    detail: str
    line_terms: float = 0  # of all the moves of the opening that it stands for


class OpeningLine(NamedTuple):
    """An opening up to one of the player's moves."""

    moves: tuple[str, ...]
    family: str
    brief: str
    detail: str  # the moves in brackets, unless `brief` has them
    is_named: bool

    def repeats(self, other: "OpeningLine") -> bool:
        shared = self.moves[: len(other.moves)] == other.moves[: len(self.moves)]
        return (len(self.moves) - len(other.moves)) % 2 == 0 and (shared or self.family == other.family)


class Explainer:
    """Gives the reasons for the matches of one player, whose games have these counts of the space's facts."""

    def __init__(self, space: MatchSpace, sides: Sequence[Side], counts: Array) -> None:
        self._space, self._sides, self._counts = space, sides, counts
        self._direction, self._chances = space.direction(counts), counts[space.occasions]

    def reasons(self, master: int, surname: str) -> list[Reason]:
        """Return what sets both apart from the other masters, by the size of its term in their similarity.

        A pattern is among them if there is one. Single squares and moves that both avoid only fill a gap.
        """
        space, counts, terms = self._space, self._counts, self._direction * self._space.masters[master]
        enough = counts >= min(2, len(self._sides) // 5 + 1)
        found = np.flatnonzero((terms > 0) & np.where(self._direction > 0, enough, self._chances >= _MIN_TIMES))
        found = found[np.argsort(-terms[found])]
        own, (theirs, others) = counts[found] / self._chances[found], space.shares[:, master, found]
        more = np.minimum(own, theirs) > np.maximum(_RATIO * others, others + _MARGIN)
        more &= (space.counts[master, found] >= _MIN_TIMES) & (others < _OBVIOUS)
        # A rare opening that the master has only tried can still carry the match, and then it must be named.
        more |= (
            (terms[found] > terms.sum() / 5)
            & (space.counts[master, found] > 1)
            & (np.minimum(own, theirs) > 3 * others)
        )
        less = (np.maximum(own, theirs) < others / 2) & (others > 0.25)
        less &= space.counts[master, space.occasions[found]] >= _MIN_CHANCES
        opening, pattern = is_opening(space.facts[found]), space.facts[found] >> 16 == MIDDLEGAME
        square = ~opening & ~pattern & (theirs > np.maximum(_SQUARE_RATIO * others, others + _SQUARE_MARGIN))

        kept = list(islice(self._patterns(found[more & pattern]), 1))
        kept += islice(self._openings(found[more & opening], terms), MAX_REASONS - len(kept))
        fillers = self._avoided(found[less & opening]), islice(self._squares(found[more & square]), 1)
        kept += islice(chain(*fillers), max(0, MAX_REASONS - 1 - len(kept)))
        kept.sort(key=lambda each: -max(terms[each.at], each.line_terms))
        return [self._worded(each, master, surname) for each in kept]

    def _worded(self, shared: _Shared, master: int, surname: str) -> Reason:
        theirs, others = map(_percent, self._space.shares[:, master, shared.at])
        times, chances = int(self._counts[shared.at]), int(self._chances[shared.at])
        if shared.kind == "opening":
            here, masters = (
                f"{times} of {chances} times here",
                f"{surname} {theirs} of the time, other masters {others}",
            )
        else:
            here, masters = (
                f"in {times} of {chances} games here",
                f"{surname} in {theirs} of games, other masters in {others}",
            )
        figures = f"{here}; {masters}" if len(self._sides) > 1 else masters
        tried = self._direction[shared.at] > 0 and self._space.shares[0, master, shared.at] < _TRIED
        brief = f"are willing to {shared.brief}" if tried else shared.brief
        text = f"Both {brief}{shared.detail}: {figures}."
        return Reason(kind=shared.kind, brief=brief if len(brief) <= MAX_BRIEF else shared.brief, text=text)

    def _patterns(self, candidates: Array) -> Iterator[_Shared]:
        for at in candidates[self._counts[candidates] >= min(3, len(self._sides))].tolist():
            kind, words, _ = PATTERNS[(self._space.facts[at] & 0xFFFF) - 1]
            yield _Shared(at, kind, f"get {words}" if kind == "structure" else words, "")

    def _squares(self, candidates: Array) -> Iterator[_Shared]:
        for at in candidates.tolist():
            moves, colour, piece, square = setup_of(int(self._space.facts[at]))
            if chess.PAWN < piece <= chess.KING and square // 8:  # a pawn's square only repeats an opening move
                where = f"{chess.piece_name(piece)} on {chess.square_name(square ^ 56 * colour)}"
                yield _Shared(
                    at, "structure", f"put a {where} as {_COLOURS[colour]}", f" (it stands there at move {moves})"
                )

    def _openings(self, candidates: Array, terms: Array) -> Iterator[_Shared]:
        """Yield the weightiest move of each opening, in the order of the terms of all that opening's moves."""
        lines = {at: self._line(at) for at in candidates[:_CANDIDATES].tolist()}
        totals: dict[int, float] = {}
        for at in sorted(lines, key=lambda at: -terms[at] * (_NAMED if lines[at].is_named else 1)):
            first = next((other for other in totals if lines[at].repeats(lines[other])), at)
            totals[first] = totals.get(first, 0) + terms[at]
        for at in sorted(totals, key=lambda at: -totals[at]):
            yield _Shared(at, "opening", lines[at].brief, lines[at].detail, totals[at])

    def _avoided(self, candidates: Array) -> Iterator[_Shared]:
        for at in candidates[:1].tolist():
            if len(brief := f"seldom {self._line(at).brief}") <= MAX_BRIEF:
                yield _Shared(at, "opening", brief, self._line(at).detail)

    def _line(self, at: int) -> OpeningLine:
        position, move = divmod(int(self._space.facts[at]), 1 << 16)
        return opening_line((*self._ways[position], UCI[move]))

    @cached_property
    def _ways(self) -> dict[int, tuple[str, ...]]:
        """Return the moves that led to each of the player's opening positions, in the first game that has it."""
        ways = {}
        for side in reversed(self._sides):
            half = half_of(side)
            for number, fact in enumerate(choices(half, replay(half[0][: 2 * OPENING_MOVES]))):
                ways[fact >> 16] = side.game.moves[: 2 * number + side.colour]
        return ways


def _percent(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"


@lru_cache(4096)
def opening_line(moves: tuple[str, ...]) -> OpeningLine:
    board, black = chess.Board(), len(moves) % 2 == 0
    sans = [board.san_and_push(chess.Move.from_uci(move)) for move in moves]
    words = [san if ply % 2 else f"{ply // 2 + 1}.{san}" for ply, san in enumerate(sans)]
    last = f"{len(moves) // 2}...{sans[-1]}" if black else words[-1]
    before, now = opening_of(moves[:-1]), opening_of(moves)
    family = now.family if now else ""
    # The variations that a first reply is enough to name have names that nobody uses.
    name = _new_name(before, now, black) if before and now and (len(moves) > 2 or before.family != family) else None
    if name:
        brief = name
    elif len(moves) <= 2:
        brief = f"answer {words[0]} with {last}" if black else f"open {last}"
    elif len(moves) <= 4:
        brief = f"play {last} after {' '.join(words[:-1])}"
    else:
        brief = f"play {last} as {_COLOURS[black]} in {_the(family)}"
    brief = brief if len(brief) <= MAX_BRIEF else f"play {last} in the same line"
    detail = f" ({' '.join(words)})" if name or len(moves) > 4 else ""
    return OpeningLine(moves, family, brief, detail, name is not None)


def _new_name(before: Opening, now: Opening, black: bool) -> str | None:
    """Word a move by the name that it gives to the opening, if that name is the mover's to choose."""
    variation = now.variation.removeprefix(now.family).removeprefix(": ")
    if now.family != before.family and not _GENERIC.search(now.family) and bool(_BLACKS.search(now.family)) == black:
        return f"play {_the(now.family)}"
    if now.variation == before.variation or _GENERIC.search(variation) or " " not in variation:
        return None
    if variation.endswith("Variation") or bool(_BLACKS.search(variation)) == black:
        if _GENERIC.search(now.family):
            name = f"play {_the(variation)}"
        elif bool(_BLACKS.search(now.family)) == black:
            name = f"play {_the(variation)} of {_the(now.family)}"
        else:
            name = f"meet {_the(now.family)} with {_the(variation)}"
        return name if len(name) <= MAX_BRIEF else None
    return None


def _the(name: str) -> str:
    return name if re.match(r"(?!King|Queen|Bishop)\w+'s ", name) else f"the {name}"
