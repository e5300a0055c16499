"""Judges one player's case and writes their part of the report."""

from collections import Counter
from importlib.metadata import version
from statistics import mean
from typing import TYPE_CHECKING

import chess
import numpy as np

from fairplay.analysis import DEEP, SCREEN
from fairplay.intake.event import Case
from fairplay.report.schema import (
    CHANCE_RATES,
    HIGHER_BY,
    MIN_GAMES,
    MIN_POSITIONS,
    Figures,
    Finding,
    GameUsed,
    Look,
    Method,
    PlayerReport,
    Rating,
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

MOVES_SHOWN, MOVES_SHOWN_FOR_REVIEW = 4, 8
_FINDINGS: dict[Trigger, str] = {
    "likelihood": "engine moves that players of this rating rarely find are unusually common",
    "regan": "the moves agree with the engine far more than this rating predicts",
    "same_player": "the style differs from the account's earlier games",
    "think_time": "think time does not follow the difficulty of the positions",
}


def examine(case: Case, judge: Judge, predictor: "Predictor") -> Finding:
    """Run every test on the player, and return the results with the method that gave them."""
    return Finding(player=_player(case, judge, predictor), method=_method(judge, predictor))


def _player(case: Case, judge: Judge, predictor: "Predictor") -> PlayerReport:
    sides = [each.side for each in case.games]
    too_little = TestResult(tested=False, reason="too little data")
    report = PlayerReport(
        name=case.name,
        title=next((side.player.title for side in sides if side.player.title), None),
        status="too_little_data",
        summary=f"A review needs {MIN_GAMES} games and {MIN_POSITIONS} undecided positions from move 9 on.",
        rating=Rating(assumed=round(mean([side.player.rating or 0 for side in sides] or [0])), basis=case.rating_basis),
        games_used=len(sides),
        positions_used=0,
        games_left_out=case.games_left_out,
        positions_left_out={},
        same_player=too_little,
        think_time=too_little,
    )
    if len(sides) < MIN_GAMES:
        return report
    positions, left_out = judge.screened(sides, predictor)
    report.games_used, report.positions_used = len(set(positions.game)), len(positions)
    report.positions_left_out = left_out
    if idle := len(sides) - report.games_used:
        report.games_left_out = {**case.games_left_out, "no position that counts": idle}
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
    report.triggers = judge.triggers(evidence, report.same_player.z)
    report.status = "review" if report.triggers else "nothing_unusual"
    report.summary = _summary(report, judge.triggers(stronger, report.same_player.z))
    report.ipr = judge.ipr(positions)
    report.games = _games(case, evidence.deep or evidence.screen, judge)
    shown = MOVES_SHOWN_FOR_REVIEW if report.triggers else MOVES_SHOWN
    report.moves = _weighty_moves(case, evidence.deep or evidence.screen, shown)
    return report


def _summary(report: PlayerReport, triggers_if_stronger: list[Trigger]) -> str:
    if not report.triggers:
        looked = " Screening stood out, but with the deeper search it stays under the threshold." if report.deep else ""
        return f"No test passes its threshold.{looked}"
    found = "; ".join(_FINDINGS[test] for test in report.triggers)
    holds = "This holds" if triggers_if_stronger else "This would not stand out"
    return f"{found[0].upper()}{found[1:]}. {holds} for a player {HIGHER_BY} points stronger."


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
        return TestResult(tested=False, reason="no earlier games at this speed were supplied")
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


def _games(case: Case, results: TestResults, judge: Judge) -> list[GameUsed]:
    norm, positions, games = judge.adjustment(results.search).norms["likelihood"], results.positions, []
    for index, played in enumerate(case.games):
        turns = positions.game == index
        outcome = norm.judge(results.scores["likelihood"].where(turns), positions.context[turns])
        games.append(
            GameUsed(
                number=played.number,
                url=played.game.url,
                colour="black" if played.colour else "white",
                opponent=played.game.players[1 - played.colour].name,
                result=played.game.result,
                rating=played.side.player.rating or 0,
                positions=turns.sum(),
                z=round(outcome.z, 2) if outcome else None,
            )
        )
    return games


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
