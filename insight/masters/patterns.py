"""Defines the pawn structures and habits that can be read off the board, and the words for them."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import chess
import numpy as np

from models.features.game_arrays import Array

MOVES = tuple(range(10, 31, 2))  # the player's moves after which the board is looked at
_NUMBERS = np.array(MOVES)
_VALUES = dict(zip("PNBRQ", (1, 3, 3, 5, 9), strict=True))


class View:
    """Boards [games, MOVES] as one player sees them: upper case is their own, and moves up the board."""

    def __init__(self, boards: Array) -> None:
        self._boards = boards
        self._bits = {
            piece: np.packbits(boards == number, -1, bitorder="little").view("<u8")[..., 0]
            for number, piece in enumerate("PNBRQKpnbrqk", 1)
        }

    def has(self, terms: str) -> Array:
        """Return where all terms hold. `Pd4` is an own pawn on d4, `pc` a pawn of theirs on the c-file, `Q` an own
        queen anywhere, `Kb1,c1` a king on either square, and `-` negates."""
        holds = np.ones(self._boards.shape[:-1], bool)
        for term in terms.split():
            piece, places = term.lstrip("-")[0], term.lstrip("-")[1:]
            holds &= (self._bits[piece] & _mask(places) == 0) == term.startswith("-")
        return holds

    def count(self, pieces: str, places: str = "") -> Array:
        counts: Array = np.sum([np.bitwise_count(self._bits[piece] & _mask(places)) for piece in pieces], 0)
        return counts.astype(int)

    def lead(self, pieces: str) -> Array:
        """Return how many more of these pieces the player has than the opponent."""
        lead: Array = self.count(pieces) - self.count(pieces.lower())
        return lead

    def material(self) -> Array:
        material: Array = np.sum([value * self.lead(piece) for piece, value in _VALUES.items()], 0)
        return material


@cache
def _mask(places: str) -> np.uint64:
    squares = (name for name in chess.SQUARE_NAMES if any(place in name for place in places.split(",")))
    return np.uint64(sum(1 << chess.parse_square(name) for name in squares))


class Pattern(NamedTuple):
    kind: Literal["structure", "habit"]
    words: str  # a structure is a noun, and a habit a verb that follows "you"
    holds: Callable[[View], Array]


def _structure(words: str, terms: str) -> Pattern:
    return Pattern("structure", words, lambda view: view.has(terms))


def _mirrored(terms: str) -> str:
    """Return the terms for the other side of the same structure."""
    parts = (term.rpartition("-") for term in terms.translate(str.maketrans("12345678", "87654321")).split())
    return " ".join(sign + term[0].swapcase() + term[1:] for _, sign, term in parts)


_ISOLANI = "Pd4 -Pc -Pe -pd"
_CARLSBAD = "Pd4 Pe2,e3 -Pc pd5 pc6,c7 -pe"
_FRENCH = "Pd4 Pe5 pd5 pe6"
_LOCKED = "Pd5 Pe4 pd6 pe5"
_BENONI = "Pd5 -Pc pc5 pd6 -pe"
_SICILIAN = "Pe4 -Pd Pc2,c3 -pc pd6,d7 pe"
_BIND = "Pc4 Pe4 -Pd -pc pd6,d7"
_SLAV = "Pd4 pc6 pe6 -pd"
_SHORT, _LONG = "g1,h1,g2,h2", "a1,b1,c1,a2,b2"

# fmt: off
PATTERNS = (
    _structure("an isolated queen's pawn", _ISOLANI),
    _structure("an isolated queen's pawn to play against", _mirrored(_ISOLANI)),
    _structure("hanging pawns", "Pc4 Pd4 -Pb -Pe -pc -pd"),
    _structure("the Carlsbad structure with the half-open c-file", _CARLSBAD),
    _structure("the Carlsbad structure with the half-open e-file", _mirrored(_CARLSBAD)),
    _structure("a French-style pawn chain with more space", _FRENCH),
    _structure("a French-style pawn chain to undermine", _mirrored(_FRENCH)),
    _structure("a locked centre with more queenside space", _LOCKED),
    _structure("a locked King's Indian centre", _mirrored(_LOCKED)),
    _structure("a Benoni structure with the extra centre pawn", _BENONI),
    _structure("a Benoni structure with the queenside majority", _mirrored(_BENONI)),
    _structure("an Open Sicilian structure with the half-open d-file", _SICILIAN),
    _structure("a Sicilian structure with the half-open c-file", _mirrored(_SICILIAN)),
    _structure("a Maróczy bind", _BIND),
    _structure("a Hedgehog", "Pa3 Pb3 Pd3 Pe3 -Pc -pd pc5"),
    _structure("a solid Caro-Slav structure", _mirrored(_SLAV)),
    _structure("a Stonewall", "Pd4 Pe3 Pf4 Pc3,c2"),
    _structure("two pawns abreast in the centre", "Pd4 Pe4"),
    _structure("a centre with no pawns in it", "-Pd -Pe -pd -pe"),
    _structure("a fianchettoed king's bishop", "Bg2 Pg3"),
    _structure("a fianchettoed queen's bishop", "Bb2 Pb3,b4"),
    Pattern("structure", "doubled pawns", lambda v: np.any([v.count("P", file) > 1 for file in "abcdefgh"], 0)),
    Pattern("habit", "put the king on the queenside", lambda v: v.has(f"K{_LONG} Q q -Ra1")),
    Pattern("habit", "play with the kings on opposite wings",
            lambda v: v.has(f"Q q K{_LONG} kg8,h8,g7,h7") | v.has(f"Q q K{_SHORT} ka8,b8,c8,a7,b7")),
    Pattern("habit", "leave the king in the centre past move 15",
            lambda v: v.has("Q q Kd1,e1,d2,e2") & (_NUMBERS >= 14)),
    Pattern("habit", "have the queens off by move 20", lambda v: v.has("-Q -q") & (_NUMBERS <= 22)),
    Pattern("habit", "keep the queens on to move 30", lambda v: v.has("Q q") & (_NUMBERS >= 28)),
    Pattern("habit", "reach an endgame by move 28", lambda v: v.has("-Q -q") & (v.count("NBRnbr") <= 6)),
    Pattern("habit", "play with the bishop pair",
            lambda v: (v.count("B") == 2) & (v.lead("B") > 0) & (v.lead("NB") == 0)),
    Pattern("habit", "play against the bishop pair",
            lambda v: (v.count("b") == 2) & (v.lead("B") < 0) & (v.lead("NB") == 0)),
    Pattern("habit", "storm the king with the g- and h-pawns",
            lambda v: v.has("Q kg8,h8,g7,h7") & (v.count("P", "g4,g5,g6,h4,h5,h6") > 1)),
    Pattern("habit", "push the f-pawn forward early", lambda v: v.has("Q Pf4,f5,f6") & (_NUMBERS <= 16)),
    Pattern("habit", "run the h-pawn up the board early", lambda v: v.has("Q Ph4,h5,h6") & (_NUMBERS <= 16)),
    Pattern("habit", "gain space with the queenside pawns",
            lambda v: (v.count("P", "a4,a5,b4,b5,c5") > 1) & (_NUMBERS <= 22)),
    Pattern("habit", "settle a knight in the other side's half", lambda v: v.has("Q Nc5,d5,e5,f5,c6,d6,e6,f6")),
    Pattern("habit", "play the opening a pawn down",
            lambda v: (v.material() == -1) & (v.lead("P") == -1) & (_NUMBERS <= 14)),
    Pattern("habit", "play the opening a pawn up",
            lambda v: (v.material() == 1) & (v.lead("P") == 1) & (_NUMBERS <= 14)),
    Pattern("habit", "play on the exchange down",
            lambda v: (v.lead("R") == -1) & (v.lead("NB") == 1) & (v.lead("Q") == 0) & (v.lead("P") >= 0)),
)
# fmt: on
# Nearly everybody has these more often than any structure with a name.
COMMONPLACE = {"two pawns abreast in the centre", "a fianchettoed king's bishop", "a fianchettoed queen's bishop"}
COMMONPLACE |= {"doubled pawns", "a centre with no pawns in it"}


def patterns_in(boards: Array) -> Array:
    """Return [games, PATTERNS], for boards [games, MOVES, 64] as White, which are empty after a game's end.

    A pattern must hold at two looks in a row, so that the middle of an exchange is not taken for one.
    """
    view = View(boards)
    holds = np.stack([pattern.holds(view) for pattern in PATTERNS], -1) & view.has("K")[..., None]
    found: Array = (holds[:, 1:] & holds[:, :-1]).any(1)
    return found
