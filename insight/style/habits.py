"""Defines each habit: the moves that show it, and the words for it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]
Features = Callable[[str], Array]  # from a name in `move_features.NAMES` to its value for each legal move

CLEAN = 0.03  # the most that a sound sacrifice may lose, in winning chances


class Habit(NamedTuple):
    key: str
    does: str
    doing: str
    often: str  # the labels for more, and for less, than other players
    seldom: str
    counts: Callable[[Features], Array]  # 1 for the moves that show it


def _starts_even_trade(feature: Features) -> Array:
    trade: Array = feature("net_+0") * (1 - feature("takes_nothing")) * (feature("recapture_value") == 0)
    return trade


def _gives_up_material(feature: Features) -> Array:
    gives: Array = feature("settled_loses") * (1 - feature("is_best"))
    return gives


def _piece(feature: Features) -> Array:
    piece: Array = 1 - feature("moves_pawn") - feature("moves_king")
    return piece


# fmt: off
HABITS = (
    Habit("trades", "trades pieces", "trading pieces", "Trader", "Keeps pieces on",
          lambda f: _starts_even_trade(f) * (1 - f("takes_pawn"))),
    Habit("queen_trades", "invites a queen trade", "inviting a queen trade", "Endgame seeker", "Queen keeper",
          lambda f: f("moves_queen") * f("net_+0") * (f("just_lost") < 2)
          * (f("exposed_to_queen") + f("takes_queen") > 0)),
    Habit("pawn_trades", "trades pawns", "trading pawns", "Line opener", "Tension keeper",
          lambda f: _starts_even_trade(f) * f("takes_pawn") * f("moves_pawn")),
    Habit("checks", "gives check", "giving check", "Check giver", "Sparing with checks",
          lambda f: f("check")),
    Habit("threats", "makes direct threats", "making direct threats", "Threat maker", "Quiet mover",
          lambda f: f("threatens") * f("takes_nothing") * (1 - f("check"))),
    Habit("king_attack", "aims pieces at the king", "aiming pieces at the king", "Attacker", "Slow to attack",
          lambda f: _piece(f) * f("takes_nothing") * (f("king_zone_after") > f("king_zone_before"))),
    Habit("pins", "sets up pins", "setting up pins", "Pinner", "Sparing with pins",
          lambda f: _piece(f) * f("takes_nothing") * (f("their_pins_change") > 0)),
    Habit("offers", "leaves material on offer", "leaving material on offer", "Risk taker", "Careful",
          _gives_up_material),
    Habit("grabs", "grabs loose pawns", "grabbing loose pawns", "Pawn grabber", "Not greedy",
          lambda f: f("takes_pawn") * f("net_+1") * (f("recapture_value") == 0)),
    Habit("wing_pawns", "pushes wing pawns", "pushing wing pawns", "Pawn stormer", "Calm on the wings",
          lambda f: f("moves_pawn") * f("takes_nothing") * (f("off_centre") > 1) * (f("rank") > 0.7)),
    Habit("centre_pawns", "pushes centre pawns", "pushing centre pawns", "Centre builder", "Holds the centre back",
          lambda f: f("moves_pawn") * f("takes_nothing") * (f("off_centre") < 0.5) * (f("rank") > 0.7)),
    Habit("retreats", "pulls pieces back", "pulling pieces back", "Regrouper", "Forward only",
          lambda f: _piece(f) * f("takes_nothing") * (f("advance") < 0)),
    Habit("queen_moves", "moves the queen", "moving the queen", "Queen lover", "Queen in reserve",
          lambda f: f("moves_queen") * f("takes_nothing")),
    Habit("knight_jumps", "jumps a knight forward", "jumping a knight forward", "Knight rider", "Knights at home",
          lambda f: f("moves_knight") * f("takes_nothing") * (f("advance") > 0) * (f("rank") > 0.7)),
    Habit("open_files", "puts rooks on open files", "putting rooks on open files", "File taker", "Patient rooks",
          lambda f: f("moves_rook") * f("takes_nothing") * f("no_own_pawn_on_file") * (f("advance") == 0)),
    Habit("castles", "takes the chance to castle", "taking the chance to castle", "Quick to castle", "Late castler",
          lambda f: f("castles")),
    Habit("king_walks", "walks the king", "walking the king", "King walker", "King stays put",
          lambda f: f("moves_king") * f("takes_nothing") * (1 - f("castles")) * (1 - f("in_check"))),
)
# Only an engine tells a sacrifice from a blunder, so a card shows these in place of "offers". Their features include
# the move's `loss`, and `safe_score`: the winning chances after the best move that gives up nothing.
ENGINE_HABITS = (
    Habit("sacrifices", "offers sound sacrifices", "offering sound sacrifices", "Sacrificer", "Keeps the material",
          lambda f: _gives_up_material(f) * (f("net") < 0) * (f("rank") * f("moves_pawn") < 1.6)
          * (f("loss") < CLEAN) * (abs(f("safe_score") - 0.55) < 0.35)),
    Habit("hangs", "blunders material", "blundering material", "Loose pieces", "Careful",
          lambda f: _gives_up_material(f) * f("piece_behind") * (f("loss") >= 0.15)),
)
# fmt: on
BY_KEY = {habit.key: habit for habit in (*HABITS, *ENGINE_HABITS)}
