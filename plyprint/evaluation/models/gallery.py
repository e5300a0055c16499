"""Measures the reliability of the match, the level and the traits on the online test players."""

from collections.abc import Iterator

import numpy as np

from insight.style.gallery import Gallery
from insight.style.gallery_build import HALF, level_cases, match_repeats, side_tallies
from insight.style.level import Z_80
from insight.style.tally import Tally
from insight.style.traits import standing_out
from models.identify.cohort import Cohort
from models.training.corpus import Corpus
from plyprint.evaluation.models.figures import Figure, mean_of

SECTION = "Match, level and traits"


def gallery_figures(corpus: Corpus, gallery: Gallery) -> Iterator[Figure]:
    players = corpus.test_players
    players = players.only(~players.plays_on("otb") & (players.counts >= 2 * HALF)).games(0, 2 * HALF)
    if len(players) > 1:
        yield from _matches(corpus, gallery, players)
        yield from _levels(corpus, gallery, players)
        yield from _traits(corpus, players)


def _matches(corpus: Corpus, gallery: Gallery, players: Cohort) -> Iterator[Figure]:
    vectors, n = corpus.vectors(players), len(players)
    each, of = np.arange(n), f"{n} players, {len(gallery.names)} masters"
    first = gallery.similarities(players.mean(vectors)).argmax(1)
    yield from mean_of(
        SECTION, "Players with the commonest first master", first == np.bincount(first).argmax(), each, of
    )
    halves = vectors.reshape(n, 2, HALF, -1).mean(2)
    one, other = (np.argsort(-gallery.similarities(halves[:, half]), 1)[:, :3] for half in (0, 1))
    shared = (one[:, None, :, None] == other[None, :, None, :]).any((2, 3))
    yield from mean_of(SECTION, "A top-three master shared by a player's two halves", shared.diagonal(), each, of)
    strangers = (shared.sum(1) - shared.diagonal()) / (n - 1)
    yield from mean_of(SECTION, "A top-three master shared by two strangers", strangers, each, of)
    for moves, repeats in match_repeats(corpus, gallery, players).items():
        stated = gallery.match([], np.zeros(0), moves).confidence
        name = f"The first master repeats, after {moves} moves (stated: {stated:.0%})"
        yield from mean_of(SECTION, name, repeats, np.arange(len(repeats)) % n, of)


def _levels(corpus: Corpus, gallery: Gallery, players: Cohort) -> Iterator[Figure]:
    for name, (sums, moves, ratings) in level_cases(corpus, players).items():
        mean, deviation = gallery.header.level.posterior(sums, moves)
        errors, each, of = abs(mean - ratings), np.arange(len(ratings)), f"{len(ratings)} players"
        yield from mean_of(SECTION, f"Level from {name}: mean error", errors, each, of, ".0f")
        yield from mean_of(
            SECTION, f"Level from {name}: rating inside the 80% interval", errors <= Z_80 * deviation, each, of
        )


def _traits(corpus: Corpus, players: Cohort) -> Iterator[Figure]:
    halves = side_tallies(corpus, players).reshape(len(players), 2, HALF, -1).sum(2)
    repeats, who = [], []
    for player, pair in enumerate(halves):
        shown, later = map(Tally.of, pair)
        for habit in standing_out(shown):
            repeats.append((shown.observed - shown.expected)[habit] * (later.observed - later.expected)[habit] > 0)
            who.append(player)
    name = f"A trait from {HALF} games points the same way in {HALF} others"
    yield from mean_of(SECTION, name, np.array(repeats), np.array(who), f"{len(who)} traits of {len(players)} players")
