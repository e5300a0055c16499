import pytest
from pydantic import ValidationError

from fairplay.intake.event import EventOptions, prepare
from fairplay.intake.rating_choice import UNRATED_AS
from fairplay.intake.submission import Event, Round
from games.classics import classic_games
from games.errors import UserError
from games.formats.limits import Skipped
from games.game import Player
from tests.fairplay.fixtures import game_of

MOVES = [game.moves for game in classic_games()]


def case_of(games, history=(), **options):
    return prepare("event", games, history, EventOptions(**options))[1][0]


def ratings_in(case):
    return [each.side.player.rating for each in case.games]


def test_only_finished_games_count_and_each_once():
    game = game_of("Ann", "Bob", MOVES[0])
    games = [
        game,
        game_of("ANN", "bob", MOVES[0]),
        game_of("Ann", "Cy", MOVES[1], result="*"),
        game_of("Ann", "Cy", MOVES[2], finished=False),
        game_of("Ann", "Cy", MOVES[3], speed="correspondence"),
        game_of("Ann", "Cy", []),
        Skipped(7, "illegal move 3. Ke9"),
        game_of("?", "ann", MOVES[4]),
    ]
    event, (ann, bob, cy) = prepare("event", games, (), EventOptions())
    assert (event.games, event.notes) == (2, ["Left out game 7: illegal move 3. Ke9"])
    assert [(each.number, each.colour) for each in ann.games] == [(1, 0), (8, 1)]
    assert ann.games_left_out == {"duplicate": 1, "unfinished": 2, "correspondence": 1, "without moves": 1}
    assert (len(bob.games), len(cy.games)) == (1, 0)


def test_an_event_with_nothing_to_review_says_why():
    with pytest.raises(UserError, match="1 unfinished"):
        case_of([game_of("Ann", "Bob", MOVES[0], result="*")])


def test_doubt_about_a_rating_goes_to_the_player():
    def ann(*players, **fields):
        return [
            game_of("Ann", "Bob", moves, 1900, **fields).model_copy(update={"white": Player(name="Ann", **player)})
            for moves, player in zip(MOVES, players, strict=False)
        ]

    assert ratings_in(case_of(ann({"rating": 1500}, {"rating": 1520}, {}))) == [1500, 1520, 1500]
    assert ratings_in(case_of(ann({}, {}))) == [UNRATED_AS] * 2
    assert ratings_in(case_of(ann({"rating": 1500, "provisional": True}))) == [2300]
    assert ratings_in(case_of(ann({"rating": 1500, "provisional": True}, result="0-1"))) == [1700]
    assert ratings_in(case_of(ann({"rating": 1500}, {"rating": 1740}, date="2025-03-01"))) == [2300] * 2
    assert ratings_in(case_of(ann({"rating": 1500}, {"rating": 1740}, date="2025"))) == [1500, 1740]
    assert ratings_in(case_of(ann({"rating": 1500, "provisional": True}), ratings={"ANN": 2050})) == [2050]


def test_ratings_for_strangers_are_never_dropped_in_silence():
    games = [game_of("Ann", "Bob", MOVES[0])]
    notes = prepare("event", games, (), EventOptions(ratings={"Anne": 1800, "Bob": 1900}))[0].notes
    assert "In the ratings, but matched to no player: Anne (nearest: Ann)." in notes
    assert "Not in the ratings, and so judged at the games' own: Ann (nearest: Anne)." in notes
    with pytest.raises(UserError, match=r"No name in the ratings \(Anne \(nearest: Ann\)\)"):
        case_of(games, ratings={"Anne": 1800})


def test_history_is_the_players_own_other_games_at_the_same_speed():
    event = game_of("Ann", "Bob", MOVES[0])
    history = [
        event,
        game_of("Cy", "ann", MOVES[2]),
        game_of("Ann", "Cy", MOVES[3], speed="bullet"),
        game_of("Cy", "Di", MOVES[4]),
    ]
    assert [(each.game.moves, each.colour) for each in case_of([event], history).earlier] == [(MOVES[2], 1)]


def test_history_under_an_abbreviated_name_counts_only_with_one_candidate():
    event = [game_of("Tamm,I", "Bob", MOVES[0])]
    ilse, ivo = game_of("Ilse Tamm", "Cy", MOVES[2]), game_of("Tamm, Ivo", "Cy", MOVES[3])
    assert (len(case_of(event, [ilse]).earlier), len(case_of(event, [ilse, ivo]).earlier)) == (1, 0)


def test_a_listed_name_is_matched_only_with_one_candidate():
    games = [game_of("Tamm,I", "Bob", MOVES[0], rating=None)]
    assert ratings_in(case_of(games, ratings={"Tamm, Ilse": 2350})) == [2350]
    assert ratings_in(case_of(games, ratings={"Tamm, Ilse": 2350, "Tamm, Ivo": None, "Bob": 1500})) == [UNRATED_AS]


@pytest.mark.parametrize(
    ("listed", "scale", "assumed", "words"),
    [(1600, None, 2200, "not used"), (1600, "otb", 1600, "check it"), (2800, None, 2800, "check it")],
)
def test_a_listed_rating_far_from_the_games_own(listed, scale, assumed, words):
    options = EventOptions(ratings={"Ann": listed}, rating_scale=scale)
    event, (ann, _) = prepare("event", [game_of("Ann", "Bob", MOVES[0], 2200)], (), options)
    assert ratings_in(ann) == [assumed]
    assert any(words in note for note in event.notes)


def test_the_longer_of_two_copies_counts():
    games = [game_of("Tamm,I", "Bob", MOVES[0][:-2]), game_of("Ilse Tamm", "Bob", MOVES[0])]
    case = case_of([*games, game_of("Ilse Tamm", "Bob", MOVES[0][:-6])])
    assert ([each.number for each in case.games], case.games_left_out) == ([2, 3], {"duplicate": 1})


def test_an_unknown_speed_is_named_and_can_be_set():
    games = [game_of("Ann", "Bob", MOVES[0], site="otb", base=None, speed=None)]
    (note,) = prepare("event", games, (), EventOptions())[0].notes
    assert "classical was assumed" in note and "--time-control" in note
    for text, expected in (
        ("3+2", (180, 2, "blitz")),
        ("5400+30", (5400, 30, "classical")),
        ("rapid", (None, 0, "rapid")),
    ):
        game = case_of(games, time_control=text).games[0].game
        assert (game.base, game.increment, game.speed) == expected
    with pytest.raises(ValidationError, match="not a time control"):
        EventOptions(time_control="quick")


def test_a_lists_scale_is_that_of_its_own_players_only():
    options = EventOptions(ratings={"Ann": 1700}, rating_scale="otb")
    event, (ann, bob) = prepare("event", [game_of("Ann", "Bob", MOVES[0], 2000)], (), options)
    seen = [(case.games[0].game.site, *(each.rating for each in case.games[0].game.players)) for case in (ann, bob)]
    assert seen == [("otb", 1700, None), ("lichess", None, 2000)]
    scales = [(each.value, each.source) for case in (ann, bob) for each in case.assumptions.rating_scale]
    assert scales == [("FIDE, over the board", "set by the organiser"), ("Lichess", "where the games were played")]
    assert event.rating_sources == {"the organiser's list": 1, "the games": 1}


def test_a_listed_rating_says_what_it_replaced_and_one_name_has_one_rating():
    games = [game_of("Anna_K", "Bob", MOVES[0])]
    basis = case_of(games, ratings={"anna_k": 1650, "ANNA_K": None}).rating_basis
    assert basis == "supplied by the organiser under the name anna_k, in place of the games' 1500"
    with pytest.raises(UserError, match="Anna_K 1500 and anna_k 1800"):
        case_of(games, ratings={"Anna_K": 1500, "anna_k": 1800})


@pytest.mark.parametrize(
    ("site", "stated", "assumed", "words"),
    [
        ("otb", [2350, 235, 1350], [2350] * 3, "235 and 1350 was not used"),
        ("otb", [235], [UNRATED_AS], "235 was not used"),
        ("otb", [9999], [UNRATED_AS], "9999 was not used"),
        ("lichess", [150], [UNRATED_AS], "150 was not used"),
        ("chess.com", [150], [150], ""),
        ("otb", [1150], [1150], "national or out of date"),
    ],
)
def test_an_impossible_rating_in_the_games_is_questioned(site, stated, assumed, words):
    games = [
        game_of("Ann", f"Rival {day}", MOVES[day], 1900, site=site, date=f"2025-03-0{day + 1}").model_copy(
            update={"white": Player(name="Ann", rating=rating)}
        )
        for day, rating in enumerate(stated)
    ]
    event, (ann, *_) = prepare("event", [*games, game_of("Cy", "Di", MOVES[5], 1900, site=site)], (), EventOptions())
    assert (ratings_in(ann), words in ann.rating_question, bool(ann.rating_question)) == (assumed, True, bool(words))
    assert (f"Ann: {ann.rating_question}" in event.notes) == bool(words)


def test_each_time_control_comes_with_its_source():
    games = [game_of("Ann", "Bob", MOVES[0]), game_of("Ann", "Cy", MOVES[1], site="otb", base=None, speed=None)]
    stated, guessed = case_of(games).assumptions.time_control
    assert (stated.value, stated.is_guess) == ("blitz, 3 min + 2 s a move", False)
    assert (guessed.value, guessed.is_guess) == ("classical", True)
    both = prepare("event", games, (), EventOptions(time_control="15+10"))[0].assumptions.time_control
    assert {each.source for each in both} == {"set by the organiser"}
    assert [each.value.endswith("judged as classical") for each in both] == [False, True]


def test_an_opponent_counts_at_what_is_known_of_them():
    games = [game_of("Ann", name, moves) for name, moves in zip(("Bob", "?", "Cy"), MOVES, strict=False)]
    games[2] = games[2].model_copy(update={"black": Player(name="Cy")})
    assert [each.game.black.rating for each in case_of(games, ratings={"Bob": 1700}).games] == [1700, 1500, None]


def test_a_list_that_a_note_cuts_short_is_kept_whole():
    strangers = {f"Stranger {number}": 1500 for number in range(100)}
    event, _ = prepare("event", [game_of("Ann", "Bob", MOVES[0])], (), EventOptions(ratings={"Ann": 1500} | strangers))
    assert event.notes_in_full == {"In the ratings, but matched to no player": list(strangers)}


def test_earlier_games_that_cannot_be_used_are_accounted_for():
    games = [game_of("Anna_K", "Bob", MOVES[0])]
    history = [game_of("Ana_K", f"Rival{n}", MOVES[1]) for n in range(8)]
    history.append(game_of("Bob", "Cy", MOVES[2], speed="bullet"))
    event, (anna, bob) = prepare("event", games, history, EventOptions())
    assert "In the earlier games, but matched to no player: Ana_K (nearest: Anna_K)." in event.notes
    assert ("under this name" in anna.no_earlier, "bullet, not blitz: 1" in bob.no_earlier) == (True, True)
    assert case_of(games).no_earlier == "no earlier games were supplied"


def test_rounds_add_up_and_a_game_that_comes_again_keeps_its_number():
    first, second, third = (
        game_of("Ann", name, moves) for name, moves in zip(("Bob", "Cy", "Bob"), MOVES, strict=False)
    )
    event, bad = Event(), Skipped(3, "illegal move")
    event.add(Round(source="1.pgn", games=[first, second.cut(30), bad]))
    assert event.prepare()[0].running
    event.add(Round(source="all.pgn", games=[first, second, bad, third]))
    event.add(Round(source="1.pgn", games=[second.cut(30), Skipped(2, "Chess960")]))
    assert event.games == [first, second, bad, third, Skipped(5, "Chess960 (game 2 of 1.pgn)")]
    summary, _ = event.prepare()
    assert (summary.running, summary.games, summary.source) == (False, 3, "1.pgn, all.pgn")
    assert "Added from all.pgn, new games: 2; already in the review: 2." in summary.notes
