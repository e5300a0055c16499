"""Measures identification on the test players, as in the stylometry paper and beside its five-move baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from models.features.game_arrays import Array, ranges
from models.identify.cohort import Cohort
from models.identify.plda import Centroids
from models.identify.scorer import LATE, LikelihoodRatios, PlayerFeatures, Scorer
from models.training.corpus import Corpus
from models.training.scorer import player_features
from plyprint.evaluation.models.figures import Figure, mean_of

SPLITS = 4
LIKE_RATING = 150


@dataclass(frozen=True)
class IdentificationTask:
    """Identifies test players among all players of their kind who have `games` reference games."""

    corpus: Corpus
    scorer: Scorer
    otb: bool
    games: int
    skip: int

    @cached_property
    def tested(self) -> Cohort:
        players = self.corpus.test_players
        return players.only((players.plays_on("otb") == self.otb) & (players.counts >= 2 * self.games))

    @cached_property
    def others(self) -> Cohort:
        players = self.corpus.training_players
        return players.only((players.plays_on("otb") == self.otb) & (players.counts >= self.games)).games(0, self.games)

    @cached_property
    def others_features(self) -> PlayerFeatures:
        return player_features(self.corpus, self.others, self.skip)

    @cached_property
    def alike(self) -> Array:
        """Return a mask [tested, candidates] of the same main speed and a near rating. It includes each player."""
        speed, rating = (np.r_[getattr(self.tested, name), getattr(self.others, name)] for name in ("speed", "rating"))
        n = len(self.tested)
        near = (speed[:n, None] == speed) & (abs(rating[:n, None] - rating) <= LIKE_RATING)
        alike: Array = near | np.eye(n, len(speed), dtype=bool)
        return alike

    def splits(self, by_date: bool = False) -> Iterator[tuple[Cohort, Cohort]]:
        for seed in range(1 if by_date else SPLITS):
            keys = np.random.default_rng(seed).random(len(self.tested.sides))
            order = self.tested.sorted_by(keys + by_date * self.tested.arrays.info["month"][self.tested.sides // 2])
            yield order.games(0, self.games), order.games(self.games, 2 * self.games)

    def trials(self, asked: int, by_date: bool = False) -> dict[str, Array]:
        """Return each method's scores [splits, tested, candidates]. The tested players are the first candidates."""
        found: dict[str, list[Array]] = {}
        for reference, query in self.splits(by_date):
            query = query.games(0, asked)
            features = player_features(self.corpus, query, self.skip)
            pools = player_features(self.corpus, reference, self.skip), self.others_features
            kind = self.others_features.kind
            evidence = LikelihoodRatios(
                *map(np.hstack, zip(*(self.scorer.evidence(features, pool) for pool in pools), strict=True))
            )
            pool = sparse.vstack([five_moves(cohort, self.skip) for cohort in (reference, self.others)])
            for method, scores in (
                ("moves", self.scorer.scores(evidence, kind, clocks=False)),
                ("clocks", self.scorer.scores(evidence, kind, clocks=True)),
                ("style", evidence.style),
                ("setups", evidence.setups),
                ("baseline", (five_moves(query, self.skip) @ pool.T).toarray()),
            ):
                found.setdefault(method, []).append(scores)
        return {method: np.stack(scores) for method, scores in found.items()}

    def live(self, moves: int) -> Array:
        """Return scores from the style vector of one game's first `moves` moves, as in a live game."""
        found, plda = [], self.scorer.pldas[f"{self.others_features.kind}.style"]
        for reference, query in self.splits():
            known = player_features(self.corpus, reference, 0).views["style"], self.others_features.views["style"]
            for game in range(min(5, self.games)):
                asked = Centroids(self.corpus.vectors(query.games(game, game + 1), 0, moves), np.ones(len(query)))
                found.append(np.hstack([plda.evidence(asked, pool) for pool in known]))
        return np.stack(found)

    def top_1(self, name: str, scores: Array, like: bool = False, who: Array | None = None) -> list[Figure]:
        """Return the top-1 accuracy, with a tie counted as a miss."""
        scores, own = np.where(self.alike, scores, -np.inf) if like else scores, np.arange(len(self.tested))
        hits = (scores >= scores[:, own, own, None]).sum(2) == 1
        own = own if who is None else own[who]
        pool = (
            f"{np.median(self.alike.sum(1)):.0f} like candidates (median)"
            if like
            else f"{scores.shape[2]:,} candidates"
        )
        clusters = np.tile(own, len(hits))
        return mean_of(
            self.section, name + ", like for like" * like, hits[:, own].ravel(), clusters, f"{len(own)} players, {pool}"
        )

    def equal_error(self, name: str, scores: Array, like: bool) -> list[Figure]:
        own = np.eye(scores.shape[1], scores.shape[2], dtype=bool)
        same, other = scores[:, own], np.sort(scores[:, ~own & self.alike if like else ~own].ravel())
        if not len(other):
            return []
        limits = other[np.linspace(0, len(other) - 1, 20_000).astype(int)]
        missed = np.searchsorted(np.sort(same.ravel()), limits) / same.size
        limit = limits[abs(missed - np.linspace(1, 0, len(limits))).argmin()]
        errors = ((same < limit) + np.mean(other >= limit)) / 2
        clusters = np.tile(np.arange(same.shape[1]), len(same))
        return mean_of(
            self.section, name + ", like for like" * like, errors.ravel(), clusters, f"{same.shape[1]} players"
        )

    @property
    def section(self) -> str:
        return f"{'Masters' if self.otb else 'Online'}, k={self.skip}, {self.games} + {self.games} games"


def five_moves(cohort: Cohort, skip: int) -> sparse.csr_array:
    """Return the paper's baseline [players, 4096]: unit-length counts of five moves a game, by their squares."""
    arrays, games, colours = cohort.arrays, cohort.sides // 2, cohort.sides % 2
    which, plies = ranges(colours + 2 * skip, (arrays.moves_made(games, colours) - skip).clip(0, 5), 2)
    cells = cohort.owners[which], arrays.played(games[which], plies).astype(int) % 4096
    counts = sparse.csr_array((np.ones(len(which)), cells), shape=(len(cohort), 4096))
    return sparse.csr_array(counts / np.sqrt((counts**2).sum(1)).clip(1)[:, None])


def identification_figures(corpus: Corpus, scorer: Scorer, games: int = 20) -> Iterator[Figure]:
    for otb in (False, True):
        for skip in (0, LATE):
            task = IdentificationTask(corpus, scorer, otb, 5 * games if otb else games, skip)
            if len(task.tested) and len(task.others):
                yield from _figures(task)


def _figures(task: IdentificationTask) -> Iterator[Figure]:
    pools, scores = (False,) if task.otb else (False, True), task.trials(task.games)
    by_date = task.trials(task.games, by_date=True)["moves"]
    fewer = {games: task.trials(games)["moves"] for games in (1, 5, 20) if games < task.games}
    live = {moves: task.live(moves) for moves in (5, 10, 20, 40) if not task.otb and not task.skip}
    tested = player_features(task.corpus, task.tested, task.skip)
    clocked = tested.views[tested.clock].counts >= task.games
    for like in pools:
        yield from task.top_1("Top-1 from moves", scores["moves"], like)
        yield from task.top_1("Style vector alone", scores["style"], like)
        yield from task.top_1("Set-ups alone", scores["setups"], like)
        yield from task.top_1("Five-move baseline", scores["baseline"], like)
        yield from task.top_1("Earlier games as reference", by_date, like)
        for games, some in fewer.items():
            yield from task.top_1(f"From {games} query game{'s' * (games > 1)}", some, like)
        for moves, some in live.items():
            yield from task.top_1(f"Style vector, {moves} moves into one game", some, like)
        yield from task.equal_error("Equal-error rate", scores["moves"], like)
        yield from task.top_1("Players with clocks, moves alone", scores["moves"], like, clocked)
        yield from task.top_1("Players with clocks, with think time", scores["clocks"], like, clocked)
