"""Judges one player's case and writes their part of the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from statistics import mean
from typing import TYPE_CHECKING

import chess
import numpy as np

from fairplay.intake.event import Case
from fairplay.report.describe import concluded, count_positions, untested
from fairplay.report.schema import (
    HIGHER_BY,
    MIN_GAMES,
    Check,
    FieldCheck,
    Figures,
    Finding,
    Look,
    Method,
    PlayerReport,
    Proportion,
    Rating,
    RatingTried,
    Screening,
    SearchedLine,
    TestResult,
    Trigger,
    WeightyMove,
)
from fairplay.stats import identity
from fairplay.stats.context import as_calibrated, context_of, to_old_scale, with_rating
from fairplay.stats.judge import CHANCE_RATES, MAX_DEEP_DROP, Judge, Verdict
from fairplay.stats.positions import PositionSet
from fairplay.stats.rating import StatedRating
from fairplay.stats.scores import Test, TurnScores, top_move_counts
from fairplay.stats.turns import DECIDED, SCREENING, has_enough_data, screened
from games.game import ONLINE, Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

MOVES_SHOWN, PLIES_SHOWN = 8, 8
LOSS_SHOWN = 0.3  # pawns; a worse move may be a deeper search's, but a reader cannot check that
# Each sign turns a test's score back into the figure that people know, such as a loss.
_SIGNS: dict[Test, int] = {"regan": 1, "move_match": 1, "equal_value": 1, "scaled_loss": -1, "t1": 1, "think_time": -1}


def screen(case: Case, judge: Judge, predictor: "Predictor") -> Screening:
    """Screen one player. All of an event's players are screened before any is examined."""
    sides = [each.side for each in case.games]
    if len(sides) < MIN_GAMES:
        return Screening()
    positions, _ = screened(sides, judge.engines, predictor)
    if case.unrated or not has_enough_data(positions):
        return Screening()
    verdict, games = judge.screen(positions, sides, [each.side for each in case.earlier]), [side.game for side in sides]
    return Screening(
        score=verdict.z(),
        drop_if_stronger=verdict.z() - verdict.z(StatedRating.of(sides).points_over(0, HIGHER_BY)),
        may_be_faster=mean(game.speed != "classical" if game.site not in ONLINE else not game.speed for game in games)
        > 0.5,
        may_be_slower=mean(game.site in ONLINE and not game.speed for game in games) > 0.5,
        scale_is_guessed=mean(game.site == "unknown" for game in games) > 0.5,
    )


def examine(case: Case, judge: Judge, predictor: "Predictor", field: FieldCheck | None = None) -> Finding:
    """Run every test on the player, and return the results with the method that gave them."""
    return Finding(player=concluded(_player(case, judge, predictor, field)), method=_method(judge, predictor))


def _player(case: Case, judge: Judge, predictor: "Predictor", field: FieldCheck | None) -> PlayerReport:
    sides, report = [each.side for each in case.games], untested(case)
    if len(sides) < MIN_GAMES:
        return report
    positions, report.positions_left_out = screened(sides, judge.engines, predictor)
    count_positions(report, np.bincount(positions.game, minlength=len(sides)).tolist())
    if not has_enough_data(positions):
        return report

    verdict, stated = (
        judge.decide(positions, sides, [each.side for each in case.earlier], field),
        StatedRating.of(sides),
    )
    screening, higher = verdict.screening or verdict, stated.points_over(verdict.raised.points, HIGHER_BY)
    report.rating = _rating(report.rating, stated, verdict, judge.params.thresholds["likelihood"])
    report.score, report.score_if_stronger = round(verdict.z(), 2), round(verdict.z(higher), 2)
    report.score_uncorrected = round(replace(screening, field=None).z(), 2)

    tests = _classical_tests(sides, positions, judge, report.rating.assumed - stated.rating)
    clocks = "too few moves have clocks" if np.isfinite(positions.seconds).any() else "the games have no clocks"
    report.think_time = timed if (timed := tests.pop("think_time")).tested else TestResult(tested=False, reason=clocks)
    report.screening = _look(SCREENING, screening, higher, tests)
    report.deep = _look(str(judge.params.deep_search), verdict.search_alone, higher, {}) if verdict.screening else None
    if verdict.screening_decides:
        why = f"The score is the screening's less {MAX_DEEP_DROP}, which is the most that the deep search takes off."
        report.notes = [*report.notes, why]
    report.same_player = _same_player(case, judge, predictor)
    scores: dict[Trigger, tuple[float | None, float | None]] = {
        "likelihood": (report.score, report.score_if_stronger),
        "same_player": (report.same_player.z, report.same_player.z),
        "think_time": (report.think_time.z, report.think_time.z_if_stronger),
    }
    report.checks = [
        Check(test=test, z=z, threshold=judge.params.thresholds[test], z_if_stronger=z_if_stronger)
        for test, (z, z_if_stronger) in scores.items()
        if z is not None
    ]
    report.pattern = verdict.pattern() if report.checks[0].passes else ""
    report.ipr = judge.ipr(positions)
    for field_name in ("rating", "low", "high"):
        setattr(report.ipr, field_name, stated.on_own_scale(getattr(report.ipr, field_name)))
    for number in verdict.games.game.tolist():
        alone = replace(verdict.search_alone, games=verdict.games.where(verdict.games.game == number), field=None)
        report.games[number].z = round(alone.z(), 2)
    report.moves = _weighty_moves(case, verdict, judge)
    return report


def _rating(rating: Rating, stated: StatedRating, verdict: Verdict, threshold: float) -> Rating:
    """Return the rating at which the player was judged, with their score at others."""
    raised = verdict.raised
    assumed = stated.raised(raised.points)
    tried = [
        RatingTried(rating=each, score=round(verdict.z(stated.points_to(each) - raised.points), 2))
        for each in sorted({stated.rating, assumed, assumed + HIGHER_BY, assumed + 2 * HIGHER_BY})
    ]
    question = rating.question
    if round(verdict.z(), 2) >= threshold and (enough := next((it for it in tried if it.score < threshold), None)):
        question += f" At a rating of {enough.rating} the score is under the threshold: is {assumed} up to date?"
    why = f"; raised from {stated.rating} for {raised.reason}" if raised.points else ""
    changes = {
        "assumed": assumed,
        "basis": rating.basis + why,
        "old_scale": old if stated.is_new_fide and (old := to_old_scale(assumed)) != assumed else None,
        "question": question.strip(),
        "tried": tried,
    }
    return rating.model_copy(update=changes)


def _classical_tests(sides: Sequence[Side], positions: PositionSet, judge: Judge, raised: int) -> dict[str, TestResult]:
    """Run Regan's tests, T1 and that of think time, with the ratings in the games `raised` by so many points."""

    def at(points: int) -> PositionSet:
        rated = (as_calibrated(with_rating(side, (side.player.rating or 0) + points)) for side in sides)
        return replace(positions, context=np.array(list(map(context_of, rated)))[positions.game])

    outcomes, stronger = judge.statistics(at(raised)), judge.statistics(at(raised + HIGHER_BY))
    results: dict[str, TestResult] = dict.fromkeys(
        _SIGNS, TestResult(tested=False, reason="no position fits this test")
    )
    for test, outcome in outcomes.items():
        results[test] = TestResult(
            tested=True,
            z=round(outcome.z, 2),
            z_if_stronger=round(stronger[test].z, 2),
            observed=round(_SIGNS[test] * outcome.observed, 4),
            expected=round(_SIGNS[test] * outcome.expected, 4),
            sample=outcome.turns,
        )
    if judge.engines.engine_name != judge.params.engine:  # they read the raw values, whose noise differs by version
        other = TestResult(tested=False, reason=f"calibrated for {judge.params.engine}: see `plyprint calibrate`")
        results |= {test: other for test in _SIGNS if test != "think_time"}
    return results


def _look(search: str, verdict: Verdict, higher: float, others: dict[str, TestResult]) -> Look:
    positions, choices = verdict.positions, verdict.test.choices
    weights = TurnScores.of(positions, choices.weights(positions), choices.honest.probs(positions))
    likelihood = TestResult(
        tested=True,
        z=round(verdict.z(), 2),
        z_if_stronger=round(verdict.z(higher), 2),
        observed=round(weights.observed.mean(), 4),
        expected=round(weights.expected.mean(), 4),
        sample=len(positions),
    )
    tests = {"likelihood": likelihood, **others}
    return Look(search=search, positions=len(positions), tests=tests, figures=figures_of(positions))


def figures_of(positions: PositionSet) -> Figures:
    """Return the customary statistics: T1 to T3, the mean centipawn loss, and the shares of moves that lose much."""

    def top(n: int) -> Proportion:
        counted = top_move_counts(positions, n)
        return Proportion(hits=(positions.played[counted] < n).sum(), of=counted.sum())

    pawns_lost = positions.pawns[positions.segments.starts] - positions.pawns[positions.chosen]
    lost = np.minimum(np.round(100 * pawns_lost), 500)
    return Figures(
        t1=top(1),
        t2=top(2),
        t3=top(3),
        centipawn_loss=round(lost.sum() / max(len(lost), 1), 1),
        lost_over={limit: Proportion(hits=(lost > limit).sum(), of=len(lost)) for limit in (0, 10, 25, 50, 100, 200)},
    )


def _same_player(case: Case, judge: Judge, predictor: "Predictor") -> TestResult:
    """Compare the player's style in the event with that of their earlier games at the same speed."""
    norm = judge.params.identity
    speed = Counter(each.game.speed for each in case.games).most_common(1)[0][0]
    event = identity.usable(each.side for each in case.games if each.game.speed == speed)
    event = sorted(event, key=lambda side: side.game.date)[-identity.MAX_EVENT :]
    earlier = [each.side for each in case.earlier]
    if not earlier:
        return TestResult(tested=False, reason=case.no_earlier)
    if not norm or judge.params.weights_id != predictor.weights_id:
        return TestResult(tested=False, reason="not calibrated for these style weights: see `plyprint calibrate`")
    found = event and identity.contrast(identity.styles_of(event, predictor), identity.styles_of(earlier, predictor))
    if not found:
        needs = f"{identity.MIN_EVENT} event games and {identity.MIN_EARLIER} earlier ones, of 15 moves or more"
        return TestResult(tested=False, reason=f"it needs {needs}, with colours in common")
    return TestResult(
        tested=True,
        z=round(norm.z(found), 2),
        observed=round(np.exp(found.log_ratio), 2),
        expected=round(np.exp(np.dot(norm.mean, [1, found.size])), 2),
        sample=len(event) + len(earlier),
    )


def _weighty_moves(case: Case, verdict: Verdict, judge: Judge) -> list[WeightyMove]:
    """Return those of the engine's moves that are likeliest for its user against an honest player."""
    positions, choices, moves = verdict.positions, verdict.test.choices, []
    weights, odds = (each[positions.chosen] for each in (choices.weights(positions), choices.honest.probs(positions)))
    best = positions.pawns[positions.segments.starts]
    is_unlisted, lost = positions.played >= judge.params.deep_search.lines, best - positions.pawns[positions.chosen]
    is_decided = abs(best) > DECIDED / 100  # the deep search finds more such positions than the screening
    weights[is_unlisted | (lost > LOSS_SHOWN) | is_decided] = 0
    for turn in np.argsort(-weights, kind="stable")[: min(MOVES_SHOWN, (weights > 0).sum())]:
        played, ply = case.games[positions.game[turn]], int(positions.ply[turn])
        board, uci = chess.Board(f"{positions.position[turn]} 0 {ply // 2 + 1}"), played.game.moves[ply]
        lines = _lines(verdict, turn, judge)
        ranks = {line.moves[0]: rank for rank, line in enumerate(lines, 1)}  # tied moves count as they are listed
        on_lichess = played.game.url.startswith("https://lichess.org/")
        moves.append(
            WeightyMove(
                game=played.number,
                url=f"{played.game.url}#{ply + 1}" if on_lichess else played.game.url,
                ply=ply,
                fen=board.fen(),
                san=board.san(chess.Move.from_uci(uci)),
                uci=uci,
                engine_rank=ranks.get(uci, positions.played[turn] + 1),
                human_odds=round(odds[turn], 4),
                weight=round(weights[turn], 2),
                seconds=None if np.isnan(positions.seconds[turn]) else round(positions.seconds[turn], 1),
                lines=lines,
            )
        )
    return moves


def _lines(verdict: Verdict, turn: int, judge: Judge) -> list[SearchedLine]:
    """Return the engine's best lines. The screening has only their first moves."""
    positions, search = verdict.positions, judge.params.deep_search
    if verdict.screening:
        [lines] = judge.engines.lines([positions.position[turn]], search)
        return [SearchedLine(moves=line.pv[:PLIES_SHOWN], centipawns=line.value) for line in lines]
    best = positions.segments.starts[turn] + np.arange(min(search.lines, positions.sizes[turn]))
    return [
        SearchedLine(moves=[positions.move[at].decode()], centipawns=round(100 * positions.pawns[at])) for at in best
    ]


def _method(judge: Judge, predictor: "Predictor") -> Method:
    params = judge.params
    return Method(
        plyprint=version("plyprint"),
        engine=judge.engines.engine_name,
        screening=SCREENING,
        deep=str(params.deep_search),
        weights=predictor.weights_id,
        calibration=params.id,
        calibration_engine=params.engine,
        calibration_players=params.players,
        regan_form=f"{params.regan.form}, {params.regan.scale}",
        thresholds=params.thresholds,
        honest_quantiles=params.honest_quantiles,
        chance_rates=CHANCE_RATES,
    )
