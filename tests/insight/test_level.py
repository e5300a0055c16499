import numpy as np
import pytest

from games.classics import classic_games
from games.game import Game, Player, Side
from insight.card.level import FIDE, Z_80, LevelModel, features_of, powers, scale_of
from insight.card.level_fit import RatedGames, fit_level
from insight.card.table import MOVE
from insight.style.profile import compute_profile, sides_to_check
from insight.style.tally import LEVELS

OFFSETS = {FIDE: 200, "Lichess bullet": -300, "Lichess rapid": 0}  # by which each scale's moves are better


def made_players(seed, count, games, engine):
    rng = np.random.default_rng(seed)
    for number in range(count):
        scale, rating = list(OFFSETS)[number % 3], rng.uniform(1200, 2400)
        table = np.zeros(games * 30, MOVE)
        table["side"], table["ply"] = np.repeat(np.arange(games), 30), 20
        strength = rating + OFFSETS[scale] + rng.normal(0, 60)
        moves = strength + rng.normal(0, 4000, (4, len(table), 1))  # each column's view of each move
        log_probs = -(((moves[:2] - LEVELS) / 2500) ** 2)
        table["level"] = np.concatenate([*log_probs, *(moves[2:] / 1e5)], 1)
        table["level"][:, len(LEVELS) :] += 0 if engine else np.nan
        yield RatedGames(scale, rating, table)


def test_a_fitted_level_is_unbiased_on_each_scale_and_closer_with_the_engine():
    model = fit_level("id", made_players(0, 300, 10, False), made_players(1, 120, 8, True))
    mean_errors = []
    for engine in (False, True):
        players = list(made_players(2, 240, 20, engine))
        found = np.array([model.posterior(features_of(it.table), len(it.table), it.scale) for it in players])
        errors = found[:, 0] - [it.rating for it in players]
        assert abs(errors.reshape(-1, 3).mean(0)).max() < 60
        assert 0.7 < np.mean(abs(errors) < Z_80 * found[:, 1]) < 0.9
        mean_errors.append(abs(errors).mean())
    assert mean_errors[1] < 0.85 * mean_errors[0]


@pytest.mark.parametrize(
    ("fields", "name", "fitted"),
    [
        ({"site": "lichess", "base": 300, "increment": 5}, "Lichess rapid", "Lichess rapid"),
        ({"site": "chess.com", "base": 300, "increment": 5}, "chess.com blitz", "chess.com blitz"),
        ({"site": "chess.com", "base": 1800}, "chess.com rapid", "chess.com rapid"),
        ({"site": "lichess", "speed": "correspondence"}, "Lichess correspondence", "Lichess classical"),
        ({"site": "otb", "base": 180}, "Over the board", FIDE),
        ({}, "Unknown site", FIDE),
        ({"base": 60}, "Unknown site, bullet", "Lichess bullet"),
    ],
)
def test_each_site_has_its_own_speeds(fields, name, fitted):
    assert scale_of(Game(**fields)) == (name, fitted)


def test_the_level_ignores_the_real_rating_which_stands_beside_it(predictor):
    def profile(rating):
        games = [game.model_copy(update={"white": Player(rating=rating), "site": "otb"}) for game in classic_games()]
        return compute_profile(predictor, "White", sides := [Side(game, 0) for game in games]).profile, sides

    (weak, _), (unrated, sides) = profile(1200), profile(None)
    assert weak.level == unrated.level and weak.level.scale == FIDE
    assert (weak.scales[0].rating, unrated.scales[0].rating) == (1200, None)
    assert {side.player.rating for side in sides_to_check(unrated, sides)} == {round(unrated.level.rating, -2)}


def test_a_low_fide_level_follows_the_reform_of_2024():
    model = LevelModel.load()
    (features,) = powers(np.array([1500])) @ model.family_of(FIDE).curves[FIDE].coefficients
    before, after = (model.level(features, 10**6, FIDE, date).rating for date in ("2024-02-10", "2024-03-10"))
    assert before < 1900 and after == pytest.approx(before + 0.4 * (2000 - before), abs=10)
