import chess
import numpy as np
import pytest
from hypothesis import given, settings

from games.game import Game, Side
from insight.masters.boards import as_white, board_of, codes_of, replay, squares_of
from insight.masters.facts import facts_of, half_of, structures_of
from insight.masters.patterns import MOVES, PATTERNS, patterns_in
from tests.models.made_games import games, random_game

TARRASCH = (
    "d4 d5 c4 e6 Nc3 c5 cxd5 exd5 Nf3 Nc6 g3 Nf6 Bg2 Be7 O-O O-O Bg5 cxd4 Nxd4 h6 Be3 Re8 Rc1 Bf8 "
    "a3 Bg4 Re1 Qd7 Qa4 Rad8 Red1 Bh3 Bf3 Bg4 Bg2 a6 b4 Bh3 Bf3 Bg4"
)


def game_of(line, **fields):
    board = chess.Board()
    return Game(moves=[board.push_san(san).uci() for san in line.split()], **fields)


@settings(max_examples=15, deadline=None)
@given(games(160))
def test_the_replay_agrees_with_python_chess(game):
    board = chess.Board()
    for uci, squares in zip(game.moves, replay(codes_of(game.moves))[1:], strict=True):
        board.push_uci(uci)
        assert squares == squares_of(board)
    if game.moves:
        rebuilt = board_of(np.frombuffer(squares, np.uint8), board.ply())
        assert (rebuilt.board_fen(), rebuilt.ply()) == (board.board_fen(), board.ply())


def test_each_side_of_a_tarrasch_gets_its_own_structures():
    game = game_of(TARRASCH)
    assert structures_of(Side(game, 0)) == ["an isolated queen's pawn to play against", "a fianchettoed king's bishop"]
    assert structures_of(Side(game, 1)) == ["an isolated queen's pawn"]
    assert structures_of(Side(game.cut(30), 1)) == []


@pytest.mark.parametrize(
    ("fen", "white", "black"),
    [
        ("r2q1rk1/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/R2Q1RK1", "half-open c-file", "half-open e-file"),
        ("r2q1rk1/pp3ppp/4p3/2ppP3/3P4/2P5/PP3PPP/R2Q1RK1", "chain with more space", "chain to undermine"),
        ("r2q1rk1/ppp2p1p/3p2p1/3Pp3/2P1P3/8/PP3PPP/R2Q1RK1", "more queenside space", "King's Indian"),
        ("r2q1rk1/5ppp/pp1pp3/8/2P1P3/8/PP3PPP/R2Q1RK1", "Maróczy", "Hedgehog"),
        ("r2q1rk1/1p3ppp/p2pp3/8/4P1PP/5P2/PPP5/2KRQ2R", "storm the king", "Sicilian structure with the half-open c"),
        ("r4rk1/pp2pp1p/2n3p1/8/8/2N2N2/PP2PPPP/5RK1", "exchange down", "queens off"),
    ],
)
def test_patterns_are_told_apart_by_side(fen, white, black):
    boards = np.tile(np.frombuffer(squares_of(chess.BaseBoard(fen)), np.uint8), (2, len(MOVES), 1))
    found = [
        " ".join(PATTERNS[i].words for i in row.nonzero()[0]) for row in patterns_in(as_white(boards, np.arange(2)))
    ]
    assert white in found[0] and black in found[1]
    assert white not in found[1]


def test_a_games_facts_do_not_depend_on_its_batch():
    halves = [half_of(Side(random_game(plies, plies), plies % 2)) for plies in (1, 2, 9, 41, 80)]
    owners, facts = facts_of(halves)
    for index, half in enumerate(halves):
        assert sorted(facts[owners == index]) == sorted(facts_of([half])[1])
