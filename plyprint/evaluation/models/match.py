"""Measures the match on the masters' held-out years and on the online test players."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from games.game import Game, Side
from insight.masters.careers import careers
from insight.masters.facts import is_opening
from insight.masters.match import blend, player_match
from insight.masters.space_fit import count_games, sum_rows
from insight.style.gallery import GAME_MOVES, Gallery
from insight.style.gallery_build import HALF, match_repeats, ranks, similarities_of
from models.features.move_codes import UCI
from models.identify.cohort import Cohort
from models.training.corpus import Corpus
from plyprint.evaluation.models.figures import Figure, mean_of

SECTION = "Match to the masters"
MASTER_GAMES = 25
_HELD_OUT_GAMES, _DRAWS = 75, 20
_LIVE_MOVES = (5, 10, 15, 20, 25, 30)


def match_figures(corpus: Corpus) -> Iterator[Figure]:
    gallery, players = Gallery.load(corpus.predictor.folder), corpus.test_players
    yield from _masters(corpus, gallery)
    players = players.only(~players.plays_on("otb") & (players.counts >= 2 * HALF)).games(0, 2 * HALF)
    if len(players) > 1:
        yield from _amateurs(corpus, gallery, players)
        yield from _live(corpus, gallery, players)


def _masters(corpus: Corpus, gallery: Gallery) -> Iterator[Figure]:
    space, rng, found = gallery.space, np.random.default_rng(0), []
    for career in careers(corpus):
        games = career.split()[1].cohort.games(0, _HELD_OUT_GAMES)
        if career.name in gallery.header.matched and len(games.sides) >= MASTER_GAMES:
            draws, who = (
                games.draws(MASTER_GAMES, _DRAWS, rng),
                np.full(_DRAWS, gallery.header.matched.index(career.name)),
            )
            found.append((sum_rows(count_games(space, games), draws), corpus.vectors(games)[draws].mean(1), who))
    if not found:
        return
    counts, vectors, who = map(np.concatenate, zip(*found, strict=True))
    later = replace(space, scales=space.scales * ~is_opening(space.facts))
    of = f"{len(found)} of {len(space.counts)} masters, {MASTER_GAMES} games of held-out years"
    for part, similarities in (
        ("", space.similarities(counts, vectors)),
        (", without the network", space.on_the_board(counts)),
        (", without the opening moves", later.similarities(counts, vectors)),
        (", from the network alone", space.by_network(vectors)),
    ):
        yield from mean_of(SECTION, f"A master comes first{part}", ranks(similarities, who) == 0, who, of)
        yield from mean_of(SECTION, f"A master is in the top three{part}", ranks(similarities, who) < 3, who, of)


def _amateurs(corpus: Corpus, gallery: Gallery, players: Cohort) -> Iterator[Figure]:
    space, vectors, n = gallery.space, corpus.vectors(players), len(players)
    draws, each, of = players.draws(HALF, _DRAWS, np.random.default_rng(0)), np.arange(n), f"{n} players"
    similarities, who = similarities_of(space, count_games(space, players), vectors, draws), np.tile(each, _DRAWS)
    first = similarities.argmax(1)
    commonest = int(np.bincount(first).argmax())
    name = f"Players whose first master is the commonest, {gallery.header.matched[commonest]}"
    yield from mean_of(SECTION, name, first == commonest, who, f"{of}; {len(set(first))} masters come first")
    strangers = ranks(np.roll(similarities, 1, 0), first) < 3
    yield from mean_of(SECTION, "The first master is in a stranger's top three", strangers, who, of)
    yield from _repeats(corpus, gallery, players)
    masters = [
        player_match("", [_side(players, row) for row in rows], vectors[rows], corpus.predictor.folder).style.masters[0]
        for rows in draws[:n]
    ]
    for name, has in (
        ("two reasons or more", [len(master.reasons) > 1 for master in masters]),
        ("a pair of like positions", [master.positions is not None for master in masters]),
    ):
        yield from mean_of(SECTION, f"The first master from {HALF} games has {name}", np.array(has), each, of)


def _repeats(corpus: Corpus, gallery: Gallery, players: Cohort) -> Iterator[Figure]:
    found = []
    for moves, (held, *standings) in match_repeats(corpus, gallery.space, players).items():
        stated, words = map(np.array, zip(*map(partial(gallery.confidence, moves), *standings), strict=True))
        found.append((held, np.arange(len(held)) % len(players), stated, words))
        name = f"The first master repeats, after {moves} moves (stated: {stated.mean():.0%})"
        yield from mean_of(SECTION, name, held, found[-1][1], f"{len(players)} players")
    held, who, stated, words = map(np.concatenate, zip(*found, strict=True))
    for word in np.unique(words):
        name = f"A match called '{word}' repeats (stated: {stated[words == word].mean():.0%})"
        yield from mean_of(SECTION, name, held[words == word], who[words == word], f"{len(players)} players")


def _side(players: Cohort, row: int) -> Side:
    game, colour = divmod(int(players.sides[row]), 2)
    codes = players.arrays.moves[slice(*players.arrays.starts[game : game + 2])]
    return Side(Game(moves=tuple(UCI[code] for code in codes.tolist())), colour)


def _live(corpus: Corpus, gallery: Gallery, players: Cohort) -> Iterator[Figure]:
    """Follow a few games of each player, alone and from a profile of HALF others."""
    space, games = gallery.space, players.games(HALF, HALF + 4)
    known = players.firsts[:, None] + np.arange(HALF)
    profiles = similarities_of(space, count_games(space, players), corpus.vectors(players), known)[games.owners]
    alone = {
        moves: space.similarities(count_games(space, games, 2 * moves).toarray(), corpus.vectors(games, until=moves))
        for moves in _LIVE_MOVES
    }
    blended = {moves: blend(game, moves, profiles, HALF * GAME_MOVES)[0] for moves, game in alone.items()}
    for name, steps in (("alone", alone), ("from a profile", blended)):
        changes = np.count_nonzero(np.diff([step.argmax(1) for step in steps.values()], axis=0), 0)
        name = f"Changes of the first master in a game's moves {_LIVE_MOVES[0]} to {_LIVE_MOVES[-1]}, {name}"
        yield from mean_of(SECTION, name, changes, games.owners, f"{len(changes)} games", ".2f")
