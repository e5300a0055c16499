import pytest

from games.game import Game, Player
from games.players import Roster, UnknownPlayer, pick_player, sides_of


def game(white, black, moves=("e2e4", "e7e5")):
    return Game(white=Player(name=white), black=Player(name=black), moves=moves)


GAMES = [game("Carlsen, Magnus", "?"), game("?", "carlsen,magnus"), game("H\ufffdbner, Robert", "?")]


@pytest.mark.parametrize("name", [None, "CARLSEN, MAGNUS", "Carlsen,Magnus", "magnus carlsen", "Carlsen"])
def test_one_player_however_spelt(name):
    assert pick_player(iter(GAMES), name) == "Carlsen, Magnus"
    assert [side.colour for side in sides_of(GAMES, "Carlsen, Magnus")] == [0, 1]


def test_unreadable_names_are_never_joined_and_the_message_says_why():
    with pytest.raises(UnknownPlayer, match="export it again as UTF-8"):
        pick_player(GAMES, "Huebner, Robert")
    assert pick_player(GAMES, "Robert Hübner") == "H\ufffdbner, Robert"
    assert people("H?bner, Robert", "Hübner, Robert", "H?bner, R") == 3
    roster = Roster.of([game("?????, ????", "\ufffd\ufffd\ufffd, \ufffd")])
    assert roster.people == [] and "export it again" in next(roster.notes())


def people(*names, **fields):
    """How many people there are among these names, each of which may come with a FIDE id."""
    seats = [Player(name=name) if isinstance(name, str) else Player(name=name[0], fide_id=name[1]) for name in names]
    counts = {len(Roster.of(Game(white=seat, **fields) for seat in order).people) for order in (seats, seats[::-1])}
    (count,) = counts
    return count


@pytest.mark.parametrize(
    "names",
    [
        ("Tamm, Ilse", "Tamm , Ilse", "Tamm,I", "Ilse Tamm", "TAMM Ilse", "I. Tamm", "WFM Ilse Tamm"),
        ("Kühn, Jörg", "Kuehn, Joerg", "Kuhn, Jorg", "Ku\u0308hn, J."),
        ("Kuehn, Joerg", "Kühn, J"),
        ("Fischer, Robert James", "Fischer, Robert J", "Fischer,RJ", "Fischer, R", "Robert Fischer"),
        ("Vachier-Lagrave, Maxime", "Vachier Lagrave,M"),
        ("O'Kelly, Alberic", "O’Kelly, Albéric"),
        ("Wojtaszek, Radosław", "Radoslaw Wojtaszek"),
        ("Орлов, Пётр", "Петр Орлов", "Орлов П."),
        (("Tamm, Ilse", 99000001), ("Saar, Ilse", 99000001), "Ilse Tamm"),
        (("Tamm,I", 99000001), "Tamm, Ilse"),
    ],
)
def test_spellings_of_one_person(names):
    assert people(*names) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("Tamm, Ilse", "Tamm, Ivo", "Tamm, I"),
        ("Tamm, Ilse", "Tamm"),
        ("Tamm, Ilse", "Tamm, Ilsa", "Tamm, Ilse Maria"),
        ("Arun K", "Arun S", "Arun"),
        ("Li, Ya", "Li, Yan"),
        ("Meier, Peter", "Peter, M"),
        ("Fischer, Robert James", "Fischer, J"),
        ("Garcia Lopez, Juan", "Garcia, J"),
        ("Smith, John A", "Smith, John B", "Smith, John"),
        ("Bar, Michal", "Baer, Michael"),
        ("王伟", "王薇"),
        ("Player 1", "Player 12", "john_smith", "smith_john"),
        (("Tamm, Ilse", 99000001), ("Tamm, Ilse", 99000002), "Tamm, Ilse"),
        (("Tamm,I", 99000001), ("Tamm,I", 99000002), "Tamm, Ilse"),
    ],
)
def test_different_people(names):
    assert people(*names) == len(names)


def test_an_account_is_matched_only_by_letter_case():
    assert people("Ilse-Tamm", "ilse-tamm", "Tamm-Ilse", "I-Tamm", site="lichess") == 3


def test_two_who_met_or_played_in_one_round_are_two():
    assert len(Roster.of([game("Tamm, Ilse", "Tamm, I")]).people) == 2
    boards = [game("Tamm, Ilse", "Lind, Petra"), game("Tamm, I", "Okoro, Ben"), game("Tamm, I", "Lind, P")]
    first, other, copy = (each.model_copy(update={"round": "3", "date": "2025-03-01"}) for each in boards)
    assert (len(Roster.of([first, other]).people), len(Roster.of([first, copy]).people)) == (4, 2)


def test_namesakes_are_told_apart_by_their_ids():
    games = [Game(white=Player(name="Tamm, Ilse", fide_id=each), moves=("e2e4",)) for each in (99000001, 99000002)]
    with pytest.raises(UnknownPlayer, match=r"more than one.*\(FIDE 99000001\) \(1\)"):
        pick_player(games, "Tamm, Ilse")
    assert [side.game for side in sides_of(games, pick_player(games, "99000002"))] == games[1:]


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


def test_cyrillic_names_read_in_a_western_code_page_stay_two_people():
    one, other = (name.encode("cp1251").decode("cp1252") for name in ("Орлов, Ан", "Орлов, Бн"))
    roster = Roster.of([Game(white=Player(name=name), moves=["e2e4"]) for name in (one, other)])
    assert len(roster.by_games()) == 2
    assert "export it again as UTF-8" in next(roster.notes())
