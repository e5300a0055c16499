"""The files of tests/cases, as a review takes them in."""

import json

import pytest

from fairplay.intake.event import Case, EventOptions, prepare
from fairplay.intake.ratings import read_ratings
from games.errors import UserError
from tests.cases import CASES, games_in


def intake(games, ratings=None):
    """The notes as one text, and the cases by name."""
    listed = read_ratings((CASES / ratings).read_bytes()) if ratings else {}
    event, cases = prepare(games, games_in(games), (), EventOptions(ratings=listed))
    return "\n".join(event.notes), {case.name: case for case in cases}


def ratings_in(case):
    return [each.side.player.rating for each in case.games]


@pytest.mark.parametrize("name", ["ref-classical", "ref-lichess", "scale-fide-on-chesscom", "scale-lichess-home"])
def test_a_clear_file_needs_no_note(name):
    assert intake(name)[0] == ""


def test_a_scale_in_doubt_is_named_with_the_way_to_change_it():
    notes, _ = intake("scale-study")
    assert "over-the-board (FIDE) ratings were assumed" in notes and "--rating-scale" in notes


def test_correspondence_is_left_out():
    with pytest.raises(UserError, match="6 correspondence"):
        intake("corr-iccf")


def test_imported_games_are_reviewed():
    assert ratings_in(intake("imported-otb")[1]["Tamm, Ilse"]) == [2350] * 6


def test_two_cyrillic_names_are_two_people():
    _, cases = intake("name-cp1251")
    assert (len(cases["Орлов, Иван"].games), len(cases["Зуева, Анна"].games)) == (3, 3)


@pytest.mark.parametrize(
    ("games", "name", "other"),
    [("name-split-umlaut", "Kühn, Jörg", "Kuehn"), ("name-split-forms", "Tamm, Ilse", "Tamm,I")],
)
def test_one_fide_id_is_one_player(games, name, other):
    notes, cases = intake(games)
    assert (len(cases), len(cases[name].games)) == (7, 6)
    assert name in notes and other in notes


@pytest.mark.parametrize(
    ("games", "ratings", "name"),
    [
        ("name-cp1252", "name-cp1252.csv", "Kühn, Jörg"),
        ("name-utf8", "ratings-cp1252.csv", "Kühn, Jörg"),
        ("unrated", "ratings.trf", "Tamm, Ilse"),
        *(
            ("unrated", f"ratings-{kind}.csv", "Tamm, Ilse")
            for kind in ("rtgi", "dash", "title-date", "title-year", "footer", "given-first")
        ),
    ],
)
def test_ratings_lists(games, ratings, name):
    notes, cases = intake(games, ratings)
    assert ratings_in(cases[name]) == [2350] * 6
    assert "matched to no player" not in notes


@pytest.mark.parametrize("ratings", ["ratings-dash.csv", "ratings-footer.csv"])
def test_a_dash_is_unrated_and_the_notes_name_who_has_no_rating(ratings):
    notes, _ = intake("unrated", ratings)
    assert "Without a rating, and so judged at 2600: Arun K; Lind, Petra;" in notes


def test_a_mistyped_rating_is_not_believed():
    notes, cases = intake("ref-classical", "ratings-typo.csv")
    assert ratings_in(cases["Tamm, Ilse"]) == [2350] * 6
    assert "235, is far from the games' 2350. It was not used" in notes
    assert "235" in cases["Tamm, Ilse"].rating_question


def test_a_cut_game_counts_with_a_note():
    notes, cases = intake("dgt-stray-king")
    assert len(cases["Tamm, Ilse"].games) == 2 and notes.startswith("Game 1: the stray king move")


def test_a_case_that_release_0_3_stored_opens_whole():
    stored = json.loads((CASES / "stored-0.3.0-case.json").read_text())
    case = Case.model_validate(stored)
    assert case.model_dump(mode="json", exclude_unset=True) == stored
    assert case.games[0].game.think_time(2) == 32
