"""What a report shows of figures that are set by hand, and how a stored one opens."""

import csv
import io
import json
import re
import tarfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fairplay.intake.event import EventOptions, prepare
from fairplay.report import wording
from fairplay.report.describe import concluded, count_positions, untested
from fairplay.report.export import WRITERS, as_csv, as_html, file_name
from fairplay.report.record import assemble, case_file, opened
from fairplay.report.schema import Check, FieldCheck, Finding, SearchedLine
from games.classics import classic_games
from plyprint.cli import app
from tests.fairplay.fixtures import game_of, human_games


@pytest.fixture(scope="module")
def first_json():
    """A report as release 0.3.0 gave it."""
    with tarfile.open(Path(__file__).parents[1] / "released" / "0.3.0.tar.gz") as archive:
        return json.dumps(json.load(archive.extractfile("expected.json"))["report"]).encode()


@pytest.fixture
def report_with(first_json):
    """Gives a report in which Hana has these z-scores, and other players have too little data."""
    old = opened(first_json)

    def make(field=None, ratings=None, **scores):
        games = [*human_games(), game_of("Yorick", "Zelda", classic_games()[0].moves)]
        event, cases = prepare("open.pgn", games, (), EventOptions(ratings=ratings or {}))
        hana, *others = map(untested, cases)
        count_positions(hana, [10] * len(hana.games))
        hana = hana.model_copy(update={name: getattr(old.players[0], name) for name in ("screening", "ipr", "moves")})
        hana.score = scores["likelihood"]
        hana.checks = [Check(test=test, z=z, threshold=old.method.thresholds[test]) for test, z in scores.items()]
        return assemble(event, [Finding(player=concluded(each), method=old.method) for each in (hana, *others)], field)

    return make


def text_of(record):
    return " ".join(re.sub(r"<[^>]*>", " ", as_html(record).partition("</defs>")[2]).split())


def first_row(record):
    return next(csv.DictReader(io.StringIO(as_csv(record).removeprefix("\ufeff"))))


def test_the_figure_that_decided_is_shown_with_its_threshold_in_every_form(report_with):
    report = report_with(likelihood=2.4, think_time=3.614)
    row, decided = first_row(report), json.loads(WRITERS["json"](report))["players"][0]["decided_by"]
    assert (row["decided_by"], row["deciding_z"], row["deciding_threshold"]) == ("think_time", "3.61", "3.5")
    assert (decided["test"], decided["z"], decided["threshold"]) == ("think_time", 3.61, 3.5)
    for record in (report, case_file(report, "Hana")):
        assert "Review · Think time +3.61 (review from +3.50)" in text_of(record)


@pytest.mark.parametrize(("z", "shown"), [(2.96, "Nothing unusual · Score +2.96"), (2.996, "Review · Score +3.00")])
def test_rounding_never_puts_a_score_on_the_wrong_side(report_with, z, shown):
    assert f"{shown} (review from +3.00)" in text_of(report_with(likelihood=z))


def test_a_chance_is_never_none_or_certain():
    shown = [wording.chance(each) for each in (0, 0.004, 0.25, 0.999)]
    assert shown == ["under 0.1%", "0.4%", "25%", "over 99%"]


def test_the_field_is_shown_before_and_after_with_the_likely_cause(report_with):
    figures = {"shift": 1.47, "spread": 0.72, "shift_after": 0.31, "spread_after": 0.8}
    field = FieldCheck(players=71, corrected=True, far_off=True, cause="The ratings may be national.", **figures)
    report = report_with(field, likelihood=1)
    for text in map(text_of, (report, case_file(report, "Hana"))):
        assert all(words in text for words in ("correction +1.47 0.72", "correction +0.31 0.80", field.cause))
    assert first_row(report)["field_shift_after"] == "0.31"


def test_a_doubtful_rating_is_questioned_before_the_finding(report_with):
    report = report_with(ratings={"Hana": 1700}, likelihood=4)
    assert report.players[0].summary.startswith("Check the rating first. The listed rating, 1700, is far")
    assert "Check the rating of Hana first" in text_of(report)


def test_four_short_draws_are_too_little_data_and_the_page_says_why(first_json):
    games = [game_of("Ann", "Bob", game.moves[:12], result="1/2-1/2") for game in classic_games()[:4]]
    event, (case, _) = prepare("open.pgn", games, (), EventOptions())
    ann = untested(case)
    count_positions(ann, [0] * 4)
    ann.positions_left_out = {"moves 1–8": 24}
    text = text_of(assemble(event, [Finding(player=concluded(ann), method=opened(first_json).method)]))
    assert "Games that count: 0 of 4" in text and "moves 1–8: 24" in text


def test_a_case_file_has_the_games_and_lines_and_nobody_else_but_opponents(report_with):
    report = report_with(ratings={"Hana": 2700, "Stranger": 1500}, likelihood=4)
    move = next(move for move in report.players[0].moves if move.ply % 2)
    move.lines = [SearchedLine(moves=[move.uci], centipawns=35)]
    case = case_file(report, "hana")
    for write in WRITERS.values():
        assert not re.search("Yorick|Zelda|Stranger", write(case))
    assert f"−0.35 {move.ply // 2 + 1}…{move.san}" in text_of(case)
    assert all(f"Game {game.number}: " in text_of(case) for game in case.player.games)
    assert "1.Nf3 Nf6 2.c4 g6" in text_of(case)
    case.event.title = '../Open "Été"\r\n'
    assert file_name(case, "html") == "case-hana-open-été.html"


def test_a_report_keeps_its_wording(report_with, monkeypatch):
    stored = WRITERS["json"](report := report_with(likelihood=1))
    before = as_html(report)
    monkeypatch.setattr(wording, "_CAUTION", "Other words.")
    assert as_html(opened(stored.encode())) == before != as_html(report_with(likelihood=1))


def test_an_early_report_shows_the_mean_of_both_searches_that_decided_it(first_json):
    stored = json.loads(first_json)
    hana = stored["players"][0]
    hana |= {"status": "review", "triggers": ["regan"], "score": 3.0, "deep": json.loads(json.dumps(hana["screening"]))}
    hana["screening"]["tests"]["regan"]["z"], hana["deep"]["tests"]["regan"]["z"] = 2.9, 3.7
    text = text_of(opened(json.dumps(stored).encode()))
    assert "Review · Regan +3.30 (review from +3.20)" in text and "Score +2.99 +3.00" in text
    assert "0.5% on 9 games, 1.4% on 27 games" in text


def test_the_command_takes_a_case_file_from_a_saved_report(first_json, tmp_path):
    (saved := tmp_path / "report.json").write_bytes(first_json)

    def review(*arguments):
        return CliRunner().invoke(app, ["review", str(saved), *map(str, arguments)])

    assert "Nothing unusual" in review("--player", "Hana", "--html", tmp_path / "case.html").stdout
    assert "Case file: Hana, Spring open" in (tmp_path / "case.html").read_text()
    assert "no player is named 'Ivo'" in str(review("--player", "Ivo").exception)
    assert "stays as it is" in str(review("--time-control", "3+2").exception)
    saved.write_bytes(first_json[:500])
    assert "not a whole report" in str(review().exception)
