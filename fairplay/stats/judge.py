"""Runs a review's tests: a cheap screening search for everyone, and a deeper one for the few who stand out."""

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
from fairplay.stats.ipr import fit_regan
from fairplay.stats.norms import TestStatistic
from fairplay.stats.positions import JudgedTurn, PositionSet
from fairplay.stats.scores import Test, TurnScores, score
from fairplay.stats.turns import screened, searched
from games.game import Side
from games.stockfish import find_stockfish

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

log = logging.getLogger(__name__)

DEEP_SEARCH_Z: dict[Test, float] = {"likelihood": 2.0, "regan": 2.5}


@dataclass(frozen=True)
class TestResults:
    positions: PositionSet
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
        """Return the test's z-score, averaged over both searches if there was a deep one."""
        return (self.screen.z(test) + self.deep.z(test)) / 2 if self.deep else self.screen.z(test)


def has_enough_data(positions: PositionSet) -> bool:
    return len(positions) >= MIN_POSITIONS and len(set(positions.game)) >= MIN_GAMES


class Judge:
    """Scores players with one calibration and one engine, and transfers the calibration if it used another."""

    def __init__(self, calibration: Calibration, engines: EnginePool) -> None:
        self.calibration = calibration
        self.params = calibration.params
        self.engines = engines
        self._cutoff = PLAINLY_DECIDED  # in this engine's centipawns, once its eval scale is known
        self._adjustments: dict[Search, Adjustment] = {}
        if (engines.engine_name, str(SCREEN)) == (self.params.engine, self.params.screening):
            self._adjustments = {
                SCREEN: Adjustment(models=self.params.models, norms=self.params.norms),
                DEEP: self.params.deep,
            }

    def screened(self, sides: Sequence[Side], predictor: "Predictor") -> tuple[PositionSet, Counter[str]]:
        eval_scale = self.adjustment(SCREEN).stretch
        return screened(sides, self.engines, predictor, SCREEN._replace(cutoff=self._cutoff), eval_scale)

    def searched(self, turns: Sequence[JudgedTurn], search: Search) -> PositionSet:
        eval_scale = self.adjustment(search).stretch
        return searched(turns, self.engines, search._replace(cutoff=self._cutoff), eval_scale)

    def run_tests(self, positions: PositionSet, search: Search) -> TestResults:
        """Run every test on positions analysed with `search`. A test with too little data has no outcome."""
        adjustment = self.adjustment(search)
        scores = score(positions, adjustment.models, adjustment.stretch)
        outcomes = {test: adjustment.norms[test].judge(scored, positions.context) for test, scored in scores.items()}
        if (timed := outcomes["think_time"]) and timed.turns < MIN_POSITIONS:
            del outcomes["think_time"]
        return TestResults(positions, search, scores, {test: outcome for test, outcome in outcomes.items() if outcome})

    def evidence(self, positions: PositionSet) -> Evidence:
        """Test the screened positions, and again after the deep search if a z-score reaches DEEP_SEARCH_Z."""
        screen = self.run_tests(positions, SCREEN)
        if all(screen.z(test) < threshold for test, threshold in DEEP_SEARCH_Z.items()):
            return Evidence(screen, None)
        return Evidence(screen, self.run_tests(self.searched(positions.turns(), DEEP), DEEP))

    def triggers(self, evidence: Evidence, same_player: float | None) -> list[Trigger]:
        """Return the tests that send the player to review. `same_player` is that test's z-score."""
        z_scores: dict[Trigger, float] = {
            "likelihood": evidence.z("likelihood"),
            "regan": evidence.z("regan"),
            "same_player": same_player or 0,
            "think_time": evidence.screen.z("think_time"),
        }
        return [test for test, z in z_scores.items() if z >= self.params.thresholds[test]]

    def ipr(self, positions: PositionSet) -> Ipr:
        adjustment, reference_set = self.adjustment(SCREEN), self.calibration.reference_set
        fit = fit_regan(positions, self.params.models, reference_set, adjustment.stretch, adjustment.s_and_c)
        return self.params.rating_scale.performance(fit)

    def adjustment(self, search: Search) -> Adjustment:
        """Return the models and norms for this engine and search. Raises CalibrationError if they do not transfer."""
        if search not in self._adjustments:
            self._adjustments[search] = self._recalibrate(search)
        return self._adjustments[search]

    def _recalibrate(self, search: Search) -> Adjustment:
        params, engine = self.params, self.engines.engine_name
        reference = self.calibration.transfer_turns()
        log.info(
            "Carrying the calibration from %s to %s at depth %d. The first time, that analyses %d positions.",
            *(params.engine, engine, search.depth, len(reference)),
        )
        if search != SCREEN:
            return self._transfer(self.searched(reference, SCREEN).turns(), search)
        # The cut-off and the eval scale depend on each other, so both are refined in turn.
        adjustment = self._transfer(reference, SCREEN)
        for _ in range(2):
            if (cutoff := 20 * round(PLAINLY_DECIDED / adjustment.stretch / 20)) != self._cutoff:
                self._cutoff = cutoff
                adjustment = self._transfer(reference, SCREEN)
        return adjustment

    def _transfer(self, turns: Sequence[JudgedTurn], search: Search) -> Adjustment:
        params, engine = self.params, self.engines.engine_name
        positions = searched(turns, self.engines, search._replace(cutoff=self._cutoff), eval_scale=0)
        if len(positions) > len(turns) / 4:
            adjustment = adjust(positions, params.models, params.norms, params.anchor)
            if 0.4 < adjustment.stretch < 2.5:
                return adjustment
        raise CalibrationError(
            f"{engine} values positions too differently from {params.engine} for the calibration to carry over. "
            "Refit it with this engine, from games of honest players: plyprint calibrate GAMES.pgn"
        )


@contextmanager
def open_judge(predictor: "Predictor", settings: ReviewSettings, processes: int) -> Iterator[Judge]:
    calibration = find_calibration(settings.data_dir, predictor.moves_id, settings.calibration)
    with closing(EnginePool(find_stockfish(), settings.data_dir, processes)) as engines:
        yield Judge(calibration, engines)
