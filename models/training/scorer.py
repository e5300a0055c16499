"""Fits the identification scorer: a PLDA for each kind of evidence, and the weights that combine them."""

import numpy as np
from scipy import optimize, special

from games.errors import UserError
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


def player_features(corpus: Corpus, cohort: Cohort, skip: int) -> PlayerFeatures:
    styles, leanings = corpus.vectors(cohort, skip), corpus.leanings(cohort, skip)
    return PlayerFeatures.of(cohort, styles, leanings, corpus.store_of(cohort).log_probs, skip)


def fit_scorer(corpus: Corpus, games: int = 20) -> Scorer:
    """Fit the PLDAs on training players, and the weights on validation players, whom no other fit has seen."""
    everyone = corpus.training_players
    otb, held_out = everyone.plays_on("otb"), validation_players(everyone.arrays)[everyone.players]
    frequent = everyone.counts >= np.where(otb, MASTER_GAMES, games)
    seen = everyone.only(~otb & frequent & ~held_out).games(0, games)
    unseen = everyone.only(~otb & frequent & held_out).games(0, 2 * games)
    if min(len(seen), len(unseen)) < 2:
        raise UserError(f"two online training players and two validation players with {games} games are needed")
    online = masters = everyone.only(~otb & ~held_out), seen, unseen
    if (otb & frequent).sum() > _ENOUGH_MASTERS and (otb & frequent & held_out).sum() >= 2:
        masters = (
            everyone.only(otb & ~held_out),
            everyone.only(otb & frequent & ~held_out).games(MASTER_GAMES_USED, MASTER_GAMES),
            everyone.only(otb & frequent & held_out).games(0, MASTER_GAMES),
        )
    corpus.train.fill(seen.sides)
    log_probs = corpus.train.log_probs
    times = ((clock, think_vectors(seen.arrays, seen.sides, log_probs, skip)) for clock, skip in CLOCKS.items())
    scorer = Scorer({clock: Plda.fit(vectors, seen.owners) for clock, vectors in times}, {})
    for (over_the_board, late), kind in KINDS.items():
        pool, regulars, strangers = masters if over_the_board else online
        pldas = _fit_views(corpus, pool, regulars, LATE * late)
        scorer.pldas.update({f"{kind}.{view}": plda for view, plda in pldas.items()})
        scorer.weights[kind] = _fit_weights(corpus, scorer, kind, strangers, LATE * late)
        if over_the_board:  # few such games have clocks, so think time is learned online
            scorer.weights[kind][-1] = scorer.weights[KINDS[False, late]][-1]
    return scorer


def _fit_views(corpus: Corpus, pool: Cohort, regulars: Cohort, skip: int) -> dict[str, Plda]:
    """Fit the PLDA of each view. Set-ups need no network, so they can use the much larger `pool`."""
    styles, leanings = corpus.vectors(regulars, skip), corpus.leanings(regulars, skip)
    pldas = {"style": Plda.fit(styles, regulars.owners, 2), "leanings": Plda.fit(leanings, regulars.owners, 0.2)}
    for colour, view in enumerate(SETUPS):
        some = pool.as_colour(colour)
        some = some.only(some.counts >= _MIN_SETUP_GAMES)
        some = some.only(np.argsort(np.argsort(-some.counts, kind="stable")) < _SETUP_PLAYERS).games(0, _SETUP_GAMES)
        pldas[view] = Plda.fit(setup_vectors(some.arrays, some.sides, skip), some.owners, 2 if skip else 0.5)
    return pldas


def _fit_weights(corpus: Corpus, scorer: Scorer, kind: str, players: Cohort, skip: int) -> Array:
    """Fit the weights by identifying each half of a player's games, and a third of it, from the other half."""
    half, cases = players.counts // 2, []
    halves = players.games(0, half), players.games(half, 2 * half)
    for reference, query in (halves, halves[::-1]):
        known = player_features(corpus, reference, skip)._replace(kind=kind)
        for asked in (half, half // 3):
            cases.append(scorer.evidence(player_features(corpus, query.games(0, asked), skip), known))
    evidence = LikelihoodRatios(*map(np.concatenate, zip(*cases, strict=True)))
    truth = np.tile(np.arange(len(half)), len(cases))
    moves = _fit_logit(evidence.moves, truth, 0.0)
    return np.append(moves, _fit_logit(evidence.clock[..., None], truth, evidence.moves @ moves))


def _fit_logit(evidence: Array, truth: Array, offset: Array | float) -> Array:
    """Fit non-negative weights of a multinomial logit over candidates, for evidence [queries, candidates, kinds]."""
    right = np.arange(len(truth)), truth

    def loss(weights: Array) -> tuple[float, Array]:
        log_probs = special.log_softmax(evidence @ weights + offset, 1)
        expected = np.einsum("qc,qck->qk", np.exp(log_probs), evidence)
        return -log_probs[right].mean(), (expected - evidence[right]).mean(0)

    kinds = evidence.shape[2]
    weights: Array = optimize.minimize(loss, np.full(kinds, 0.1), jac=True, bounds=[(0, 2)] * kinds).x
    return weights
