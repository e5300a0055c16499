import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.classics import classic_games
from insight.gate.positions import OffLimits, may_follow

CLASSICS = [game.moves for game in classic_games()]
PROMOTING = ("e2e4", "d7d5", "e4d5", "c7c6", "d5c6", "g8f6", "c6b7", "e7e6")
CASTLING = ("d2d4", "d7d5", "b1c3", "g8f6", "c1f4", "e7e6", "d1d2", "f8e7")


@settings(max_examples=300)
@given(st.sampled_from([*CLASSICS, PROMOTING, CASTLING]), st.integers(0, 60), st.randoms(use_true_random=False))
def test_whatever_does_follow_is_recognised(moves, plies, random):
    start = chess.Board()
    for move in moves[:plies]:
        start.push_uci(move)
    board = start.copy()
    for ply in range(1, 9):
        legal = list(board.legal_moves)
        rare = [it for it in legal if it.promotion or board.is_castling(it) or board.is_en_passant(it)]
        if legal:
            board.push(random.choice(legal + rare * 10))
        assert may_follow(start, board, (ply + 1) // 2)


@pytest.mark.parametrize("number", range(len(CLASSICS)))
def test_a_running_game_covers_its_next_plies_and_no_other_game(number):
    moves = CLASSICS[number]
    off_limits = OffLimits([moves[:14]])
    assert all(off_limits.touches(moves[:ply], ply) for ply in range(14, 21))
    assert not off_limits.touches(moves[:10]) and not off_limits.touches(moves, 32)
    assert not any(off_limits.touches(other) for other in CLASSICS if other != moves)


def test_a_common_opening_is_free_and_an_own_games_past_is_not():
    moves = CLASSICS[0]
    assert not OffLimits([moves[:8]]).touches(moves)
    young = OffLimits(own=[moves[:5]])
    assert not young.touches(moves[:6]) and young.touches(moves[:8], 8)
    assert OffLimits(own=[moves[:30]]).touches(moves[:11]) and not OffLimits([moves[:30]]).touches(moves[:11])
