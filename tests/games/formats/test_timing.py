import pytest

from games.formats.time_control import parse_time_control
from tests.cases import games_in
from tests.games.formats.test_reader import with_tags


def timing(game):
    return game.base, game.increment, game.speed


def think_times(game):
    return [game.think_time(ply) for ply in range(len(game.moves))]


def timed(command, *times):
    """Knights hop to and fro, with these times for White's moves."""
    moves = (f"{('Nf3', 'Ng1')[n % 2]} {{[%{command} {time}]}} {('Nf6', 'Ng8')[n % 2]}" for n, time in enumerate(times))
    return " ".join(moves) + " 1-0"


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("emt-tc-60", "ref-hour"),
        ("tc-minutes-15", "ref-rapid"),
        ("tc-minutes-first-clock-missing", "ref-classical-clk"),
        ("clk-hours-minutes", "ref-classical-clk"),
    ],
)
def test_the_time_control_is_the_twins(name, twin):
    assert list(map(timing, games_in(name))) == list(map(timing, games_in(twin)))


@pytest.mark.parametrize(
    ("name", "twin"),
    [("tc-words", "ref-blitz-clk"), ("tc-absent-dgt", "ref-blitz-clk"), ("emt-only", "ref-classical-clk")],
)
def test_the_times_are_the_twins(name, twin):
    for game, expected in zip(games_in(name), games_in(twin), strict=True):
        assert (timing(game), game.clocks, think_times(game)) == (
            timing(expected),
            expected.clocks,
            think_times(expected),
        )


@pytest.mark.parametrize(("name", "seconds"), [("tc-two-periods", 27), ("tc-increment-last", 29)])
def test_time_added_at_a_control_is_not_think_time(name, seconds):
    game = games_in(name)[-1]
    assert game.think_time(78) == seconds
    assert all(0 < time < 1000 for time in think_times(game))


def test_time_that_is_added_only_when_the_old_time_runs_out():
    moves = timed("clk", "1:29:00", "1:00:00", "0:01:00", "0:28:00")
    assert think_times(with_tags(moves, TimeControl="2/5400:1800"))[::2] == [60, 1740, 3540, 180]
    assert think_times(with_tags(moves, TimeControl="5400"))[::2] == [60, 1740, 3540, None]


def test_clocks_in_hours_and_minutes():
    for game, twin in zip(games_in("clk-hours-minutes"), games_in("ref-classical-clk"), strict=True):
        assert game.clocks == pytest.approx(twin.clocks, abs=60)
        assert set(think_times(game)) == {None}
    moves = timed("clk", "1:30", "0:21", "19:45", "0:40")
    for tags in ({"TimeControl": "90+30"}, {}):
        assert with_tags(moves, Site="Oslo", **tags).clocks[::2] == (5400, 1260, 1185, 40)
    assert with_tags(timed("clk", "3:00", "2:58"), Site="Oslo", TimeControl="3+2").clocks[::2] == (180, 178)


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("90+30", [(None, 90, 30)]),
        ("90'+30''", [(None, 90, 30)]),
        ("3|2", [(None, 3, 2)]),
        ("15 Min. + 10 Sek./Zug", [(None, 15, 10)]),
        ("10 мин + 5 сек", [(None, 10, 5)]),
        ("90 minutes with 30 second increment from move 1", [(None, 90, 30)]),
        ("1h30m+30s", [(None, 90, 30)]),
        ("1:30:00+30", [(None, 90, 30)]),
        ("G/60;d5", [(None, 60, 5)]),
        ("G/90 d5", [(None, 90, 5)]),
        ("15/10", [(None, 15, 10)]),
        ("90:00+30", [(None, 90, 30)]),
        ("90m/40+30m+30s", [(40, 90, 30), (None, 30, 30)]),
        ("G90 inc30", [(None, 90, 30)]),
        ("40/90, SD/30 +30", [(40, 90, 30), (None, 30, 30)]),
        ("40/2, SD/1", [(40, 120, 0), (None, 60, 0)]),
        ("90min/40moves + 30min/end + 30sec/move", [(40, 90, 30), (None, 30, 30)]),
        ("90'/40+30'/end+30\"", [(40, 90, 30), (None, 30, 30)]),
        (
            "40 moves in 2 hours, 20 moves in 1 hour, 15 min + 30 s from move 61",
            [(40, 120, 0), (20, 60, 0), (None, 15, 30)],
        ),
    ],
)
def test_time_controls_as_they_are_written(text, periods):
    assert [(each.moves, each.seconds / 60, each.increment) for each in parse_time_control(text).in_minutes] == periods


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"Site": "lichess", "TimeControl": "15+10"}, (15, 10, "blitz")),
        ({"Site": "lichess", "TimeControl": "0+1"}, (0, 1, "bullet")),
        ({"Site": "lichess", "TimeControl": "3+2"}, (180, 2, "blitz")),
        ({"Site": "Chess.com", "TimeControl": "60"}, (60, 0, "bullet")),
        ({"Site": "FICS freechess.org", "TimeControl": "60+0"}, (60, 0, "bullet")),
        ({"Site": "Oslo", "TimeControl": "60+0"}, (3600, 0, "classical")),
        ({"Site": "?", "TimeControl": "90+30"}, (5400, 30, "classical")),
        ({"Site": "Oslo", "TimeControl": "180+2"}, (180, 2, "blitz")),
        ({"Site": "Oslo", "TimeControl": "120+1", "Event": "Club blitz"}, (120, 1, "bullet")),
        ({"Site": "Oslo", "TimeControl": "-"}, (None, 0, None)),
        ({"Site": "Oslo", "EventType": "swiss (rapid)"}, (None, 0, "rapid")),
        ({"Event": "Oslo Blitz 2025"}, (None, 0, "blitz")),
        ({"Event": "Oslo Blitz 2025", "TimeControl": "5400+30"}, (5400, 30, "classical")),
        *(({"Event": name}, (None, 0, None)) for name in ("Rapid & Blitz", "Grand Rapids", "Corrientes Daily Mail")),
        *(
            (tags, (None, 0, "correspondence"))
            for tags in (
                {"Site": "lichess", "TimeControl": "-"},
                {"Site": "Chess.com", "TimeControl": "1/259200"},
                {"Site": "ICCF", "TimeControl": "10/50"},
                {"TimeControl": "3 days per move"},
                {"Event": "GER-ch corr"},
                {"EventType": "tourn (corr)"},
            )
        ),
    ],
)
def test_the_unit_and_speed_without_clocks(tags, expected):
    assert timing(with_tags(**tags)) == expected


def test_clocks_outweigh_what_is_usual_and_only_a_guess_is_noted():
    sure, guessed = with_tags(timed("clk", "0:00:59"), TimeControl="60"), with_tags(TimeControl="60")
    assert (sure.base, sure.notes) == (60, ())
    assert (guessed.base, guessed.notes) == (3600, ("the time control 60 was read as minutes",))


def test_elapsed_times_give_think_times_but_no_clocks_from_a_typed_time_control():
    game = games_in("emt-tc-60")[0]
    assert (game.clocks, think_times(game)[:3]) == ((), [8, 10, 17])


def test_elapsed_times_alone_give_the_speed():
    assert with_tags(timed("emt", *["0:00:05"] * 20), Event="Club").speed == "blitz"
