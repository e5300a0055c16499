import chess
import pytest

from games.eco import opening_of


def moves(sans: str) -> list[str]:
    board = chess.Board()
    return [board.push_san(san).uci() for san in sans.split()]


def test_a_game_has_the_last_name_that_it_passes():
    opening = opening_of(moves("e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3 h6 a3 Rh7"))
    assert opening == ("B90", "Sicilian Defense: Najdorf Variation, English Attack", 11)
    assert (opening.family, opening.variation) == ("Sicilian Defense", "Sicilian Defense: Najdorf Variation")


@pytest.mark.parametrize("sans", ["d4 Nf6 c4 e6 Nc3 Bb4", "c4 e6 Nc3 Bb4 d4 Nf6"])
def test_transpositions_agree(sans):
    assert opening_of(moves(sans)).name == "Nimzo-Indian Defense"


def test_every_first_move_has_a_name_and_no_move_has_none():
    assert all(opening_of([move.uci()]) for move in chess.Board().legal_moves)
    assert opening_of([]) is None
