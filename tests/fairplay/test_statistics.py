from dataclasses import replace

import numpy as np
import pytest

from fairplay.calibration.planting import planted, scattered
from fairplay.report.examine import figures_of
from fairplay.stats import identity
from fairplay.stats.context import FEATURES, UNIT
from fairplay.stats.norms import Norm, fit_norm
from fairplay.stats.positions import PositionSet, concatenate
from fairplay.stats.scores import TurnScores
from fairplay.stats.turns import screened
from games.players import sides_of
from tests.fairplay.fixtures import human_games


def table_of(pawns, played, human=None, games=None):
    count, sizes = len(pawns), np.array([len(each) for each in pawns])
    return PositionSet(
        game=np.zeros(count, int) if games is None else games,
        ply=np.arange(count),
        position=np.empty(count, object),
        played=np.array(played),
        seconds=np.full(count, np.nan),
        context=np.tile(np.eye(len(FEATURES))[0], (count, 1)),
        sizes=sizes,
        move=np.zeros(sizes.sum(), "S5"),
        pawns=np.concatenate(pawns).astype(float),
        shallow=np.concatenate([np.max(each) - np.array(each, float) for each in pawns]),
        slope=np.zeros(sizes.sum()),
        human=np.repeat(1 / sizes, sizes) if human is None else np.concatenate(human),
    )


def drawn_from(table, probs, chance):
    noisy = np.log(probs + 1e-300) + chance.gumbel(size=len(probs))
    best = table.segments.spread(np.maximum.reduceat(noisy, table.segments.starts))
    return replace(table, played=table.segments.ranks[noisy == best])


@pytest.fixture(scope="module")
def table(engines, predictor):
    return screened(sides_of(human_games(rating=1800), "Hana"), engines, predictor)[0]


def test_a_rare_engine_move_weighs_much_and_an_obvious_one_nothing(judge):
    pawns = [[0.5, -0.5, -0.6], [0.5, -3, -4], [0.5], [0.5, -0.5, -0.6]]
    human = [[0.01, 0.6, 0.39], [0.99, 0.005, 0.005], [1], [0.01, 0.6, 0.39]]
    table = table_of(pawns, [0, 0, 0, 1], human)
    rare, obvious, forced, missed = judge.params.screening.choices.weights(table)[table.chosen]
    assert rare > 0.5
    assert abs(obvious) < 0.02
    assert abs(forced) < 1e-5
    assert missed < 0


def test_top_move_figures_count_only_real_choices():
    close, only_move, winning = [0.2, 0.1, 0, -0.1], [0.2, -2, -3, -4], [2.5, 2.4, 2.3, 2.2]
    figures = figures_of(table_of([close, close, close, only_move, winning], [0, 1, 3, 0, 0]))
    assert [(each.hits, each.of) for each in (figures.t1, figures.t2, figures.t3)] == [(1, 3), (2, 3), (2, 3)]
    assert figures.centipawn_loss == 8
    assert (figures.lost_over[10].hits, figures.lost_over[0].hits) == (1, 2)


def test_observed_match_rate_counts_forced_moves_too():
    scored = TurnScores(
        np.array([1.0, 0, 1, 0]), np.array([1, 0.5, 0.5, 0.5]), np.array([0, 0.25, 0.25, 0.25]), np.zeros(4)
    )
    outcome = Norm(dependence=1, personal=0).judge(scored, np.zeros((4, len(FEATURES))))
    assert outcome == pytest.approx((-0.5 / np.sqrt(0.75), 4, 0.5, 0.625))


def test_a_norm_learns_bias_and_the_spread_between_players():
    chance = np.random.default_rng(0)
    frame = table_of([[0]] * 240, [0] * 240, games=np.repeat(np.arange(12), 20))

    def player():
        observed = 0.1 + chance.normal(0, 0.12) + chance.normal(0, 1.3, 240)
        return TurnScores(observed, np.zeros(240), np.ones(240), np.zeros(240))

    norm = fit_norm([(frame, player()) for _ in range(400)], Norm())
    assert (norm.bias[0], norm.personal) == pytest.approx((0.1, 0.12), abs=0.025)
    scores = [norm.judge(player(), frame.context).z for _ in range(500)]
    assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.15)


def test_a_few_ratings_that_are_far_off_do_not_fill_the_tail_of_long_samples():
    chance, turns, players = np.random.default_rng(0), 1000, 10_000
    biases = chance.normal(0, 0.05, players) * np.where(chance.random(players) < 0.05, 2.5, 1)
    norm, context = Norm(dependence=1, personal=biases.std()), np.zeros((turns, len(FEATURES)))
    means, zeros = biases + chance.normal(0, turns**-0.5, players), np.zeros(turns)
    scores = [
        norm.judge(TurnScores(zeros + mean, zeros, zeros + 1, zeros), context).z for mean in np.sort(means)[-100:]
    ]
    assert (means / means.std() > 3).sum() > 35
    assert 5 < (np.array(scores) > 3).sum() < 25


def test_more_engine_moves_raise_regans_scores_and_the_ipr(table, judge):
    best = table.move[table.segments.starts].astype(str)
    tables = [planted(table, best, scattered(table, share, np.random.default_rng(0))) for share in (0, 0.5, 1)]
    for test in ("move_match", "equal_value", "scaled_loss", "regan", "t1"):
        none, half, all_ = (judge.statistics(each)[test].z for each in tables)
        assert none < half < all_, test
    none, half, all_ = map(judge.ipr, tables)
    assert none.low < none.rating < none.high
    assert none.rating < half.rating < all_.rating and none.s > all_.s


def test_the_ipr_finds_the_rating_that_drew_the_moves(table, judge):
    many = concatenate(replace(table, game=table.game + 8 * number) for number in range(3))
    chance, logits = np.random.default_rng(0), np.log(judge.params.screening.choices.honest.probs(many) + 1e-300)
    for rating in (1300, 2400):
        probs = many.segments.softmax(logits + many.slope * (rating - 1800) / UNIT)
        found = judge.ipr(drawn_from(many, probs, chance))
        assert found.low < rating < found.high < found.low + 800


def test_even_think_times_stand_out_and_missing_clocks_are_not_tested(table, judge):
    assert "think_time" not in judge.statistics(table)
    difficulty = -table.segments.total(table.human * np.log(table.human + 1e-12))
    natural, even = (
        judge.statistics(replace(table, seconds=seconds))["think_time"].z
        for seconds in (3 * difficulty, np.full(len(table), 4.0))
    )
    assert natural < 0 < 1 < even


def test_style_contrast_tells_a_stranger_but_not_a_lopsided_draw_of_colours():
    chance = np.random.default_rng(0)
    by_colour = chance.normal(0, 2, (2, 32))

    def games(person, colours):
        colours = np.array(colours)
        return identity.Styles(person + by_colour[colours] + chance.normal(size=(len(colours), 32)), colours)

    people = chance.normal(0, 0.6, (150, 32))
    own = [identity.own_contrasts(games(each, [0, 1] * 6), games(each, [0, 1] * 12)) for each in people]
    norm = identity.fit_identity([found for each in own for found in each])
    lopsided = [
        norm.z(identity.contrast(games(each, [0] * 8 + [1]), games(each, [1] * 15 + [0] * 5))) for each in people
    ]
    strangers = [
        norm.z(identity.contrast(games(each, [0, 1] * 5), games(people[0], [0, 1] * 10))) for each in people[1:]
    ]
    assert abs(np.mean(lopsided)) < 0.3
    assert np.median(strangers) > 4
    assert identity.contrast(games(people[0], [0, 1]), games(people[0], [0, 1] * 10)) is None
