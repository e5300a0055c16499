"""Builds the gallery from a corpus, and measures its reliability on validation players."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse

from games.errors import UserError
from insight.masters.careers import MIN_GAMES, Career, famous
from insight.masters.space import MatchSpace
from insight.masters.space_fit import count_games, fit_space, sum_rows
from insight.style.gallery import GAME_MOVES, Gallery, GalleryHeader, among_nearest, lead_of
from models.features.game_arrays import Array
from models.identify.cohort import Cohort
from models.inference.preference import fit_preference
from models.training.corpus import Corpus
from models.training.splits import validation_players

HALF = 20  # games that a match is checked against
_FAMOUS_GAMES, _OTHER_GAMES = 60, 20  # for a master's preference
_PLACED_GAMES = 100


class MatchRepeats(NamedTuple):
    """For each draw of games: whether its first master is in the top three of HALF others, and how it stands."""

    held: Array
    leads: Array
    similarities: Array

    def discriminant(self) -> tuple[float, float]:
        """Return the lead at which a match holds as often as all do, and the slope of its log-odds by the lead."""
        if self.held.all() or not self.held.any():
            return 0, 0
        yes, no = self.leads[self.held].mean(), self.leads[~self.held].mean()
        variance = np.var(self.leads - np.where(self.held, yes, no)) + 1e-6
        return round(float(yes + no) / 2, 4), round(max(float((yes - no) / variance), 0), 2)


def build_gallery(corpus: Corpus, masters: list[Career], players: int = 300) -> Gallery:
    """Build a gallery of these masters, and measure it on up to `players` online validation players."""
    everyone = corpus.training_players
    online = everyone.only(~everyone.plays_on("otb") & (everyone.counts >= HALF) & ~np.isnan(everyone.rating))
    online = online.games(0, 2 * HALF)
    is_validation = validation_players(online.arrays)[online.players]
    training, held_out = online.only(~is_validation), online.only(is_validation & (online.counts > HALF))
    held_out = held_out.only(np.arange(len(held_out)) < players)
    if len(masters) < 3 or min(len(training), len(held_out)) < 2:
        raise UserError(
            f"a gallery needs three named masters with {MIN_GAMES} games, and two rated online players with over "
            f"{HALF} each for training and for validation; this corpus has {len(masters)}, {len(training)} and "
            f"{len(held_out)}"
        )
    matched = {master.name: master.split()[0] for master in famous(masters)}
    space = fit_space(corpus, list(matched.values()), training)
    repeats = match_repeats(corpus, space, held_out)
    leads, slopes = zip(*(each.discriminant() for each in repeats.values()), strict=True)
    header = GalleryHeader(
        weights=corpus.predictor.weights_id,
        names=[master.name for master in masters],
        matched=list(matched),
        moves=list(repeats),
        confidence=optimize.isotonic_regression([each.held.mean() for each in repeats.values()]).x.round(3).tolist(),
        leads=list(leads),
        slopes=list(slopes),
    )
    preferences = []
    for master in masters:
        games = master.cohort.games(0, _FAMOUS_GAMES if master.name in matched else _OTHER_GAMES)
        batches = corpus.predictor.encode_arrays(games.arrays, games.sides // 2, games.sides % 2)
        preferences.append(fit_preference([each.observed() for each in batches], corpus.predictor.move_net.taste_prior))
        corpus.progress("fitting tastes", len(preferences), len(masters))
    return Gallery(header, space, np.array(preferences), np.array(list(_places(space, header.matched, masters))))


def _places(space: MatchSpace, matched: list[str], masters: Sequence[Career]) -> Iterator[Array]:
    places = _tsne(space.masters)
    for master in masters:
        if master.name in matched:
            yield places[matched.index(master.name)]
        else:
            counts = count_games(space, master.cohort.games(0, _PLACED_GAMES)).sum(0)
            yield among_nearest(space.on_the_board(counts), places)


def _tsne(styles: Array) -> Array:
    """Return a t-SNE of the masters [masters, 2], started from their principal plane and scaled into [-1, 1]."""
    near = np.exp(10 * (styles @ styles.T - 1)) * (1 - np.eye(len(styles)))
    near /= near.sum(1, keepdims=True)
    near = (near + near.T) / (2 * len(styles))
    places, speed = 3 * linalg.svd(styles - styles.mean(0), full_matrices=False)[0][:, :2], 0.0
    for _ in range(500):
        gaps = places[:, None] - places
        pull = (1 - np.eye(len(styles))) / (1 + (gaps**2).sum(2))
        speed = 0.8 * speed - len(styles) / 2 * (((near - pull / pull.sum()) * pull)[..., None] * gaps).sum(1)
        places = places + speed
    scaled: Array = 1.9 * (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9) - 0.95
    return scaled


def match_repeats(corpus: Corpus, space: MatchSpace, players: Cohort) -> dict[int, MatchRepeats]:
    """Return the repeats of matches from parts of a game and from up to HALF games, by their number of moves."""
    whole, rng = (count_games(space, players), corpus.vectors(players)), np.random.default_rng(0)
    lengths = players.arrays.moves_made(players.sides // 2, players.sides % 2).clip(0, GAME_MOVES)
    found: dict[int, MatchRepeats] = {}
    for games, until in [*((1, moves) for moves in (1, 5, 10, 20)), *((n, None) for n in (1, 2, 5, 10, HALF))]:
        if (players.counts >= HALF + games).sum() < 2:
            continue
        early = (count_games(space, players, 2 * until), corpus.vectors(players, until=until)) if until else whole
        draws = players.draws(HALF + games, 12, rng)
        first, later = similarities_of(space, *early, draws[:, HALF:]), similarities_of(space, *whole, draws[:, :HALF])
        found[round(games * lengths.clip(0, until).mean())] = MatchRepeats(
            ranks(later, first.argmax(1)) < 3, lead_of(first), first.max(1)
        )
    return found


def similarities_of(space: MatchSpace, counts: sparse.csr_array, vectors: Array, draws: Array) -> Array:
    """Return [draws, masters], where each draw lists rows of the games' counts and vectors."""
    return space.similarities(sum_rows(counts, draws), vectors[draws].mean(1))


def ranks(similarities: Array, masters: Array) -> Array:
    """Return how many come before one master in each row."""
    ahead: Array = (similarities > similarities[np.arange(len(masters)), masters, None]).sum(1)
    return ahead
