"""Judges one player's case and writes their part of the report."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

import chess
import numpy as np

from fairplay.analysis import DEEP, SCREEN
from fairplay.intake.event import Case
from fairplay.report.describe import concluded, count_positions, untested
from fairplay.report.schema import (
    CHANCE_RATES,
    HIGHER_BY,
    MIN_GAMES,
    Check,
    FieldCheck,
    Figures,
    Finding,
    GameUsed,
    Look,
    Method,
    PlayerReport,
    Screening,
    Share,
    TestResult,
    Trigger,
    WeightyMove,
)
from fairplay.stats import identity
from fairplay.stats.context import with_rating_offset
from fairplay.stats.judge import Evidence, Judge, TestResults, has_enough_data
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import Test, top_move_counts
from fairplay.stats.turns import as_played_by

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

MOVES_SHOWN = 8


def screen(case: Case, judge: Judge, predictor: "Predictor") -> Screening:
    """Screen one player. All of an event's players are screened before any is examined."""
    if len(case.games) < MIN_GAMES:
        return Screening()
    positions, _ = judge.screened([each.side for each in case.games], predictor)
    return Screening(score=judge.run_tests(positions, SCREEN).z("likelihood") if has_enough_data(positions) else None)


def check_field(screenings: Sequence[Screening], judge: Judge) -> FieldCheck | None:
    """Return how the event's players score together, or None if none has a score."""
    if not (scores := [each.score for each in screenings if each.score is not None]):
        return None
    shift, spread = round(np.median(scores), 2), round(np.std(scores), 2)
    return FieldCheck(
        players=len(scores), corrected=False, shift=shift, spread=spread, shift_after=shift, spread_after=spread
    )


def examine(case: Case, judge: Judge, predictor: "Predictor", field: FieldCheck | None = None) -> Finding:
    """Run every test on the player, and return the results with the method that gave them."""
    return Finding(player=concluded(_player(case, judge, predictor)), method=_method(judge, predictor))


def _player(case: Case, judge: Judge, predictor: "Predictor") -> PlayerReport:
    sides, report = [each.side for each in case.games], untested(case)
    if len(sides) < MIN_GAMES:
        return report
    positions, report.positions_left_out = judge.screened(sides, predictor)
    count_positions(report, np.bincount(positions.game, minlength=len(sides)).tolist())
    if not has_enough_data(positions):
        return report

    evidence = judge.evidence(positions)
    turns = as_played_by([with_rating_offset(side, HIGHER_BY) for side in sides], positions.turns(), predictor)
    stronger = Evidence(
        judge.run_tests(judge.searched(turns, SCREEN), SCREEN),
        judge.run_tests(judge.searched(turns, DEEP), DEEP) if evidence.deep else None,
    )
    report.score, report.score_if_stronger = (round(each.z("likelihood"), 2) for each in (evidence, stronger))
    report.screening = _look(evidence.screen, stronger.screen)
    report.deep = _look(evidence.deep, stronger.deep) if evidence.deep and stronger.deep else None
    report.think_time = _think_time(evidence.screen, stronger.screen)
    report.same_player = _same_player(case, judge, predictor)
    scores: dict[Trigger, tuple[float | None, float | None]] = {
        "likelihood": (report.score, report.score_if_stronger),
        "regan": (evidence.z("regan"), stronger.z("regan")),
        "same_player": (report.same_player.z, report.same_player.z),
        "think_time": (report.think_time.z, report.think_time.z_if_stronger),
    }
    report.checks = [
        Check(test=test, z=z, threshold=judge.params.thresholds[test], z_if_stronger=z_if_stronger)
        for test, (z, z_if_stronger) in scores.items()
        if z is not None
    ]
    report.ipr = judge.ipr(positions)
    _score_games(report.games, evidence.deep or evidence.screen, judge)
    report.moves = _weighty_moves(case, evidence.deep or evidence.screen, MOVES_SHOWN)
    return report


def _result(test: Test, results: TestResults, stronger: TestResults, sign: int = 1) -> TestResult:
    """Return one test's result. `sign` turns its score back into the figure that people know, such as a loss."""
    if not (outcome := results.outcomes.get(test)):
        return TestResult(tested=False, reason="no position fits this test")
    return TestResult(
        tested=True,
        z=round(outcome.z, 2),
        z_if_stronger=round(stronger.z(test), 2),
        observed=round(sign * outcome.observed, 4),
        expected=round(sign * outcome.expected, 4),
        sample=outcome.turns,
    )


def _look(results: TestResults, stronger: TestResults) -> Look:
    signs: dict[Test, int] = {
        "likelihood": 1,
        "regan": 1,
        "move_match": 1,
        "equal_value": 1,
        "scaled_loss": -1,
        "t1": 1,
    }
    return Look(
        search=str(results.search),
        positions=len(results.positions),
        tests={test: _result(test, results, stronger, sign) for test, sign in signs.items()},
        figures=figures_of(results.positions),
    )


def figures_of(positions: PositionSet) -> Figures:
    """Return the customary statistics: T1 to T3, the mean centipawn loss, and the shares of moves that lose much."""

    def top(n: int) -> Share:
        counted = top_move_counts(positions, n)
        return Share(hits=(positions.played[counted] < n).sum(), of=counted.sum())

    pawns_lost = positions.pawns[positions.segments.starts] - positions.pawns[positions.chosen]
    lost = np.minimum(np.round(100 * pawns_lost), 500)
    return Figures(
        t1=top(1),
        t2=top(2),
        t3=top(3),
        centipawn_loss=round(lost.sum() / max(len(lost), 1), 1),
        lost_over={limit: Share(hits=(lost > limit).sum(), of=len(lost)) for limit in (0, 10, 25, 50, 100, 200)},
    )


def _think_time(results: TestResults, stronger: TestResults) -> TestResult:
    if "think_time" in results.outcomes:
        return _result("think_time", results, stronger, -1)
    clocks = not np.isnan(results.positions.seconds).all()
    return TestResult(tested=False, reason="too few moves have clocks" if clocks else "the games have no clocks")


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


def _score_games(games: Sequence[GameUsed], results: TestResults, judge: Judge) -> None:
    norm, positions = judge.adjustment(results.search).norms["likelihood"], results.positions
    for index, game in enumerate(games):
        turns = positions.game == index
        outcome = norm.judge(results.scores["likelihood"].where(turns), positions.context[turns])
        game.z = round(outcome.z, 2) if outcome else None


def _weighty_moves(case: Case, results: TestResults, count: int) -> list[WeightyMove]:
    """Return the moves that add most to the likelihood test's score."""
    positions, weights, moves = results.positions, results.scores["likelihood"].observed, []
    for turn in np.argsort(-weights, kind="stable")[: min(count, (weights > 0).sum())]:
        played, ply = case.games[positions.game[turn]], int(positions.ply[turn])
        board, uci = chess.Board(f"{positions.position[turn]} 0 {ply // 2 + 1}"), played.game.moves[ply]
        on_lichess = played.game.url.startswith("https://lichess.org/")
        moves.append(
            WeightyMove(
                game=played.number,
                url=f"{played.game.url}#{ply + 1}" if on_lichess else played.game.url,
                ply=ply,
                fen=board.fen(),
                san=board.san(chess.Move.from_uci(uci)),
                uci=uci,
                engine_rank=positions.played[turn] + 1,
                human_odds=round(positions.human[positions.chosen[turn]], 4),
                weight=round(weights[turn], 2),
                seconds=None if np.isnan(positions.seconds[turn]) else round(positions.seconds[turn], 1),
            )
        )
    return moves


def _method(judge: Judge, predictor: "Predictor") -> Method:
    params = judge.params
    return Method(
        plyprint=version("plyprint"),
        engine=judge.engines.engine_name,
        screening=str(SCREEN),
        deep=str(DEEP),
        weights=predictor.weights_id,
        calibration=params.id,
        calibration_engine=params.engine,
        calibration_players=params.players,
        regan_form=f"{params.models.form}, {params.models.scale}",
        thresholds=params.thresholds,
        honest_quantiles=params.honest_quantiles,
        chance_rates=CHANCE_RATES,
    )
