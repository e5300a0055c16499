"""Fitting how style, openings and think time are compared, and how much each counts."""

import numpy as np
from scipy import optimize, special

from models.features.game_arrays import Array
from models.identify.cohort import Cohort
from models.identify.plda import Plda
from models.identify.scorer import CLOCKS, KINDS, LATE, SETUPS, LikelihoodRatios, PlayerFeatures, Scorer
from models.identify.setups import setup_vectors
from models.identify.think_time import think_vectors
from models.training.corpus import Corpus
from models.training.splits import validation_players
from models.training.style import MASTER_GAMES, MASTER_GAMES_USED

_ENOUGH_MASTERS = 100
_SETUP_PLAYERS, _SETUP_GAMES, _MIN_SETUP_GAMES = 5000, 15, 4  # games of one colour


def prints(corpus: Corpus, cohort: Cohort, skip: int) -> PlayerFeatures:
    return PlayerFeatures.of(cohort, *corpus.vectors_and_leanings(cohort, skip), corpus.store_of(cohort).log_p, skip)


def fit_scorer(corpus: Corpus, games: int = 20) -> Scorer:
    """The weights come from validation players, whom neither StyleNet nor any other fit has seen."""
    everyone = corpus.training_players
    otb, held_out = everyone.plays_on("otb"), validation_players(everyone.table)[everyone.players]
    frequent = everyone.counts >= np.where(otb, MASTER_GAMES, games)
    seen = everyone.only(~otb & frequent & ~held_out).games(0, games)
    unseen = everyone.only(~otb & frequent & held_out).games(0, 2 * games)
    if min(len(seen), len(unseen)) < 2:
        raise ValueError(f"two online training players and two validation players with {games} games are needed")
    online = masters = everyone.only(~otb & ~held_out), seen, unseen
    if (otb & frequent).sum() > _ENOUGH_MASTERS and (otb & frequent & held_out).sum() >= 2:
        masters = (
            everyone.only(otb & ~held_out),
            everyone.only(otb & frequent & ~held_out).games(MASTER_GAMES_USED, MASTER_GAMES),
            everyone.only(otb & frequent & held_out).games(0, MASTER_GAMES),
        )
    corpus.train.fill(seen.sides)
    times = ((clock, think_vectors(seen.table, seen.sides, corpus.train.log_p, skip)) for clock, skip in CLOCKS.items())
    scorer = Scorer({clock: Plda.fit(vectors, seen.owners) for clock, vectors in times}, {})
    for (over_the_board, late), kind in KINDS.items():
        anybody, regulars, strangers = masters if over_the_board else online
        pldas = _fit_views(corpus, anybody, regulars, LATE * late)
        scorer.pldas.update({f"{kind}.{view}": plda for view, plda in pldas.items()})
        scorer.weights[kind] = _fit_weights(corpus, scorer, kind, strangers, LATE * late)
        if over_the_board:  # few such games have clocks, so think time is learned online
            scorer.weights[kind][-1] = scorer.weights[KINDS[False, late]][-1]
    return scorer


def _fit_views(corpus: Corpus, anybody: Cohort, regulars: Cohort, skip: int) -> dict[str, Plda]:
    """Set-ups need no network, so they can be learned from many more players."""
    styles, leanings = corpus.vectors_and_leanings(regulars, skip)
    pldas = {"style": Plda.fit(styles, regulars.owners, 2), "leanings": Plda.fit(leanings, regulars.owners, 0.2)}
    for colour, view in enumerate(SETUPS):
        some = anybody.as_colour(colour)
        some = some.only(some.counts >= _MIN_SETUP_GAMES)
        some = some.only(np.argsort(np.argsort(-some.counts, kind="stable")) < _SETUP_PLAYERS).games(0, _SETUP_GAMES)
        pldas[view] = Plda.fit(setup_vectors(some.table, some.sides, skip), some.owners, 2 if skip else 0.5)
    return pldas


def _fit_weights(corpus: Corpus, scorer: Scorer, kind: str, players: Cohort, skip: int) -> Array:
    """Half of each player's games are the reference for the other half, and for a few of those; then they swap."""
    half, cases = players.counts // 2, []
    halves = players.games(0, half), players.games(half, 2 * half)
    for reference, query in (halves, halves[::-1]):
        known = prints(corpus, reference, skip)._replace(kind=kind)
        cases += [scorer.evidence(prints(corpus, query.games(0, asked), skip), known) for asked in (half, half // 3)]
    evidence, truth = (
        LikelihoodRatios(*map(np.concatenate, zip(*cases, strict=True))),
        np.tile(np.arange(len(half)), len(cases)),
    )
    moves = _weigh(evidence.moves, truth, 0.0)
    return np.append(moves, _weigh(evidence.clock[..., None], truth, evidence.moves @ moves))


def _weigh(evidence: Array, truth: Array, given: Array | float) -> Array:
    """A multinomial logit over the candidates, with no weight below zero."""
    right = np.arange(len(truth)), truth

    def loss(weights: Array) -> tuple[float, Array]:
        logs = special.log_softmax(evidence @ weights + given, 1)
        return -logs[right].mean(), (np.einsum("qc,qck->qk", np.exp(logs), evidence) - evidence[right]).mean(0)

    kinds = evidence.shape[2]
    weights: Array = optimize.minimize(loss, np.full(kinds, 0.1), jac=True, bounds=[(0, 2)] * kinds).x
    return weights
