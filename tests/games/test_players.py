import pytest

from games.game import Game, Player
from games.players import UnknownPlayer, pick_player, sides_of


def game(white, black, moves=("e2e4", "e7e5")):
    return Game(white=Player(name=white), black=Player(name=black), moves=moves)


GAMES = [game("Carlsen, Magnus", "?"), game("?", "carlsen,magnus"), game("H\ufffdbner, Robert", "?")]


@pytest.mark.parametrize("name", [None, "CARLSEN, MAGNUS", "Carlsen,Magnus", "magnus carlsen", "Carlsen"])
def test_one_player_however_spelt(name):
    assert pick_player(iter(GAMES), name) == "Carlsen, Magnus"
    assert [side.colour for side in sides_of(GAMES, "Carlsen, Magnus")] == [0, 1]


def test_a_letter_that_was_not_utf8_matches_the_real_one():
    assert pick_player(GAMES, "Hübner, Robert") == "H\ufffdbner, Robert"


def test_a_shared_surname_is_not_guessed():
    with pytest.raises(UnknownPlayer, match=r"Polgar, Judit \(1\); Polgar, Susan \(1\)"):
        pick_player([game("Polgar, Judit", "Polgar, Susan")], "Polgar")


def test_an_unknown_name_gets_the_names_that_are_there_the_closest_first():
    games = [game("Ann", f"Player{number}") for number in range(30)] + [game("Ann", "Margaret")]
    with pytest.raises(UnknownPlayer, match=r"'Margret'.*: Margaret \(1\); Ann \(31\);.*and 20 more"):
        pick_player(games, "Margret")


def test_nobody_is_named():
    with pytest.raises(UnknownPlayer):
        pick_player([game("?", "?")], None)
    assert sides_of(GAMES, "?") == []


def test_a_side_without_a_move_is_left_out():
    games = [game("Ann", "Bob", ("e2e4",)), game("Ann", "Bob", ())]
    assert (len(sides_of(games, "Ann")), len(sides_of(games, "Bob"))) == (1, 0)
