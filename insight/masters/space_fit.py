"""Learns the match's space, so that it tells the masters apart and gives an amateur the same master twice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import linalg, sparse
from torch import Tensor
from torch.nn import functional

from insight.masters.careers import Career, halves
from insight.masters.facts import MIDDLEGAME, PLIES, facts_of, is_opening, occasion_of
from insight.masters.space import MatchSpace, Vocabulary, unit
from models.features.game_arrays import Array
from models.identify.cohort import Cohort
from models.training.corpus import Corpus

VECTOR_GAMES = 75  # of each master, for their style vector
DIMENSIONS = 24
_MIN_WEIGHT = 15  # of a fact's games, where a master's weigh _MASTER_WEIGHT in all, and an amateur's half each
_MASTER_WEIGHT = 400
_FOLDS, _DRAWS, _DRAWN = 3, 16, 20
_STEPS, _BATCH = 200, 256
_STABILITY = 6  # the weight of amateurs' stability against telling the masters apart
_FAIR_SHARE = 0.08  # of amateurs, above which being a master's nearest is penalised
_SOFTNESS = 0.2  # of ranks, in standard deviations of a player's similarities
_CHUNK = 4096


class _Fold(NamedTuple):
    """The masters as two thirds of their games show them, and draws from the other third."""

    masters: Tensor
    draws: Tensor
    labels: Tensor


def fit_space(corpus: Corpus, masters: Sequence[Career], amateurs: Cohort) -> MatchSpace:
    vocabulary, games = _vocabulary([*(master.cohort for master in masters), amateurs])
    rng, counts = np.random.default_rng(0), np.array([each.sum(0) for each in games[:-1]])
    pairs = _halves_of_players(vocabulary, games[-1], amateurs, rng)
    traits = _traits(vocabulary, counts.sum(0) + games[-1].sum(0), pairs)
    folds = [_fold(vocabulary, masters, games[:-1], fold, rng) for fold in range(_FOLDS)]
    weights, offsets = _train(folds, *map(torch.from_numpy, (traits, vocabulary.contrasts(counts), pairs)))
    network = _lens(corpus, masters, amateurs)
    return MatchSpace(vocabulary.facts, vocabulary.usual, counts, np.sqrt(weights / weights.max()), offsets, *network)


def count_games(vocabulary: Vocabulary, cohort: Cohort, plies: int = PLIES) -> sparse.csr_array:
    """Return [sides, facts]."""
    return vocabulary.matrix(*_facts(cohort, plies), len(cohort.sides))


def sum_rows(games: sparse.csr_array, groups: Sequence[Array] | Array) -> Array:
    """Return [groups, facts]: the sums of the rows in each group."""
    ends, rows = np.cumsum([0, *map(len, groups)]), np.concatenate(groups)
    chosen = sparse.csr_array((np.ones(len(rows), np.float32), rows, ends), (len(groups), games.shape[0]))
    sums: Array = (chosen @ games).toarray()
    return sums


def _facts(cohort: Cohort, plies: int = PLIES) -> tuple[Array, Array]:
    firsts = range(0, len(cohort.sides), _CHUNK)
    parts = {first: facts_of(halves(cohort.arrays, cohort.sides[first : first + _CHUNK], plies)) for first in firsts}
    owners = np.concatenate([first + owners for first, (owners, _) in parts.items()])
    return owners, np.concatenate([facts for _, facts in parts.values()])


def _vocabulary(cohorts: Sequence[Cohort]) -> tuple[Vocabulary, list[sparse.csr_array]]:
    """Return the common facts and each cohort's games counted in them. The last cohort is the amateurs."""
    found = [_facts(cohort) for cohort in cohorts]
    each = [min(_MASTER_WEIGHT / len(cohort.sides), 2) for cohort in cohorts[:-1]] + [0.5]
    facts, which = np.unique(np.concatenate([facts for _, facts in found]), return_inverse=True)
    weights = np.bincount(which, np.repeat(each, [len(facts) for _, facts in found]))
    usual, common = weights / weights[facts.searchsorted(occasion_of(facts))], weights >= _MIN_WEIGHT
    vocabulary = Vocabulary(facts[common], usual[common].astype(np.float32))
    return vocabulary, [vocabulary.matrix(*own, len(cohort.sides)) for own, cohort in zip(found, cohorts, strict=True)]


def _halves_of_players(
    vocabulary: Vocabulary, games: sparse.csr_array, players: Cohort, rng: np.random.Generator
) -> Array:
    """Return departures [draws, 2, facts] of random halves of a player's games. One with more games is drawn more."""
    times = (players.counts**2 // 200).clip(1)
    spans = zip(players.firsts.repeat(times), players.counts.repeat(times), strict=True)
    groups = [half for first, count in spans for half in np.array_split(first + rng.permutation(count), 2)]
    return vocabulary.departures(sum_rows(games, groups)).reshape(-1, 2, games.shape[1])


def _fold(
    vocabulary: Vocabulary,
    masters: Sequence[Career],
    games: Sequence[sparse.csr_array],
    fold: int,
    rng: np.random.Generator,
) -> _Fold:
    known, drawn = [], []
    for master, own in zip(masters, games, strict=True):
        thirds = np.array_split(np.lexsort((master.years, master.years % _FOLDS)), _FOLDS)  # whole years, mostly
        asked = thirds.pop(fold)
        sums = sum_rows(own, [np.concatenate(thirds), *(rng.permutation(asked)[:_DRAWN] for _ in range(_DRAWS))])
        known.append(sums[0])
        drawn.append(sums[1:])
    arrays = vocabulary.contrasts(np.array(known)), vocabulary.departures(np.concatenate(drawn))
    return _Fold(*map(torch.from_numpy, (*arrays, np.arange(len(masters)).repeat(_DRAWS))))


def _traits(vocabulary: Vocabulary, counts: Array, pairs: Array) -> Array:
    """Describe each fact by a few numbers [facts, traits], of which its weight is a function.

    A weight of its own for each fact would fit the training players and no others.
    """
    met, usual = np.log(counts[vocabulary.occasions] / counts.max()) / 3, np.log(vocabulary.usual) / 2
    centred = pairs - pairs.mean((0, 1))
    repeats = 3 * (centred[:, 0] * centred[:, 1]).mean(0) / ((centred**2).mean((0, 1)) + 1e-5)
    later, pattern = ~is_opening(vocabulary.facts), vocabulary.facts >> 16 == MIDDLEGAME
    traits = np.stack(
        [met, met**2, usual, usual**2, met * usual, repeats, later, pattern, later * usual, later * repeats], 1
    )
    centred_traits: Array = (traits - traits.mean(0)).astype(np.float32)
    return centred_traits


@torch.enable_grad()
def _train(folds: Sequence[_Fold], traits: Tensor, masters: Tensor, pairs: Tensor) -> tuple[Array, Array]:
    """Return each fact's weight and each master's offset."""
    slopes, offsets = (torch.zeros(size, requires_grad=True) for size in (traits.shape[1], len(masters)))
    sharpness, generator = torch.tensor(3.0, requires_grad=True), torch.Generator().manual_seed(0)
    optimiser = torch.optim.Adam([{"params": [slopes, sharpness], "lr": 0.08}, {"params": [offsets], "lr": 0.005}])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)

    def similarities(players: Tensor, masters: Tensor) -> Tensor:
        weights = (traits @ slopes).exp()
        own, theirs = ((each.square() @ weights).sqrt() for each in (players, masters))
        return players @ (masters * weights).T / own[..., None] / theirs + offsets

    for step in range(_STEPS):
        fold = folds[step % len(folds)]
        some, others = (torch.randint(len(each), (_BATCH,), generator=generator) for each in (fold.draws, pairs))
        told = functional.cross_entropy(
            sharpness.exp() * similarities(fold.draws[some], fold.masters), fold.labels[some]
        )
        scores = similarities(pairs[others], masters)
        scores = scores / scores.std(-1, keepdim=True) / _SOFTNESS
        third_to_fourth = scores.topk(min(4, len(masters))).values[..., 2:].mean(-1, keepdim=True)
        first, in_three = scores.softmax(-1), (scores - third_to_fourth).sigmoid()
        repeats = (first * in_three.flip(1)).sum(-1).mean()
        crowding = (first.mean((0, 1)) - _FAIR_SHARE).relu().square().sum()
        optimiser.zero_grad()
        (told + _STABILITY * (30 * crowding - repeats)).backward()
        optimiser.step()
        schedule.step()
    return (traits @ slopes).exp().detach().numpy(), (offsets - offsets.mean()).detach().numpy()


def _lens(corpus: Corpus, masters: Sequence[Career], amateurs: Cohort) -> tuple[Array, Array, Array]:
    """Return a centre, the discriminant directions that tell neither strength nor speed, and the masters along them."""
    online = amateurs.only(np.arange(len(amateurs)) % (len(amateurs) // 500 + 1) == 0).games(0, _DRAWN)
    own, theirs = corpus.vectors(online), [corpus.vectors(master.cohort.games(0, VECTOR_GAMES)) for master in masters]
    means, centroids = online.mean(own).astype(float), np.array([each.mean(0) for each in theirs])
    noise = np.cov((own - means[online.owners]).T) + np.cov(np.concatenate([each - each.mean(0) for each in theirs]).T)
    whiten = linalg.inv(linalg.cholesky(noise + 0.2 * np.diag(noise).mean() * np.eye(len(noise))))
    centre, pace = centroids.mean(0), np.log(np.nan_to_num(online.duration, nan=600).clip(30, 3000))
    known = np.stack([online.rating / 400, pace], 1)
    ignored = np.vstack([linalg.lstsq(known - known.mean(0), means)[0], means.mean(0) - centre])
    lens = whiten @ linalg.null_space(ignored @ whiten)
    lens = lens @ linalg.eigh(np.cov((centroids @ lens).T) + np.cov((means @ lens).T))[1][:, -DIMENSIONS:]
    return centre, lens, unit((centroids - centre) @ lens)
