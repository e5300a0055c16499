import csv
import io
import json

import chess
import pytest
from typer.testing import CliRunner

from fairplay.intake.event import EventOptions, prepare
from fairplay.report.examine import examine
from fairplay.report.export import as_csv, as_html
from fairplay.report.record import assemble
from games.classics import classic_games
from games.errors import UserError
from plyprint.cli import app
from tests.fairplay.fixtures import game_of, human_games


@pytest.fixture
def review(judge, predictor):
    def run(games, history=(), **options):
        event, cases = prepare("event.pgn", games, history, EventOptions(**options))
        return assemble(event, [examine(case, judge, predictor) for case in cases])

    return run


def test_an_engine_is_sent_to_review_and_masters_are_not(review, engine_games):
    report = review([*human_games(), *engine_games])
    eve, hana, *others = report.players
    assert [(each.name, each.status) for each in (eve, hana)] == [("Eve", "review"), ("Hana", "nothing_unusual")]
    assert {each.status for each in others} == {"too_little_data"}
    assert (report.tested, report.for_review, report.expected_by_chance) == (2, 1, 0.014)
    screening, deep = (look.tests["likelihood"].z for look in (eve.screening, eve.deep))
    assert deep > 3 and eve.score == eve.decided_by.z == max(deep, round(screening - 2, 2))
    assert eve.score_if_stronger < eve.score
    assert eve.screening.tests["move_match"].observed == 1 > eve.screening.tests["move_match"].expected
    assert not eve.think_time.tested
    assert not eve.same_player.tested
    assert eve.positions_used + sum(eve.positions_left_out.values()) == sum(len(g.moves[::2]) for g in engine_games)
    for move in eve.moves:
        assert move.lines[move.engine_rank - 1].moves[0] == move.uci and abs(move.lines[0].centipawns) <= 300
        game = engine_games[move.game - 1 - len(human_games())]
        assert chess.Board(move.fen).parse_san(move.san).uci() == game.moves[move.ply]
    assert [move.weight for move in eve.moves] == sorted((move.weight for move in eve.moves), reverse=True)


def test_a_move_in_a_position_that_proves_decided_counts_but_is_not_shown(review, engine_games, monkeypatch):
    before = review(engine_games).players[0]
    limit = abs(before.moves[0].lines[0].centipawns) - 1
    monkeypatch.setattr("fairplay.report.examine.DECIDED", limit)
    after = review(engine_games).players[0]
    assert after.score == before.score and before.moves[0] not in after.moves
    assert all(abs(move.lines[0].centipawns) <= limit for move in after.moves)


def test_within_its_limit_the_deep_search_gives_the_score(review, engine_games, monkeypatch):
    monkeypatch.setattr("fairplay.stats.judge.MAX_DEEP_DROP", 10)
    eve = review(engine_games).players[0]
    assert eve.score == eve.deep.tests["likelihood"].z == eve.decided_by.z
    assert not any("screening's less" in note for note in eve.notes)


def test_regans_scores_are_withheld_under_another_engine(review, judge, monkeypatch):
    monkeypatch.setattr(judge, "params", judge.params.model_copy(update={"engine": "Stockfish 99"}))
    report = review(human_games())
    tests = report.players[0].screening.tests
    assert tests["likelihood"].tested and not tests["regan"].tested
    assert "calibrated for Stockfish 99" in as_html(report) and "Hana" in as_csv(report)


def test_games_that_end_in_the_opening_are_too_little_data(review):
    report = review([game_of("Ann", "Bob", game.moves[:12]) for game in classic_games()])
    assert [player.status for player in report.players] == ["too_little_data"] * 2
    assert "Nobody has enough data" in as_html(report)


def test_history_turns_on_the_same_player_test(review):
    earlier = [game.model_copy(update={"moves": game.moves[:40]}) for game in human_games()]
    same = review(human_games(), earlier).players[0].same_player
    assert (same.tested, same.sample) == (True, 16)
    assert same.z < 0
    assert "earlier ones" in review(human_games(), earlier[:3]).players[0].same_player.reason


def test_names_stay_text_in_the_page_and_the_spreadsheet(review):
    name = '=HYPERLINK("x")<script>alert(1)</script>'
    report = review(human_games(name), title="<img src=x>")
    html = as_html(report)
    assert "<script" not in html
    assert "<img" not in html
    assert "cheat" not in html.lower()
    first = next(csv.DictReader(io.StringIO(as_csv(report).removeprefix("\ufeff"))))
    assert (first["name"], first["think_time_z"]) == (f"'{name}", "not tested")
    assert float(first["score"]) == report.players[0].score


def test_players_judged_by_different_engines_are_not_ranked_together(judge, predictor):
    event, cases = prepare("event.pgn", human_games()[:1], (), EventOptions())
    first, second = (examine(case, judge, predictor) for case in cases)
    second.method = second.method.model_copy(update={"engine": "Stockfish 99"})
    with pytest.raises(UserError, match="different engines"):
        assemble(event, [first, second])


def test_the_command_prints_json_and_saves_files(review_env, event_pgn, tmp_path):
    (event := tmp_path / "event.pgn").write_text(event_pgn)
    (ratings := tmp_path / "ratings.csv").write_text("Name;Elo\neve;1300\n")
    files = ["--ratings", ratings, "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv"]
    result = CliRunner().invoke(app, ["review", str(event), "--json", *map(str, files)], catch_exceptions=False)
    eve = json.loads(result.stdout)["players"][0]
    assert (eve["name"], eve["status"], eve["rating"]["stated"]) == ("Eve", "review", 1300)
    assert eve["rating"]["assumed"] == 1400  # she won every game
    assert "supplied by the organiser" in (tmp_path / "r.html").read_text()
    assert "Eve,review" in (tmp_path / "r.csv").read_text()
    assert "1 for review" in CliRunner().invoke(app, ["review", str(event)]).stdout


def test_the_command_refuses_before_it_starts_work(tmp_path):
    (event := tmp_path / "event.pgn").write_text("1. e4 e5 1-0")
    for arguments, cause in (
        (["tourney1"], "neither a file nor"),
        ([event, "--html", event], "overwritten"),
        ([event, "--csv", tmp_path / "no" / "r.csv"], "folder that exists"),
    ):
        assert cause in str(CliRunner().invoke(app, ["review", *map(str, arguments)]).exception)
