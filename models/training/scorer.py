"""Fitting how style, openings and think time are compared, and how much each counts."""

import numpy as np
from scipy import optimize, special

from models.cohort import Cohort
from models.corpus import Corpus
from models.identify import KINDS, Prints, Scorer
from models.plda import Plda
from models.table import Array
from models.think_time import think_vectors
from models.training.splits import validation_players
from models.training.style import LATE, MASTER_GAMES, MASTER_GAMES_USED

_ENOUGH_MASTERS = 100


def prints(corpus: Corpus, cohort: Cohort, skip: int) -> Prints:
    return Prints.of(cohort, corpus.vectors(cohort, skip), corpus.store_of(cohort).log_p, skip)


def fit_scorer(corpus: Corpus, games: int = 20) -> Scorer:
    """The weights come from validation players, whom StyleNet has never seen."""
    everyone = corpus.training_players
    online = everyone.only(~everyone.plays_on("otb") & (everyone.counts >= games))
    held_out = validation_players(online.table)[online.players]
    seen, unseen = online.only(~held_out).games(0, games), online.only(held_out).games(0, 2 * games)
    if min(len(seen), len(unseen)) < 2:
        raise ValueError(f"two online training players and two validation players with {games} games are needed")
    masters = everyone.only(everyone.plays_on("otb") & (everyone.counts >= MASTER_GAMES))
    masters, pldas = masters.games(MASTER_GAMES_USED, 2 * MASTER_GAMES_USED), {}
    for (otb, late), kind in KINDS.items():
        players = masters if otb and len(masters) > _ENOUGH_MASTERS else seen
        pldas[kind] = Plda.fit(corpus.vectors(players, LATE * late), players.owners, 0.5 if late else 0.02)
    pldas["clock"] = Plda.fit(think_vectors(seen.table, seen.sides, corpus.train.log_p), seen.owners)
    scorer, cases = Scorer(pldas, np.zeros(0)), []
    half = unseen.counts // 2
    for skip, asked in ((0, half), (0, half // 4), (0, 1), (LATE, half)):
        known = prints(corpus, unseen.games(0, half), skip)
        cases.append(scorer.evidence(prints(corpus, unseen.games(half, half + asked), skip), known))
    evidence, truth = np.concatenate(cases), np.tile(np.arange(len(unseen)), len(cases))
    moves = _weigh(evidence[..., :-1], truth, 0.0)
    return Scorer(pldas, np.append(moves, _weigh(evidence[..., -1:], truth, evidence[..., :-1] @ moves)))


def _weigh(evidence: Array, truth: Array, given: Array | float) -> Array:
    """A multinomial logit over the candidates, with no weight below zero."""
    right = np.arange(len(truth)), truth

    def loss(weights: Array) -> tuple[float, Array]:
        logs = special.log_softmax(evidence @ weights + given, 1)
        return -logs[right].mean(), (np.einsum("qc,qck->qk", np.exp(logs), evidence) - evidence[right]).mean(0)

    kinds = evidence.shape[2]
    weights: Array = optimize.minimize(loss, np.full(kinds, 0.1), jac=True, bounds=[(0, 2)] * kinds).x
    return weights
