import chess
import numpy as np
import pytest
from hypothesis import given, settings

from games.errors import UserError
from games.game import BareGame, Game
from models.features.game_arrays import GameArrays
from models.features.move_codes import UCI
from models.features.move_features import NAMES
from models.features.rules import moves_from_san
from models.nets.move_net import Positions
from tests.models.made_games import games

MAX_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"


def legal_moves(fen):
    positions = Positions.at(GameArrays.of([Game()], fen), np.array([0]), np.array([0]))
    return [UCI[code] for code in positions.codes]


@settings(max_examples=15)
@given(games(250))
def test_moves_and_their_plain_facts_agree_with_python_chess(game):
    plies = np.arange(len(game.moves) + 1)
    positions, board = Positions.at(GameArrays.of([game]), plies * 0, plies), chess.Board()
    for ply in plies:
        rows = range(*positions.offsets[ply : ply + 2])
        assert sorted(UCI[positions.codes[row]] for row in rows) == sorted(move.uci() for move in board.legal_moves)
        for row in rows:
            move, fact = (
                chess.Move.from_uci(UCI[positions.codes[row]]),
                dict(zip(NAMES, positions.features[row], strict=True)),
            )
            assert (fact["takes_nothing"], fact["castles"]) == (not board.is_capture(move), board.is_castling(move))
            board.push(move)
            assert (fact["check"], fact["mates"]) == (board.is_check(), board.is_checkmate())
            board.pop()
        if ply < len(game.moves):
            board.push_uci(game.moves[ply])
    assert np.isfinite(positions.features).all()


@pytest.mark.parametrize(
    "fen",
    [
        MAX_MOVES,
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 0 1",
        "8/8/8/KPp4r/8/8/8/7k w - c6 0 2",  # en passant would bare the king
        "r3k2r/8/8/8/8/8/6p1/R3K2R w KQkq - 0 1",  # f1 is attacked
        "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    ],
)
def test_awkward_positions(fen):
    assert sorted(legal_moves(fen)) == sorted(move.uci() for move in chess.Board(fen).legal_moves)


def test_a_position_without_kings_is_refused():
    with pytest.raises(UserError, match="not a position of standard chess"):
        legal_moves("8/8/8/8/8/8/PP6/8 w - - 0 1")


@pytest.mark.parametrize("bad", ["e2e5", "e4e5", "e7e5", "e1g1", "e2e4q", "a1e8"])
def test_the_first_illegal_move_is_found(bad):
    table = GameArrays.of([Game(moves=["g1f3", "g8f6", bad, "a7a6"]), Game(moves=["e2e4"])])
    assert table.first_illegal().tolist() == [2, -1]


def from_san(words):
    moves = np.empty(len(words), np.uint16)
    found = moves_from_san(np.frombuffer(" ".join([*words, ""]).encode(), np.uint8), moves)
    return tuple(UCI[code] for code in moves) if found else None


@settings(max_examples=30)
@given(games(300))
def test_san_resolves_as_python_chess_writes_it(game):
    board = chess.Board()
    assert from_san([board.san_and_push(chess.Move.from_uci(uci)) for uci in game.moves]) == game.moves


@pytest.mark.parametrize("text", ["e5", "O-O", "Nf3 a6 d3 a5 Nd2", "e4 d5 d5", "e4 e5 Ke3", "e", "Nf3x!"])
def test_illegal_or_ambiguous_san_is_not_guessed(text):
    assert from_san(text.split()) is None


def test_every_uci_move_is_read_as_its_code():
    games = [BareGame(moves=tuple(UCI[:5000])), BareGame(), BareGame(moves=tuple(UCI[5000:]))]
    assert GameArrays.of_moves(games).moves.tolist() == list(range(len(UCI)))


@pytest.mark.parametrize("move", ["", "e2e", "e2e9", "i2e4", "E2E4", "e7e8k", "e7e8qq", "e2e4 e7e5", "e2e4 ", "é2e4"])
@pytest.mark.parametrize("after", [(), ("e2e4",)])
def test_a_word_that_is_no_uci_move_is_refused(move, after):
    with pytest.raises(ValueError, match="UCI"):
        GameArrays.of_moves([BareGame(moves=(move, *after))])
