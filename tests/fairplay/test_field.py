import numpy as np
import pytest

from fairplay.intake.event import EventOptions, prepare
from fairplay.report.examine import examine, screen
from fairplay.report.schema import Screening
from fairplay.stats.context import has_new_scale, to_new_scale, to_old_scale
from fairplay.stats.field import corrected, field_check
from fairplay.stats.rating import by_record
from games.game import Player, Side
from tests.fairplay.fixtures import game_of, human_games


def field_of(scores, **facts):
    return field_check([Screening(score=score, drop_if_stronger=0.5, **facts) for score in scores])


def normal(count, mean=0.0, deviation=1.0):
    return np.random.default_rng(count).normal(mean, deviation, count)


def test_a_field_that_scores_high_is_brought_back_to_zero():
    scores = normal(71, 1.47, 0.72)
    field = field_of(scores)
    after = [corrected(score, field) for score in scores]
    assert abs(np.mean(after)) < 0.15 and max(after) < 2
    assert (field.far_off, field.spread_applied) == (True, 1)


def test_an_ordinary_field_is_hardly_touched_and_a_small_one_not_at_all():
    shifts = [field_of(np.random.default_rng(seed).normal(size=30)).shift_applied for seed in range(200)]
    assert abs(np.mean(shifts)) < 0.05 and np.std(shifts) < 0.2
    small = field_of(normal(14, 1.5))
    assert (small.corrected, corrected(3, small)) == (False, 3) and small.shift > 1
    assert field_of([0.4]).shift == 0.4 and field_of([]) is field_check([Screening()]) is None


def test_one_in_five_who_cheat_still_show():
    honest, cheats = normal(80), normal(20, 4)
    field = field_of([*honest, *cheats])
    assert field.shift_applied == pytest.approx(field_of(honest).shift_applied, abs=0.15)
    assert corrected(4, field) > 3.3


def test_the_correction_is_bounded():
    assert corrected(6, field_of(normal(40, 6, 2))) > 3
    assert corrected(2.4, field_of(normal(40, -3, 0.3))) < 3


@pytest.mark.parametrize(
    ("mean", "facts", "cause"),
    [
        (-1, {"may_be_faster": True}, "time control"),
        (0.7, {"scale_is_guessed": True}, "rating scale"),
        (1.5, {}, "rating scale"),
        (0.62, {"may_be_faster": True}, "juniors"),
        (0.2, {}, ""),
    ],
)
def test_a_field_that_is_far_off_says_why(mean, facts, cause):
    found = field_of(mean + np.linspace(-1, 1, 30), **facts).cause
    assert cause in found and bool(cause) == bool(found)


def test_the_score_shown_is_the_corrected_one_and_the_unrated_are_no_control(judge, predictor):
    case = prepare("event.pgn", human_games(), (), EventOptions())[1][0]
    screening = screen(case, judge, predictor)
    field = field_check([screening.model_copy(update={"score": score}) for score in normal(30, 1)])
    player = examine(case, judge, predictor, field).player
    assert player.score_uncorrected == round(screening.score, 2)
    assert player.score == player.checks[0].z == round(corrected(screening.score, field), 2) < screening.score - 0.5
    assert screen(case.model_copy(update={"unrated": True}), judge, predictor).score is None


def test_only_ratings_that_are_plainly_fides_new_ones_are_converted():
    assert [to_old_scale(rating) for rating in (1400, 1700, 2000, 2300)] == [1000, 1500, 2000, 2300]
    assert [to_new_scale(rating) for rating in (1000, 1500, 2300)] == [1400, 1700, 2300]
    game = game_of("A", "B", [], 1700, site="otb", date="2024-03")
    assert has_new_scale(game)
    for change in ({"date": ""}, {"date": "2024"}, {"site": "lichess"}, {"black": Player(rating=1100)}):
        assert not has_new_scale(game.model_copy(update=change)), change


def test_results_and_earlier_ratings_raise_a_rating_but_never_lower_it():
    def sides(result, rating=1500, count=9, **fields):
        return [Side(game_of("A", "B", [], rating, result=result, **fields), 1)] * count

    assert by_record(sides("0-1"), []) == (100, "their results")
    assert by_record(sides("0-1", count=100), []).points == 200
    assert by_record(sides("1-0"), sides("1-0", 1200)) == by_record(sides("1/2-1/2"), []) == (0, "")
    assert by_record(sides("1-0"), sides("1-0", 1760)) == (250, "their rating in earlier games")
    assert by_record(sides("1-0"), sides("1-0", 1760, site="chess.com")).points == 0


def test_a_weak_engine_is_not_cleared_by_the_deep_search(judge, predictor, engine_games):
    games = [game.model_copy(update={"site": "otb", "date": "2025", "result": "1/2-1/2"}) for game in engine_games]
    eve = examine(prepare("event.pgn", games, (), EventOptions())[1][0], judge, predictor).player
    screening, deep = (look.tests["likelihood"].z for look in (eve.screening, eve.deep))
    assert deep < 3 < eve.score == pytest.approx(screening - 2, abs=0.011)
    assert eve.status == "review" and "The score is the screening's less 2" in eve.notes[-1]


def test_a_player_is_judged_at_the_strength_of_their_earlier_moves(judge, predictor, engine_games):
    games = [game.model_copy(update={"site": "otb", "date": "2025", "result": "1/2-1/2"}) for game in engine_games]
    case = prepare("event.pgn", games, (), EventOptions())[1][0]
    alone = examine(case, judge, predictor).player
    assert (alone.rating.assumed, alone.rating.old_scale) == (1500, 1167)
    assert [tried.rating for tried in alone.rating.tried] == [1500, 1700, 1900]
    assert [tried.score for tried in alone.rating.tried[:2]] == [alone.score, alone.score_if_stronger]
    assert alone.pattern == "nearly every move" and all(move.lines for move in alone.moves)
    known = examine(case.model_copy(update={"earlier": case.games}), judge, predictor).player
    assert known.rating.assumed == 1740 and "raised from 1500 for their moves in earlier games" in known.rating.basis
    assert known.rating.tried[0].score == alone.score > known.score
