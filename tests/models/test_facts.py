import chess
import numpy as np
import pytest

from games.game import Game
from insight.style.habits import HABITS
from models.features.game_arrays import GameArrays
from models.features.move_codes import CODE
from models.features.move_features import NAMES
from models.nets.move_net import Positions


def facts(line, fen=None):
    """Of the last move of a line of SAN."""
    board = chess.Board(fen) if fen else chess.Board()
    moves = [board.push_san(san).uci() for san in line.split()]
    positions = Positions.at(GameArrays.of([Game(moves=moves)], fen), np.array([0]), np.array([len(moves) - 1]))
    return dict(zip(NAMES, positions.features[positions.rows_of(np.array([CODE[moves[-1]]]))[0]], strict=True))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("e4 d5 exd5", {"takes_pawn": 1, "net_+0": 1, "exposed_to_queen": 1, "takes_last_mover": 1, "settled": 0}),
        ("e4 d5 exd5 Qxd5", {"net_+1": 1, "just_lost": 0.25, "settled_wins": 1, "is_best": 1, "can_be_chased": 1}),
        ("e4 e5 Nf3", {"threatens": 1, "threat": 0.25, "hits_pawn": 1, "moves_knight": 1}),
        ("e4 e5 Nf3 Nc6 Nxe5", {"net_-2": 1, "settled": -0.5, "piece_behind": 1}),
        ("e4 e5 Bc4 Nc6 Qh5", {"threatens_mate": 1}),
        ("e4 e5 Bc4 Nc6 Qh5 Nf6", {"allows_mate": 1, "stops_mate": 0, "hits_queen": 1}),
        ("e4 e5 Bc4 Nc6 Qh5 g6", {"allows_mate": 0, "stops_mate": 1}),
        ("d4 Nf6 c4 e6 Nc3 Bb4", {"their_pins_change": 1, "xrays_royal": 1, "hits_pinned": 1}),
        ("e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6", {"our_doubled_change": 1}),
        ("e4 a6 e5 d5 exd6", {"takes_pawn": 1}),
        ("Nf3 Nf6 Ng1 Ng8", {"repeats": 1, "moves_again": 1, "goes_back": 1}),
        ("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 b5 Bb3 Na5 O-O c5 Re1 c4", {"traps": 0.75}),
    ],
)
def test_named_facts(line, expected):
    found = facts(line)
    assert {name: found[name] for name in expected} == expected


def test_captures_are_played_out_beyond_one_square():
    # The rook is safe where it lands, but it has stopped guarding the bishop.
    found = facts("Rxa5", "6k1/5ppp/8/p7/8/7P/5PPK/R1B3r1 w - - 0 1")
    assert (found["net"], found["settled"]) == (0.25, -0.5)


def test_stalemate_and_forks():
    assert facts("Qf7", "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1")["stalemates"] == 1
    assert facts("Nd5", "r3k3/8/8/8/8/2N5/8/4K3 w - - 0 1")["our_fork"] == 1.25


def test_both_colours_see_the_same_facts():
    fen = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2P1PN2/PP1NBPPP/R2QK2R w KQ - 0 8"
    assert facts("dxc5", fen) == facts("dxc4", chess.Board(fen).mirror().fen())


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("e4 e5 Nf3 Nc6 Bb5 a6 Bxc6", {"trades"}),
        ("e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6", set()),  # taking back is no choice to trade
        ("d4 d6 e4 e5 dxe5", {"pawn_trades"}),
        ("d4 d6 e4 e5 dxe5 dxe5 Qxd8+", {"trades", "queen_trades", "checks"}),
        ("e4 e5 h4", {"wing_pawns"}),
        ("e4 e5 Nf3 a6 Nxe5", {"grabs"}),
        ("e4 e5 Nf3 Nc6 Bb5 a6 Be2", {"retreats"}),
        ("e4 e5 Nf3 Nc6 Bc4 Bc5 O-O", {"castles"}),
        ("e4 e5 Ke2", {"king_walks"}),
    ],
)
def test_habits_mean_what_they_say(line, shown):
    found = facts(line)
    assert {habit.key for habit in HABITS if habit.counts(found.__getitem__)} == shown
