"""Fits a calibration on players who are presumed honest."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from fairplay.calibration import choices
from fairplay.calibration.calibration import Calibration, CalibrationError, CalibrationParams, head_id
from fairplay.calibration.planting import advice
from fairplay.intake.event import EventOptions, prepare
from fairplay.intake.rating_choice import STATED
from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS, Trigger
from fairplay.stats import identity
from fairplay.stats.field import shrunk
from fairplay.stats.judge import Verdict
from fairplay.stats.likelihood import MAX_GAMES, Choices, Evidence, GameLikelihoods, LikelihoodTest, ScoreScale, Spread
from fairplay.stats.norms import Norm, fit_norm, game_sets
from fairplay.stats.positions import PositionSet, concatenate
from fairplay.stats.rating import by_record
from fairplay.stats.scores import ReganModel, Test, score
from fairplay.stats.segments import Floats
from fairplay.stats.turns import deepened, has_enough_data, screened
from games.engine.pool import EnginePool
from games.formats.limits import Skipped
from games.game import Game, Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

log = logging.getLogger(__name__)

EVENT_GAMES = identity.MAX_EVENT
MIN_PLAYERS, MAX_PLAYERS = 20, 600
MAX_READ = 100_000  # games; no more of a larger file is read
STAND_ALONE = 200  # with fewer players, the shipped calibration is the prior
DEEP_PLAYERS, ASSISTED_PLAYERS = 160, 60  # one game of each
STYLE_PLAYERS = 100
OUTLIER_Z = 1.5
OUTLIERS, OUTLIER_GAMES = 55, 9  # players who screen at OUTLIER_Z or more, and the games of each
SET_SIZES = (4, 6, 9, MAX_GAMES)

# An honest player passes these with probabilities that add up to well under the 0.5% that a whole review may have.
THRESHOLDS: dict[Trigger, float] = {"likelihood": 3.0, "same_player": 3.5, "think_time": 3.5}


class HonestPlayer(Protocol):
    @property
    def sides(self) -> list[Side]:
        """The consecutive games that the engine analyses."""

    @property
    def earlier(self) -> list[Side]:
        """Other games, nearest in time first."""


class ListedPlayer(NamedTuple):
    sides: list[Side]
    earlier: list[Side]


Analysed = tuple[Sequence[Side], PositionSet]


def players_of(games: Iterable[Game | Skipped]) -> list[ListedPlayer]:
    """Return each rated player's latest games at their main speed, leaving out bots and uncertain ratings."""
    players = []
    for case in prepare("", islice(games, MAX_READ), (), EventOptions())[1]:
        sides = [each.side for each in case.games]
        if len(sides) < MIN_GAMES or case.rating_basis != STATED or any(side.player.title == "BOT" for side in sides):
            continue
        speed = Counter(side.game.speed for side in sides).most_common(1)[0][0]
        latest = sorted((side for side in sides if side.game.speed == speed), key=lambda side: side.game.date)[::-1]
        players.append(ListedPlayer(latest[:EVENT_GAMES], latest[EVENT_GAMES:][: identity.MAX_EARLIER]))
    return sorted(players, key=lambda player: -len(player.sides))[:MAX_PLAYERS]


def calibrate(
    players: Sequence[HonestPlayer],
    engines: EnginePool,
    predictor: "Predictor",
    out: Path,
    shipped: CalibrationParams,
    assistant: EnginePool | None = None,
) -> CalibrationParams:
    """Fit a calibration and save it to `out`. Raises CalibrationError if the players are too few.

    The model of help is fitted to the moves of `assistant`, a newer engine. Without one, the shipped model stays.
    """
    _require_players(len(players))
    analysed: list[Analysed] = []
    for number, player in enumerate(players, 1):
        analysed.append((player.sides, screened(player.sides, engines, predictor)[0]))
        if number % 20 == 0:
            log.info("Analysed %d of %d players", number, len(players))
    first_games = [positions.where(positions.game == 0) for _, positions in analysed[:DEEP_PLAYERS]]
    analysed = [(sides, positions) for sides, positions in analysed if has_enough_data(positions)]
    _require_players(len(analysed))
    position_sets, prior = [positions for _, positions in analysed], shipped if len(analysed) < STAND_ALONE else None
    everybody = concatenate(position_sets)

    log.info("Fitting the likelihood test")
    screening, scores = _fit_screening(analysed, everybody, first_games, assistant, shipped, prior)
    deep = _fit_deep(screening, first_games, engines, assistant, shipped, prior)

    log.info("Fitting Regan's tests and the test of style")
    regan, log_losses = _fit_regan(position_sets, prior)
    log_losses["MoveNet with the engine head"] = choices.log_loss(held_out := _held_out(position_sets), held_out.human)
    norms = _fit_norms(position_sets, regan, shipped, prior)
    same_player = fit_same_player(players, predictor)
    params = CalibrationParams(
        engine=engines.engine_name,
        moves_id=predictor.moves_id,
        head_id=head_id(predictor.folder),
        weights_id=predictor.weights_id,
        players=len(analysed),
        turns=len(everybody),
        held_out_log_loss=log_losses,
        screening=screening,
        deep=deep,
        deep_spread=shipped.deep_spread if prior else _fit_deep_spread(analysed, screening, deep, engines, shipped),
        deep_search=shipped.deep_search,
        regan=regan,
        norms=norms,
        identity=same_player or (shipped.identity if shipped.weights_id == predictor.weights_id else None),
        thresholds=THRESHOLDS,
        honest_quantiles=np.quantile(scores, (np.arange(200) + 0.5) / 200).round(2).tolist(),
    )
    Calibration(params, out).save()
    return params


def fit_same_player(players: Sequence[HonestPlayer], predictor: "Predictor") -> identity.IdentityNorm | None:
    def contrasts(player: HonestPlayer) -> list[identity.Contrast]:
        sides = identity.usable([*player.sides, *player.earlier])
        event, earlier = sides[:EVENT_GAMES], sides[EVENT_GAMES:][: identity.MAX_EARLIER]
        if len(earlier) < identity.MIN_EARLIER:
            return []
        return identity.own_contrasts(identity.styles_of(event, predictor), identity.styles_of(earlier, predictor))

    found = list(islice(filter(None, map(contrasts, players)), STYLE_PLAYERS))
    enough = len(found) >= identity.MIN_PLAYERS
    return identity.fit_identity([each for player in found for each in player]) if enough else None


def _require_players(count: int) -> None:
    if count < MIN_PLAYERS:
        raise CalibrationError(
            f"A calibration needs {MIN_PLAYERS} rated players with at least {MIN_GAMES} finished games and "
            f"{MIN_POSITIONS} undecided positions each, and these games have at most {count}."
        )


def _fit_screening(
    analysed: Sequence[Analysed],
    everybody: PositionSet,
    first_games: Sequence[PositionSet],
    assistant: EnginePool | None,
    shipped: CalibrationParams,
    prior: CalibrationParams | None,
) -> tuple[LikelihoodTest, list[float]]:
    """Return the test, and the scores that it gives to sets of these players' games."""
    start = prior.screening if prior else None
    honest = choices.fit_choice(everybody, choices.BY_CONTEXT, start.choices.honest if start else None)
    models = _with_help(Choices(honest=honest, assisted=shipped.screening.choices.assisted), first_games, assistant)
    likelihoods = [models.likelihoods(positions) for _, positions in analysed]
    spread = _fit_spread(likelihoods, start.spread if start else Spread())
    sets, weights = [], []
    for (sides, positions), games in zip(analysed, likelihoods, strict=True):
        for size in sorted({min(size, len(sides)) for size in SET_SIZES}):
            for number, turns in enumerate(game_sets(positions, size, len(sides))):
                if has_enough_data(positions.where(turns)):
                    raised = by_record(sides[number * size :][:size], ()).points
                    sets.append(Evidence.of(games.where(games.game // size == number), spread, raised))
                    weights.append(size / len(sides) / 2)  # so that a player counts about once
    scale = fit_scale(sets, np.array(weights), start.scale if start else None)
    return LikelihoodTest(choices=models, spread=spread, scale=scale), [scale.z(each) for each in sets]


def _fit_deep(
    screening: LikelihoodTest,
    first_games: Sequence[PositionSet],
    engines: EnginePool,
    assistant: EnginePool | None,
    shipped: CalibrationParams,
    prior: CalibrationParams | None,
) -> LikelihoodTest:
    """Fit what the deep values add to the screening's models. Strengths vary as much under either search."""
    models = shipped.deep.choices
    if assistant or not prior:
        log.info("Searching one game each of %d players deeply", len(first_games))
        games = [deepened(screening.choices.adopted(each), engines, shipped.deep_search) for each in first_games]
        honest = models.honest if prior else choices.fit_choice(concatenate(games), choices.BY_STRENGTH)
        models = _with_help(Choices(honest=honest, assisted=models.assisted), games, assistant)
    return screening.model_copy(update={"choices": models})


def _fit_deep_spread(
    analysed: Sequence[Analysed],
    screening: LikelihoodTest,
    deep: LikelihoodTest,
    engines: EnginePool,
    shipped: CalibrationParams,
) -> float:
    """Return the deviation of honest scores under the deep search, where the screening's is 1.

    Only those who stand out in screening are searched. As they are chosen by that score alone, the regression of their
    deep score on it holds for everybody, and its slope and scatter add up to the deviation.
    """
    pairs: list[tuple[float, float]] = []
    for sides, positions in analysed:
        positions, raised = positions.where(positions.game < OUTLIER_GAMES), by_record(sides[:OUTLIER_GAMES], ())
        if has_enough_data(positions) and (first := Verdict.of(screening, positions, raised).z()) >= OUTLIER_Z:
            log.info("Searching the games of outlier %d deeply", len(pairs) + 1)
            searched = deepened(screening.choices.adopted(positions), engines, shipped.deep_search)
            pairs.append((first, min(Verdict.of(deep, searched, raised).z(), 5)))
            if len(pairs) == OUTLIERS:
                break
    if len(pairs) < MIN_PLAYERS:
        return shipped.deep_spread
    firsts, seconds = np.array(pairs).T
    slope = firsts @ seconds / (firsts @ firsts)
    return max(1, float(np.hypot(slope, np.sqrt(np.mean((seconds - slope * firsts) ** 2)))))


def _with_help(models: Choices, games: Sequence[PositionSet], assistant: EnginePool | None) -> Choices:
    if not assistant:
        return models
    sample = concatenate(games[:ASSISTED_PLAYERS])
    assisted = choices.fit_choice(sample.playing(advice(sample, assistant)), choices.ALIKE)
    return Choices(honest=models.honest, assisted=assisted)


def _fit_spread(players: Sequence[GameLikelihoods], prior: Spread) -> Spread:
    start = np.log([prior.player, prior.game])

    def spread(logs: Floats) -> Spread:
        return Spread(player=np.exp(logs[0]), game=np.exp(logs[1]))

    def cost(logs: Floats) -> float:
        joints = np.array([spread(logs).joint(games.honest[..., None]) for games in players])
        return float(((logs - start) ** 2).sum() / 2 / 0.2**2 - logsumexp(joints, axis=1).sum())

    return spread(minimize(cost, start, tol=0.1).x)


def fit_scale(sets: Sequence[Evidence], weights: Floats, prior: ScoreScale | None) -> ScoreScale:
    """Fit the centre of honest scores, and the deviation on each side. A cheat among them counts as a 4 at most.

    The upper tail is the longer one, and sends people to review. A few players cannot show it, so its deviation is
    never less than a `prior`'s.
    """
    scores, turns = np.clip([each.z for each in sets], -4, 4), np.array([each.turns for each in sets])
    start, median = prior or ScoreScale(), np.quantile(scores, 0.5, method="inverted_cdf", weights=weights)
    centre = shrunk(float(median), weights.sum(), start.mean, 0.1**2)
    above, spreads = scores > centre, np.array([start.dependence, start.personal])

    def deviations(found: Floats) -> Floats:
        return ScoreScale(dependence=found[0], personal=found[1]).deviation(turns)

    def cost(found: Floats) -> float:
        misfit = np.log(deviations(found)) + ((scores - centre) / deviations(found)) ** 2 / 2
        return float(weights[above] @ misfit[above] + (((found - spreads) / (0.2, 0.02)) ** 2).sum() / 2)

    found = minimize(cost, spreads, bounds=[(least, None) for least in (spreads if prior else (0.1, 0))]).x
    squares = ((scores - centre) / deviations(found))[~above] ** 2
    lower = prior.lower if prior else np.average(squares, weights=weights[~above]) ** 0.5
    return ScoreScale(mean=centre, dependence=found[0], personal=found[1], lower=lower)


def _held_out(position_sets: Sequence[PositionSet]) -> PositionSet:
    return choices.subsample(concatenate(position_sets[::5]), choices.REGAN_TURNS)


def _fit_regan(
    position_sets: Sequence[PositionSet], prior: CalibrationParams | None
) -> tuple[ReganModel, dict[str, float]]:
    """Return the form of Regan's model that best fits a held-out fifth of the players, and each form's log-loss."""
    training = concatenate(positions for number, positions in enumerate(position_sets) if number % 5)
    models = {f"{it.form}, {it.scale}": it for it in choices.fit_regan_models(training, prior.regan if prior else None)}
    held_out = _held_out(position_sets)
    log_losses = {name: choices.log_loss(held_out, model.probs(held_out)) for name, model in models.items()}
    return models[min(log_losses, key=log_losses.__getitem__)], log_losses


def _fit_norms(
    position_sets: Sequence[PositionSet], regan: ReganModel, shipped: CalibrationParams, prior: CalibrationParams | None
) -> dict[Test, Norm]:
    scores = [score(positions, regan) for positions in position_sets]
    few_clocks = sum(bool(each["think_time"].variance.any()) for each in scores) < STAND_ALONE / 2
    return {
        test: fit_norm(
            [(positions, scored[test]) for positions, scored in zip(position_sets, scores, strict=True)],
            shipped.norms[test] if prior or (test == "think_time" and few_clocks) else Norm(),
        )
        for test in get_args(Test)
    }
