"""Runs a review's tests: a cheap screening search for everyone, and a deep one for the few who stand out."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from fairplay.calibration.calibration import (
    SHIPPED,
    Calibration,
    find_calibration,
    head_id,
    interchangeable,
    other_weights,
)
from fairplay.calibration.first_format import remade
from fairplay.report.schema import MIN_POSITIONS, FieldCheck, Ipr
from fairplay.settings import ReviewSettings
from fairplay.stats.field import corrected
from fairplay.stats.ipr import performance
from fairplay.stats.likelihood import GameLikelihoods, LikelihoodTest
from fairplay.stats.norms import TestStatistic
from fairplay.stats.positions import PositionSet
from fairplay.stats.rating import Raise, by_record, mean_rating, same_pool
from fairplay.stats.scores import Test, score
from fairplay.stats.turns import deepened, has_enough_data, screened
from games.engine.pool import EnginePool
from games.engine.stockfish import find_stockfish
from games.game import Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

DEEP_SEARCH_Z = 1.75  # hardly any helped player who screens lower would reach the threshold
# A weak engine's moves fit the screening better than the deep search, which may take this much off a score, no more.
MAX_DEEP_DROP = 2
# The share of honest players sent to review, by their number of games: see docs/fair-play-figures.md.
CHANCE_RATES = {4: 0.005, 9: 0.009, 27: 0.02}


@dataclass(frozen=True)
class Verdict:
    """A player's likelihood test, on the deep search if they had one, and else on the screening."""

    test: LikelihoodTest
    positions: PositionSet
    games: GameLikelihoods
    raised: Raise
    field: FieldCheck | None = None
    screening: "Verdict | None" = None  # of one who had the deep search

    @classmethod
    def of(cls, test: LikelihoodTest, positions: PositionSet, raised: Raise) -> "Verdict":
        return cls(test, positions, test.choices.likelihoods(positions), raised)

    def z(self, stronger: float = 0) -> float:
        """Return the score at the supported rating plus `stronger` points, corrected for the field."""
        points = self.raised.points + stronger
        tried = {min(each, points) for each in (0, self.raised.points, points)}  # a higher rating never counts against
        own = corrected(min(self.test.z(self.games, each) for each in tried), self.field)
        if not self.screening:
            return own
        return max(own, replace(self.screening, field=self.field).z(stronger) - MAX_DEEP_DROP)

    @property
    def search_alone(self) -> "Verdict":
        """The verdict of its own search, whatever the screening found."""
        return replace(self, screening=None)

    @property
    def screening_decides(self) -> bool:
        """Whether the deep search would have taken off more than it may."""
        return self.z() > self.search_alone.z()

    def pattern(self) -> str:
        """Return the kind of help that fits best, by the search that gave the score."""
        decided = self.screening if self.screening and self.screening_decides else self
        return decided.test.pattern(decided.games, self.raised.points)


class Judge:
    """Scores players with one calibration, one engine and one set of weights."""

    def __init__(self, calibration: Calibration, engines: EnginePool, predictor: "Predictor") -> None:
        self.calibration, self.engines, self.predictor = calibration, engines, predictor
        self.params = remade(calibration, engines, predictor) if calibration.is_first_format else calibration.params
        if not interchangeable(self.params.head_id, head_id(predictor.folder)):
            raise other_weights(calibration.path, "another engine head")
        if self.params.weights_id != predictor.weights_id == (shipped := Calibration.load(SHIPPED).params).weights_id:
            # The style vectors of two networks do not compare, so the same-player test takes the shipped norm.
            self.params = self.params.model_copy(
                update={"weights_id": shipped.weights_id, "identity": shipped.identity}
            )

    def screen(self, positions: PositionSet, sides: Sequence[Side], earlier: Sequence[Side] = ()) -> Verdict:
        return Verdict.of(self.params.screening, positions, by_record(sides, earlier))

    def decide(
        self, positions: PositionSet, sides: Sequence[Side], earlier: Sequence[Side], field: FieldCheck | None
    ) -> Verdict:
        """Screen the player. One who stands out has their earlier games analysed, and then the deep search."""
        verdict = replace(self.screen(positions, sides, earlier), field=field)
        if verdict.z() >= DEEP_SEARCH_Z:
            verdict = replace(verdict, raised=max(verdict.raised, self._by_earlier_moves(sides, earlier)))
        if verdict.z() < DEEP_SEARCH_Z:
            return verdict
        test = self.params.deep.widened(self.params.deep_spread)
        deep = deepened(verdict.test.choices.adopted(positions), self.engines, self.params.deep_search)
        return replace(Verdict.of(test, deep, verdict.raised), field=field, screening=verdict)

    def statistics(self, positions: PositionSet) -> dict[Test, TestStatistic]:
        """Run Regan's tests, T1 and that of think time. A test with too little data has no outcome."""
        scores = score(positions, self.params.regan)
        outcomes = {test: self.params.norms[test].judge(scored, positions.context) for test, scored in scores.items()}
        if (timed := outcomes["think_time"]) and timed.turns < MIN_POSITIONS:
            del outcomes["think_time"]
        return {test: outcome for test, outcome in outcomes.items() if outcome}

    def ipr(self, positions: PositionSet) -> Ipr:
        return performance(positions, self.params.screening, self.params.regan)

    def _by_earlier_moves(self, sides: Sequence[Side], earlier: Sequence[Side]) -> Raise:
        earlier, test = same_pool(sides, earlier), self.params.screening
        if not has_enough_data(positions := screened(earlier, self.engines, self.predictor)[0]):
            return Raise()
        shown = mean_rating(earlier) + test.spread.strength(test.choices.likelihoods(positions))
        return Raise.of(shown - mean_rating(sides), "their moves in earlier games")


@contextmanager
def open_judge(predictor: "Predictor", settings: ReviewSettings, processes: int) -> Iterator[Judge]:
    calibration = find_calibration(settings.data_dir, predictor.moves_id, settings.calibration)
    with closing(EnginePool(find_stockfish(), settings.data_dir, processes)) as engines:
        yield Judge(calibration, engines, predictor)
