"""The two steps of a review: screen everyone cheaply, look deeper at the few outliers, and decide."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairplay.analysis import DEEP, PLAINLY_DECIDED, SCREEN, EnginePool, Search
from fairplay.calibration.calibration import Calibration, CalibrationError, find_calibration
from fairplay.calibration.transfer import Adjustment, adjust
from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS, Ipr, Trigger
from fairplay.settings import ReviewSettings
from fairplay.stats.ipr import skill_of
from fairplay.stats.norms import TestStatistic
from fairplay.stats.positions import JudgedTurn, PositionSet, screened, searched
from fairplay.stats.scores import Test, TurnScores, score
from games.game import Side
from games.stockfish import find_stockfish

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

log = logging.getLogger(__name__)

LOOK_DEEPER_FROM: dict[Test, float] = {"likelihood": 2.0, "regan": 2.5}


@dataclass(frozen=True)
class TestResults:
    table: PositionSet
    search: Search
    scores: dict[Test, TurnScores]
    outcomes: dict[Test, TestStatistic]

    def z(self, test: Test) -> float:
        return self.outcomes[test].z if test in self.outcomes else 0


@dataclass(frozen=True)
class Evidence:
    screen: TestResults
    deep: TestResults | None

    def z(self, test: Test) -> float:
        """Two searches are two noisy views of what a strong engine would play, so their mean is the best."""
        return (self.screen.z(test) + self.deep.z(test)) / 2 if self.deep else self.screen.z(test)


def enough(table: PositionSet) -> bool:
    return len(table) >= MIN_POSITIONS and len(set(table.game)) >= MIN_GAMES


class Judge:
    def __init__(self, calibration: Calibration, analyser: EnginePool) -> None:
        self.calibration = calibration
        self.fitted = calibration.fitted
        self.analyser = analyser
        self._cutoff = PLAINLY_DECIDED  # in this engine's centipawns, once the size of its pawn is known
        self._adjustments: dict[Search, Adjustment] = {}
        if (analyser.engine_name, str(SCREEN)) == (self.fitted.engine, self.fitted.screening):
            self._adjustments = {
                SCREEN: Adjustment(models=self.fitted.models, norms=self.fitted.norms),
                DEEP: self.fitted.deep,
            }

    def screened(self, sides: Sequence[Side], predictor: "Predictor") -> tuple[PositionSet, Counter[str]]:
        stretch = self.adjustment(SCREEN).stretch
        return screened(sides, self.analyser, predictor, SCREEN._replace(cutoff=self._cutoff), stretch)

    def searched(self, turns: Sequence[JudgedTurn], search: Search) -> PositionSet:
        stretch = self.adjustment(search).stretch
        return searched(turns, self.analyser, search._replace(cutoff=self._cutoff), stretch)

    def read(self, table: PositionSet, search: Search) -> TestResults:
        adjustment = self.adjustment(search)
        scores = score(table, adjustment.models, adjustment.stretch)
        outcomes = {test: adjustment.norms[test].judge(scored, table.context) for test, scored in scores.items()}
        if (timed := outcomes["think_time"]) and timed.turns < MIN_POSITIONS:
            del outcomes["think_time"]
        return TestResults(table, search, scores, {test: outcome for test, outcome in outcomes.items() if outcome})

    def verdict(self, table: PositionSet) -> Evidence:
        screen = self.read(table, SCREEN)
        if all(screen.z(test) < gate for test, gate in LOOK_DEEPER_FROM.items()):
            return Evidence(screen, None)
        return Evidence(screen, self.read(self.searched(table.turns(), DEEP), DEEP))

    def triggers(self, verdict: Evidence, same_player: float | None) -> list[Trigger]:
        """The tests that send the player to review."""
        found: dict[Trigger, float] = {
            "likelihood": verdict.z("likelihood"),
            "regan": verdict.z("regan"),
            "same_player": same_player or 0,
            "think_time": verdict.screen.z("think_time"),
        }
        return [test for test, z in found.items() if z >= self.fitted.thresholds[test]]

    def ipr(self, table: PositionSet) -> Ipr:
        adjustment = self.adjustment(SCREEN)
        skill = skill_of(table, self.fitted.models, self.calibration.yardstick, adjustment.stretch, adjustment.s_and_c)
        return self.fitted.rating_scale.performance(skill)

    def adjustment(self, search: Search) -> Adjustment:
        if search not in self._adjustments:
            self._adjustments[search] = self._recalibrate(search)
        return self._adjustments[search]

    def _recalibrate(self, search: Search) -> Adjustment:
        fitted, engine = self.fitted, self.analyser.engine_name
        reference = self.calibration.reference()
        log.info(
            "Carrying the calibration from %s to %s at depth %d. The first time, that analyses %d positions.",
            *(fitted.engine, engine, search.depth, len(reference)),
        )
        if search != SCREEN:
            return self._carry_over(self.searched(reference, SCREEN).turns(), search)
        # The cut-off decides which sacrifices count, so it must follow the size of the pawn that it helps to measure.
        adjustment = self._carry_over(reference, SCREEN)
        for _ in range(2):
            if (cutoff := 20 * round(PLAINLY_DECIDED / adjustment.stretch / 20)) != self._cutoff:
                self._cutoff = cutoff
                adjustment = self._carry_over(reference, SCREEN)
        return adjustment

    def _carry_over(self, turns: Sequence[JudgedTurn], search: Search) -> Adjustment:
        fitted, engine = self.fitted, self.analyser.engine_name
        table = searched(turns, self.analyser, search._replace(cutoff=self._cutoff), stretch=0)
        if len(table) > len(turns) / 4:
            adjustment = adjust(table, fitted.models, fitted.norms, fitted.anchor)
            if 0.4 < adjustment.stretch < 2.5:
                return adjustment
        raise CalibrationError(
            f"{engine} values positions too differently from {fitted.engine} for the calibration to carry over. "
            "Refit it with this engine, from games of honest players: plyprint calibrate GAMES.pgn"
        )


@contextmanager
def open_judge(predictor: "Predictor", settings: ReviewSettings, processes: int) -> Iterator[Judge]:
    calibration = find_calibration(settings.data_dir, predictor.moves_id, settings.calibration)
    with closing(EnginePool(find_stockfish(), settings.data_dir, processes)) as analyser:
        yield Judge(calibration, analyser)
