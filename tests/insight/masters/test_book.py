import chess
import pytest

from insight.masters.book import BOOK_MOVES, Books, book_moves, follow_book
from insight.masters.famous import FAMOUS
from insight.style.gallery import Gallery


def after(line):
    board = chess.Board()
    for san in line.split():
        board.push_san(san)
    return board


def test_petrosian_seldom_opens_with_the_kings_pawn_and_fischer_nearly_always():
    assert book_moves("Tigran Petrosian", after(""))["e2e4"] < 0.15
    assert book_moves("Bobby Fischer", after(""))["e2e4"] > 0.85
    assert book_moves("Bobby Fischer", after("e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3"))["a7a6"] > 0.85


def test_every_master_has_a_book_for_each_colour_and_the_famous_have_positions():
    books = Books.load()
    assert set(FAMOUS) < set(books.names) == set(Gallery.load().names)
    for name in books.names:
        assert sum(book_moves(name, after("")).values()) == pytest.approx(1)
        assert book_moves(name, after("e4")) or book_moves(name, after("d4"))
        assert (len(books.of(name, books.samples)) > 100) == (name in FAMOUS)


def test_a_book_follows_transpositions_and_ends():
    one, other = (book_moves("Garry Kasparov", after(line)) for line in ("d4 Nf6 c4 g6 Nc3", "c4 g6 Nc3 Nf6 d4"))
    assert one == other != {}
    assert book_moves("Garry Kasparov", after("h4 a5 Rh3")) == {}
    assert book_moves("Garry Kasparov", after("Nf3 Nf6 Ng1 Ng8 " * (BOOK_MOVES // 2))) == {}


def test_a_masters_odds_are_their_book_and_then_the_models():
    def even(board):
        return {move.uci(): 1 / board.legal_moves.count() for move in board.legal_moves}

    odds = follow_book("Bobby Fischer", [], even(after("")))
    assert sum(odds.values()) == pytest.approx(1)
    assert odds["e2e4"] > 0.85 > 0.01 > odds["h2h4"] > 0
    assert follow_book("Bobby Fischer", ["h2h4", "a7a5"], even(after("h4 a5"))) == even(after("h4 a5"))
