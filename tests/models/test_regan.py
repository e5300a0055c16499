import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairplay.stats import regan
from fairplay.stats.segments import Segments, fit_weights


def odds_of(form, pawns, s, c, scale="pawns"):
    segments = Segments(np.array([len(pawns)]))
    return regan.move_probs(
        form, regan.losses(np.array(pawns, float), segments, scale), segments, np.array([s]), np.array([c])
    )


@pytest.mark.parametrize(
    ("form", "expected"), [("powers", [0.590, 0.300, 0.104, 0.006]), ("shares", [0.563, 0.247, 0.132, 0.058])]
)
def test_a_worked_example(form, expected):
    assert odds_of(form, [0.3, 0.2, 0, -0.5], 0.120, 0.478) == pytest.approx(expected, abs=6e-4)


def test_winning_chances_make_a_pawn_matter_less_when_far_ahead():
    loss = regan.losses(np.array([0.5, -0.5, 9, 8]), Segments(np.array([2, 2])), "chances")
    assert loss[1] == pytest.approx(0.0918, abs=1e-4)
    assert 0 < loss[3] < loss[1] / 5


@given(
    st.sampled_from(["shares", "powers"]),
    st.sampled_from(["pawns", "chances"]),
    st.lists(st.floats(-100, 100), min_size=1, max_size=60),
    st.floats(0.005, 1),
    st.floats(0.2, 1.5),
)
def test_odds_sum_to_one_and_never_favour_a_worse_move(form, scale, pawns, s, c):
    odds = odds_of(form, sorted(pawns, reverse=True), s, c, scale)
    assert odds.sum() == pytest.approx(1)
    assert (np.diff(odds) <= 1e-9).all()


@pytest.mark.parametrize("form", ["shares", "powers"])
def test_fitting_recovers_how_s_and_c_vary_with_rating(form):
    chance, count, width = np.random.default_rng(0), 20_000, 10
    segments = Segments(np.full(count, width))
    loss = regan.losses(-np.sort(chance.exponential(1, (count, width))).ravel(), segments, "pawns")
    context = np.stack([np.ones(count), chance.uniform(-1, 1, count)], axis=1)
    true = np.array([[np.log(0.12), np.log(0.5)], [-0.4, 0.1]])
    odds = regan.move_probs(form, loss, segments, *np.exp(context @ true).T).reshape(count, width)
    played = (odds.cumsum(1) < chance.random((count, 1))).sum(1)
    start = np.array([[-1.5, -1], [0, 0]])
    found, covariance = fit_weights(regan.likelihood(form, loss, segments, played), context, start, precision=0.1)
    assert found == pytest.approx(true, abs=0.12)
    assert (np.abs(found - true).ravel() < 4 * np.sqrt(np.diag(covariance))).all()
