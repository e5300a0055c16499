"""The likelihood test: a Bayes factor of assisted against honest play, put on a scale where honest players score 0 ± 1.

Both sides allow for a player's true strength to differ from their rating, and from game to game. So moves that a
stronger person would play weigh little, and those that only an engine would play weigh much.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import logsumexp, softmax

from fairplay.stats.context import UNIT
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import ChoiceModel
from fairplay.stats.segments import Floats, Ints, Mask


class HelpPattern(NamedTuple):
    """A way of taking help, as a hidden Markov chain over a game's turns, with the engine at hand or not."""

    name: str
    at_hand: float  # the share of turns
    dose: float  # the share of those on which its move is played
    run: float = np.inf  # the mean number of turns for which it stays at hand
    critical: bool = False  # the dose follows what an honest player stands to lose
    prior: float = 1


RUN = 9.2  # moves, as in ChessFraud's logs of real cheating
PATTERNS = (
    *(HelpPattern("scattered moves", 1, rate) for rate in (0.1, 0.25, 0.5)),
    *(HelpPattern("critical moments", 1, rate, critical=True, prior=0.5) for rate in (0.1, 0.25)),
    *(HelpPattern("runs of moves", rate, 0.95, RUN, prior=1.5) for rate in (0.1, 0.25, 0.5)),
    *(HelpPattern("some whole games", rate, 0.9, prior=0.5) for rate in (0.15, 0.5)),
    HelpPattern("nearly every move", 1, 0.95),
)
_, _AT_HAND, _DOSE, _RUNS, _CRITICAL, _PRIOR = map(np.array, zip(*PATTERNS, strict=True))
_MEMORY = 1 - 1 / (_RUNS * np.maximum(1 - _AT_HAND, 1e-9))
_LOG_PRIOR = np.log(_PRIOR / _PRIOR.sum())

STRENGTHS = np.arange(-2.5, 3.51, 0.25)  # a game's level less the rating, in context.UNIT
SHOWN_SHARE = 0.25  # of assisted turns, for the weight that a report gives a single move
MAX_GAMES = 27  # the longest sets that are calibrated; more games give no more evidence than this many average ones
# Some ratings are far off, so one player in twenty has 2.5 times the spread of the rest.
_SHARES, _WIDTHS = np.array([0.95, 0.05]), np.array([0.89, 2.225])
_PLAYER_STRENGTHS = np.arange(-2, 3.01, 0.05)
_Z = np.arange(-12, 60, 0.05)


class GameLikelihoods(NamedTuple):
    """One entry for each game with a position that counts."""

    game: Ints
    honest: Floats  # log-likelihoods [games, STRENGTHS]
    assisted: Floats  # [games, STRENGTHS, PATTERNS]
    information: Floats  # the variance of the sum of an honest player's weights
    turns: Ints

    def where(self, keep: Mask) -> "GameLikelihoods":
        return GameLikelihoods._make([column[keep] for column in self])


class Choices(BaseModel, frozen=True):
    """How people and engines choose among moves, given the values of one search."""

    honest: ChoiceModel
    assisted: ChoiceModel

    def adopted(self, positions: PositionSet) -> PositionSet:
        """Return the positions with this model's honest odds, which a deeper search's model then builds on."""
        return replace(positions, human=self.honest.probs(positions))

    def weights(self, positions: PositionSet) -> Floats:
        """Return each legal move's log-likelihood ratio of help on SHOWN_SHARE of turns to none."""
        return _weights(self.assisted.probs(positions), self.honest.probs(positions))

    def likelihoods(self, positions: PositionSet) -> GameLikelihoods:
        segments, chosen = positions.segments, positions.chosen
        honest, assisted = self.honest.probs(positions), self.assisted.probs(positions)
        tilted = honest[:, None] * np.exp(positions.slope.clip(-8, 8)[:, None] * STRENGTHS)
        own = tilted[chosen] / segments.total(tilted) + 1e-9
        stake = segments.total(honest * positions.loss) + 1e-3
        games, firsts, which = np.unique(positions.game, return_index=True, return_inverse=True)
        stake /= (np.bincount(which, stake) / np.bincount(which))[which]
        dose = np.minimum(np.where(_CRITICAL, stake[:, None], 1) * _DOSE, 0.95)[:, None]
        ratios = 1 - dose + dose * (assisted[chosen, None] / own)[..., None]
        by_game = np.add.reduceat(np.log(own), firsts)
        return GameLikelihoods(
            games,
            by_game,
            by_game[..., None] + _forward(ratios, which, np.arange(len(which)) - firsts[which]),
            np.add.reduceat(segments.moments(_weights(assisted, honest), honest)[1], firsts),
            np.bincount(which),
        )


def _weights(assisted: Floats, honest: Floats) -> Floats:
    return np.log(1 - SHOWN_SHARE + SHOWN_SHARE * assisted / (honest + 1e-6))


def _forward(ratios: Floats, game: Ints, turn: Ints) -> Floats:
    """Return each game's log-likelihood ratios, from those of its turns when the engine is at hand."""
    by_turn = np.ones((turn.max() + 1, game.max() + 1, *ratios.shape[1:]))
    by_turn[turn, game] = ratios
    at_hand = _AT_HAND
    for ratio in by_turn:
        seen = at_hand * ratio
        ratio[:] = 1 - at_hand + seen
        at_hand = _AT_HAND + _MEMORY * (seen / ratio - _AT_HAND)
    return np.asarray(np.log(by_turn).sum(0))


class Spread(BaseModel, frozen=True):
    """The standard deviations of honest players' strengths around their ratings, in context.UNIT."""

    player: float = 0.3
    game: float = 0.5

    def joint(self, log_likelihoods: Floats, stronger: float = 0) -> Floats:
        """Return the log-density of all games and of the player's strength: [_PLAYER_STRENGTHS, hypotheses].

        `log_likelihoods` are [games, STRENGTHS, hypotheses], and `stronger` is in rating points.
        """
        widths = _WIDTHS * self.player
        prior = np.exp(-(((_PLAYER_STRENGTHS[:, None] - stronger / UNIT) / widths) ** 2) / 2) @ (_SHARES / widths)
        return np.asarray(self._by_strength(log_likelihoods) + np.log(prior / prior.sum() + 1e-300)[:, None])

    def log_factors(self, games: GameLikelihoods, stronger: float = 0) -> Floats:
        """Return each pattern's log Bayes factor against honest play, times its prior."""
        both = logsumexp(self.joint(np.dstack([games.honest, games.assisted]), stronger), axis=0)
        return np.asarray(both[1:] - both[0] + _LOG_PRIOR)

    def strength(self, games: GameLikelihoods) -> float:
        """Return by how many points an honest player of these games is expected to be stronger than their rating."""
        return float(UNIT * softmax(self.joint(games.honest[..., None])[:, 0]) @ _PLAYER_STRENGTHS)

    def performance(self, games: GameLikelihoods) -> tuple[float, float]:
        """Return by how many points the moves alone are stronger than the rating, and the error of that."""
        weights, points = softmax(self._by_strength(games.honest[..., None])[:, 0]), UNIT * _PLAYER_STRENGTHS
        return float(mean := weights @ points), float(np.sqrt(weights @ (points - mean) ** 2))

    def _by_strength(self, log_likelihoods: Floats) -> Floats:
        form = np.exp(-((STRENGTHS - _PLAYER_STRENGTHS[:, None]) ** 2) / 2 / self.game**2)
        top = log_likelihoods.max(1, keepdims=True)
        games = np.log(form / form.sum(1, keepdims=True) @ np.exp(log_likelihoods - top) + 1e-300) + top
        return np.asarray(games.sum(0) * min(1, MAX_GAMES / len(games)))


class Evidence(NamedTuple):
    log_factor: float
    information: float
    turns: float

    @classmethod
    def of(cls, games: GameLikelihoods, spread: Spread, stronger: float = 0) -> "Evidence":
        share, log_factor = min(1, MAX_GAMES / len(games.game)), logsumexp(spread.log_factors(games, stronger))
        return cls(float(log_factor), float(share * games.information.sum()), float(share * games.turns.sum()))

    @property
    def z(self) -> float:
        """Return the normal variable with the same factor: help that shifts it by m has the factor exp(mz - m²/2)."""
        shifts = np.sqrt(self.information + 1e-3) * _AT_HAND * _DOSE / SHOWN_SHARE
        factors = np.logaddexp.reduce(_LOG_PRIOR + shifts * _Z[:, None] - shifts**2 / 2, axis=1)
        return float(np.interp(self.log_factor, factors, _Z))


class ScoreScale(BaseModel, frozen=True):
    """What honest players are left with in `Evidence.z`.

    Some people's taste is more like an engine's than their strength explains, and more games never average that away.
    """

    mean: float = 0  # the centre, which half of honest players are over
    dependence: float = 1  # multiplies the variance
    personal: float = 0.045  # the deviation of a player's own bias, in those of one turn's weight
    lower: float = 1  # the deviation below the centre, as a share of that above it

    def deviation(self, turns: Floats | float) -> Floats:
        deviation: Floats = np.sqrt(self.dependence + self.personal**2 * np.asarray(turns))
        return deviation

    def z(self, evidence: Evidence) -> float:
        z = float((evidence.z - self.mean) / self.deviation(evidence.turns))
        return z if z > 0 else z / self.lower


class LikelihoodTest(BaseModel, frozen=True):
    """The test as it is calibrated for one search."""

    choices: Choices
    spread: Spread
    scale: ScoreScale

    def z(self, games: GameLikelihoods, stronger: float = 0) -> float:
        """Return the score of a player who is taken to be `stronger` points above their rating."""
        return self.scale.z(Evidence.of(games, self.spread, stronger))

    def widened(self, times: float) -> "LikelihoodTest":
        """Return the test for honest scores that spread that many times as far."""
        wider = {"dependence": times**2 * self.scale.dependence, "personal": times * self.scale.personal}
        return self.model_copy(update={"scale": self.scale.model_copy(update=wider)})

    def pattern(self, games: GameLikelihoods, stronger: float = 0) -> str:
        """Return the kind of help that would fit the moves far better than any other, or nothing if none would."""
        names, kinds = np.unique([each.name for each in PATTERNS], return_inverse=True)
        shares = np.bincount(kinds, softmax(self.spread.log_factors(games, stronger)))
        return str(names[shares.argmax()]) if shares.max() > 2 / 3 else ""
