"""Fits a calibration on players who are presumed honest."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from fairplay.analysis import ASSISTANT, DEEP, SCREEN, EnginePool
from fairplay.calibration.calibration import CalibrationError, CalibrationParams, save
from fairplay.calibration.transfer import adjust, anchor_of
from fairplay.intake.event import EventOptions, prepare
from fairplay.intake.rating_choice import STATED
from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS, Trigger
from fairplay.stats import identity, regan
from fairplay.stats.context import FEATURES
from fairplay.stats.ipr import ReferenceSet, fit_regan, fit_scale
from fairplay.stats.judge import has_enough_data
from fairplay.stats.norms import SET_SIZES, Norm, fit_norm, game_sets
from fairplay.stats.positions import PositionSet, concatenate
from fairplay.stats.scores import MoveModels, Test, TurnScores, choice_likelihood, score
from fairplay.stats.segments import Floats, fit_weights
from fairplay.stats.turns import all_turns, screened, searched
from games.formats.limits import Skipped
from games.game import Game, Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

log = logging.getLogger(__name__)

EVENT_GAMES = SET_SIZES[-1]
MIN_PLAYERS, MAX_PLAYERS = 20, 600
MAX_GAMES = 100_000  # no more of a larger file is read
STAND_ALONE = 200  # with fewer players, the shipped calibration is the prior
REFERENCE_GAMES, ASSISTED_GAMES, REFERENCE_SET_TURNS = 230, 200, 600
REGAN_TURNS, HONEST_TURNS = 25_000, 60_000

# Each test's lowest threshold, and the share of honest sets that may pass it. Long tails raise the threshold.
# The shares add up to the 0.5% that a whole review may have.
LIMITS: dict[Trigger, tuple[float, float]] = {
    "likelihood": (3.0, 0.002),
    "regan": (3.2, 0.001),
    "same_player": (3.5, 0.001),
    "think_time": (3.5, 0.001),
}


def players_of(games: Iterable[Game | Skipped]) -> list[list[Side]]:
    """Return each rated player's latest games at their main speed, leaving out bots and uncertain ratings."""
    players = []
    for case in prepare("", islice(games, MAX_GAMES), (), EventOptions())[1]:
        sides = [each.side for each in case.games]
        if len(sides) < MIN_GAMES or case.rating_basis != STATED or any(side.player.title == "BOT" for side in sides):
            continue
        speed = Counter(side.game.speed for side in sides).most_common(1)[0][0]
        latest = sorted((side for side in sides if side.game.speed == speed), key=lambda side: side.game.date)[::-1]
        players.append(latest[: EVENT_GAMES + identity.MAX_EARLIER])
    players.sort(key=lambda sides: -min(len(sides), EVENT_GAMES))
    return players[:MAX_PLAYERS]


def calibrate(
    players: Sequence[Sequence[Side]],
    engines: EnginePool,
    predictor: "Predictor",
    out: Path,
    shipped: CalibrationParams | None,
) -> CalibrationParams:
    """Fit a calibration and save it to `out`. Raises CalibrationError if the players are too few.

    Each player's first EVENT_GAMES are analysed, and the others serve as their history.
    """
    _require_players(len(players))
    position_sets = []
    for number, sides in enumerate(players, 1):
        if has_enough_data(positions := screened(sides[:EVENT_GAMES], engines, predictor)[0]):
            position_sets.append(positions)
        if number % 20 == 0:
            log.info("Analysed %d of %d players", number, len(players))
    _require_players(len(position_sets))
    prior = shipped if len(position_sets) < STAND_ALONE else None

    log.info("Fitting the move models")
    models, held_out = _fit_models(position_sets, engines, prior)
    scores = [score(positions, models) for positions in position_sets]
    norms = {
        test: fit_norm(
            [(positions, scored[test]) for positions, scored in zip(position_sets, scores, strict=True)],
            shipped.norms[test] if shipped and (prior or (test == "think_time" and not _timed(scores))) else Norm(),
        )
        for test in get_args(Test)
    }
    honest = {
        test: _honest_scores(position_sets, scores, test, norms[test]) for test in ("likelihood", "regan", "think_time")
    }

    log.info("Analysing the reference positions more deeply")
    # Decided positions too: another engine draws that line elsewhere, which also shifts its scores.
    each = -(-REFERENCE_GAMES // len(players))
    turns = all_turns([side for sides in players[:REFERENCE_GAMES] for side in sides[:each]], predictor)
    reference = searched(turns, engines, SCREEN)
    anchor = anchor_of(reference, models, norms)
    deep = adjust(searched(reference.turns(), engines, DEEP, eval_scale=0), models, norms, anchor)
    sample = _subsample(reference, REFERENCE_SET_TURNS)
    reference_set = ReferenceSet(sample.segments, sample.pawns)

    log.info("Fitting the rating scale and the test of style")
    same_player, honest["same_player"] = _fit_identity(players, predictor)
    thresholds = {
        test: round(max(floor, float(np.quantile(honest[test] or [0], 1 - share))), 2)
        for test, (floor, share) in LIMITS.items()
    }
    if not same_player and shipped and shipped.weights_id == predictor.weights_id:
        same_player, thresholds["same_player"] = shipped.identity, shipped.thresholds["same_player"]
    params = CalibrationParams(
        engine=engines.engine_name,
        screening=str(SCREEN),
        moves_id=predictor.moves_id,
        weights_id=predictor.weights_id,
        players=len(position_sets),
        turns=sum(map(len, position_sets)),
        held_out_log_loss=held_out,
        models=models,
        norms=norms,
        rating_scale=fit_scale(
            [fit_regan(positions, models, reference_set) for positions in position_sets],
            norms["scaled_loss"].dependence,
            prior.rating_scale if prior else None,
        ),
        identity=same_player,
        thresholds=thresholds,
        honest_quantiles=np.quantile(honest["likelihood"], (np.arange(200) + 0.5) / 200).round(2).tolist(),
        anchor=anchor,
        deep=deep,
    )
    save(out, params, reference_set, turns)
    return params


def assistant_moves(positions: PositionSet, engines: EnginePool) -> list[str]:
    return [next(iter(values)) for values in engines.values(list(positions.position), ASSISTANT)]


def _require_players(count: int) -> None:
    if count < MIN_PLAYERS:
        raise CalibrationError(
            f"A calibration needs {MIN_PLAYERS} rated players with at least {MIN_GAMES} finished games and "
            f"{MIN_POSITIONS} undecided positions each, and these games have at most {count}."
        )


def _fit_models(
    position_sets: Sequence[PositionSet], engines: EnginePool, prior: CalibrationParams | None
) -> tuple[MoveModels, dict[str, float]]:
    """Return the move models and their log-losses on a held-out fifth of the players, which selects Regan's form."""
    training = concatenate(positions for number, positions in enumerate(position_sets) if number % 5)
    held_out, sample = _subsample(concatenate(position_sets[::5]), HONEST_TURNS), _subsample(training, REGAN_TURNS)
    precision = 400 if prior else 4
    forms = [(prior.models.form, prior.models.scale)] if prior else product(get_args(regan.Form), get_args(regan.Scale))
    fits, log_loss = {}, {}
    for form, scale in forms:
        start = _constant_weights([np.log(0.1 if scale == "pawns" else 0.01), np.log(0.45)])
        start = np.array(prior.models.regan_weights) if prior else start
        fit, check = (
            regan.likelihood(form, regan.losses(each.pawns, each.segments, scale), each.segments, each.played)
            for each in (sample, held_out)
        )
        weights = fit_weights(fit, sample.context, start, precision)[0]
        fits[f"{form}, {scale}"] = form, scale, weights
        log_loss[f"{form}, {scale}"] = -check(held_out.context @ weights)[0].mean()
    form, scale, regan_weights = fits[min(log_loss, key=log_loss.__getitem__)]

    many = _subsample(training, HONEST_TURNS)
    start = np.array(prior.models.honest_weights) if prior else _constant_weights([1, 0, 0, 0])
    honest = fit_weights(choice_likelihood(many), many.context, start, precision)[0]
    for name, weights in (("MoveNet", _constant_weights([1, 0, 0, 0])), ("MoveNet and engine", honest)):
        log_loss[name] = -choice_likelihood(held_out)(held_out.context @ weights)[0].mean()

    # An assistant is seldom our own search, so the model of assistance is fitted mostly on another.
    games_sample = _first_games(position_sets, ASSISTED_GAMES)
    best = games_sample.move[games_sample.segments.starts].astype(str).tolist()
    both = concatenate(
        [games_sample.playing(best), *[games_sample.playing(assistant_moves(games_sample, engines))] * 2]
    )
    assisted = fit_weights(choice_likelihood(both), np.ones((len(both), 1)), np.array([[0.0, -3, 0, 1]]), 1)[0]
    models = MoveModels(
        form=form,
        scale=scale,
        regan_weights=regan_weights.tolist(),
        honest_weights=honest.tolist(),
        assisted_weights=assisted[0].tolist(),
    )
    return models, {name: round(float(value), 4) for name, value in log_loss.items()}


def _constant_weights(parameters: Sequence[float]) -> Floats:
    """Return weights that give these parameters in every context."""
    return np.outer(np.eye(len(FEATURES))[0], parameters)


def _subsample(positions: PositionSet, size: int) -> PositionSet:
    return positions.where(np.random.default_rng(0).permutation(len(positions)) < size)


def _first_games(position_sets: Sequence[PositionSet], games: int) -> PositionSet:
    """Return the positions of about `games` games, spread over as many players as possible."""
    each = -(-games // len(position_sets))
    return concatenate(positions.where(positions.game < each) for positions in position_sets[:games])


def _timed(scores: Sequence[dict[Test, TurnScores]]) -> bool:
    return sum(bool(each["think_time"].variance.any()) for each in scores) >= STAND_ALONE / 2


def _honest_scores(
    position_sets: Sequence[PositionSet], scores: Sequence[dict[Test, TurnScores]], test: Test, norm: Norm
) -> list[float]:
    outcomes = (
        norm.judge(scored[test].where(turns), positions.context[turns])
        for positions, scored in zip(position_sets, scores, strict=True)
        for size in SET_SIZES
        for turns in game_sets(positions, size)
    )
    return [outcome.z for outcome in outcomes if outcome and outcome.turns >= MIN_POSITIONS * 0.8]


def _fit_identity(
    players: Sequence[Sequence[Side]], predictor: "Predictor"
) -> tuple[identity.IdentityNorm | None, list[float]]:
    found = []
    for sides in players:
        event, earlier = identity.usable(sides[:EVENT_GAMES]), identity.usable(sides[EVENT_GAMES:])
        if len(event) >= identity.MIN_EVENT and len(earlier) >= identity.MIN_EARLIER:
            styles = (identity.styles_of(each, predictor) for each in (event, earlier[: identity.MAX_EARLIER]))
            found.append(identity.own_contrasts(*styles))
    if sum(map(bool, found)) < identity.MIN_PLAYERS:
        return None, []
    contrasts = [each for player in found for each in player]
    norm = identity.fit_identity(contrasts)
    return norm, [norm.z(each) for each in contrasts]
