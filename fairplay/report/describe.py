"""Writes the parts of a player's report that need no statistics: their games, their status and its reason."""

from collections.abc import Sequence
from statistics import mean

from fairplay.intake.event import Case, CaseGame
from fairplay.report.schema import (
    HIGHER_BY,
    MIN_GAMES,
    MIN_POSITIONS,
    Check,
    GameUsed,
    PlayerReport,
    Rating,
    TestResult,
    Trigger,
)
from fairplay.report.wording import counted

_FINDINGS: dict[Trigger, str] = {
    "likelihood": "engine moves that players of this rating rarely find are unusually common",
    "regan": "the moves agree with the engine far more than this rating predicts",
    "same_player": "the style differs from the account's earlier games",
    "think_time": "think time does not follow the difficulty of the positions",
}


def untested(case: Case) -> PlayerReport:
    """Return the player's report as it stands before any test."""
    players = [each.side.player for each in case.games]
    too_little = TestResult(tested=False, reason="too little data")
    return PlayerReport(
        name=case.name,
        title=next((player.title for player in players if player.title), None),
        status="too_little_data",
        summary="",
        rating=Rating(
            assumed=round(mean([player.rating or 0 for player in players] or [0])),
            basis=case.rating_basis,
            stated=case.stated_rating,
            question=case.rating_question,
        ),
        assumptions=case.assumptions,
        notes=case.notes,
        games_played=len(players) + sum(case.games_left_out.values()),
        games_used=len(players),
        positions_used=0,
        games_left_out=case.games_left_out,
        positions_left_out={},
        same_player=too_little,
        think_time=too_little,
        games=[_game(each) for each in case.games],
    )


def count_positions(report: PlayerReport, counts: Sequence[int]) -> None:
    """Record how many positions count in each of the player's games, with totals that agree with them."""
    for game, count in zip(report.games, counts, strict=True):
        game.positions = count
    report.games_used, report.positions_used = sum(map(bool, counts)), sum(counts)
    if idle := len(counts) - report.games_used:
        report.games_left_out = {**report.games_left_out, "no position that counts": idle}


def concluded(report: PlayerReport) -> PlayerReport:
    """Return the report with the status that its checks give, and the reason in words."""
    if not report.checks:
        return report.model_copy(update={"summary": _too_little(report)})
    passed = [check for check in report.checks if check.passes]
    conclusion = {
        "status": "review" if passed else "nothing_unusual",
        "triggers": [check.test for check in passed],
        "decided_by": deciding(report.checks),
        "summary": _stands_out(passed, report.rating) if passed else _nothing_unusual(report),
    }
    return report.model_copy(update=conclusion)


def deciding(checks: Sequence[Check]) -> Check:
    """Return the check that is furthest over its threshold, or else nearest to it."""
    return max(checks, key=lambda check: check.z - check.threshold)


def _game(played: CaseGame) -> GameUsed:
    game = played.game
    return GameUsed(
        number=played.number,
        url=game.url,
        colour="black" if played.colour else "white",
        opponent=game.players[1 - played.colour].name,
        result=game.result,
        rating=played.side.player.rating or 0,
        positions=0,
        z=None,
        round=game.round,
        date=game.date[:10],
        moves=" ".join(game.moves),
    )


def _too_little(report: PlayerReport) -> str:
    found = f"Games that count: {report.games_used} of {report.games_played}, where a review needs {MIN_GAMES}."
    if report.games_used >= MIN_GAMES:
        found = f"Positions that count: {report.positions_used}, where a review needs {MIN_POSITIONS}."
    left_out = (("Games", report.games_left_out), ("Positions", report.positions_left_out))
    return " ".join([found, *(f"{what} left out ({counted(counts)})." for what, counts in left_out if counts)])


def _nothing_unusual(report: PlayerReport) -> str:
    looked = " Screening stood out, but with the deeper search it stays under the threshold." if report.deep else ""
    return f"No test passes its threshold.{looked}"


def _stands_out(passed: Sequence[Check], rating: Rating) -> str:
    found = "; ".join(_FINDINGS[check.test] for check in passed)
    still = any(check.z_if_stronger is None or check.z_if_stronger >= check.threshold for check in passed)
    holds = "This holds" if still else "This would not stand out"
    text = f"{found[0].upper()}{found[1:]}. {holds} for a player {HIGHER_BY} points stronger."
    return f"Check the rating first. {rating.question} {text}" if rating.question else text
