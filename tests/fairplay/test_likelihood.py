from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fairplay.calibration.fit import fit_scale
from fairplay.calibration.planting import in_runs, in_whole_games, planted, scattered
from fairplay.stats import likelihood
from fairplay.stats.context import UNIT
from fairplay.stats.likelihood import PATTERNS, RUN, Evidence, ScoreScale
from fairplay.stats.positions import concatenate
from fairplay.stats.turns import screened
from games.players import sides_of
from tests.fairplay.fixtures import human_games
from tests.fairplay.test_statistics import drawn_from


@pytest.fixture(scope="module")
def table(engines, predictor):
    return screened(sides_of(human_games(rating=1800), "Hana"), engines, predictor)[0]


@pytest.fixture(scope="module")
def test(judge):
    return judge.params.screening


def honest(table, test, chance, stronger=0):
    logits = np.log(test.choices.honest.probs(table) + 1e-300) + table.slope * stronger / UNIT
    return drawn_from(table, table.segments.softmax(logits), chance)


def z_of(table, test, stronger=0):
    return test.z(test.choices.likelihoods(table), stronger)


def test_the_chain_sums_over_every_path():
    ratios, number = np.array([3, 0.2, 5, 1.5]), [each.name for each in PATTERNS].index("runs of moves")
    share = PATTERNS[number].at_hand
    start = share / (1 - share) / RUN
    step = np.array([[1 - start, start], [1 / RUN, 1 - 1 / RUN]])
    paths = map(np.array, product((0, 1), repeat=len(ratios)))
    total = sum([1 - share, share][on[0]] * step[on[:-1], on[1:]].prod() * (ratios**on).prod() for on in paths)
    both = np.tile(np.append(ratios, 2)[:, None, None], len(PATTERNS))
    found = likelihood._forward(both, np.array([0, 0, 0, 0, 1]), np.array([0, 1, 2, 3, 0]))[:, 0, number]
    assert np.exp(found) == pytest.approx([total, 1 + share])


def test_honest_players_of_all_true_strengths_have_a_standard_normal_tail(table, test):
    """The scale is fitted on some simulated players, and others are scored."""
    chance = np.random.default_rng(0)
    errors = chance.normal(0, UNIT * test.spread.player, 3000)
    players = [Evidence.of(test.choices.likelihoods(honest(table, test, chance, by)), test.spread) for by in errors]
    scale = fit_scale(players[:1500], np.ones(1500), None)
    scores = np.array([scale.z(each) for each in players[1500:]])
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.1)
    assert (scores > 2.33).mean() < 0.018
    assert np.mean([test.scale.z(each) > 2.33 for each in players]) < 0.018
    assert np.mean([each.z > 3 for each in players]) <= 2 / 300


def test_a_players_own_bias_does_not_grow_into_an_accusation():
    short, long = (Evidence(log_factor, turns * 0.017, turns) for log_factor, turns in ((1, 200), (3, 700)))
    assert long.z > short.z + 0.5 and ScoreScale().z(long) < 2.2


def test_an_underrated_player_is_not_convicted_by_many_games(table, test):
    chance = np.random.default_rng(0)
    many = concatenate(replace(table, game=table.game + 8 * number) for number in range(12))
    assert np.mean([z_of(honest(many, test, chance, 300), test) for _ in range(5)]) < 2.5


@pytest.mark.parametrize(("choose", "name"), [(in_runs, "runs of moves"), (scattered, "scattered moves")])
def test_help_raises_the_score_and_its_pattern_is_seldom_mistaken(table, test, choose, name):
    chance, scores, told = np.random.default_rng(0), [], []
    for _ in range(20):
        engine = drawn_from(table, test.choices.assisted.probs(table), chance)
        helped = planted(honest(table, test, chance), engine.move[engine.chosen], choose(table, 0.5, chance))
        games = test.choices.likelihoods(helped)
        scores.append((test.z(games), test.z(games, 400)))
        told.append(test.pattern(games))
    own, if_stronger = np.mean(scores, axis=0)
    assert own > 2.5 and if_stronger < own
    assert told.count(name) + told.count("") >= 15


def test_planted_help_has_the_share_and_the_shape_asked_for(table):
    chance = np.random.default_rng(0)
    runs, apart, games = (choose(table, 0.25, chance) for choose in (in_runs, scattered, in_whole_games))
    assert runs.sum() == apart.sum() == np.ceil(len(table) / 4)
    assert np.diff(runs).sum() < np.diff(apart).sum() / 2
    assert len(set(table.game[games])) == 2 and not set(table.game[games]) & set(table.game[~games])


def test_the_moves_show_a_players_true_strength(table, test):
    chance = np.random.default_rng(0)
    many = concatenate(replace(table, game=table.game + 8 * number) for number in range(3))
    true, underrated = (
        np.mean([test.spread.strength(test.choices.likelihoods(honest(many, test, chance, by))) for _ in range(10)])
        for by in (0, 400)
    )
    assert abs(true) < 80 and 200 < underrated < 480
