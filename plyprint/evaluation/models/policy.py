"""Measures how well the policy predicts the test games' moves, with and without a personal preference."""

import os
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from games.engine.pool import EnginePool
from games.engine.stockfish import find_stockfish
from models.features.game_arrays import SITES, Array, GameArrays
from models.inference.policy import PolicyOutput
from models.inference.precedents import Precedents
from models.inference.preference import fit_preference
from models.nets.move_net import PlayerContext
from models.training.corpus import Corpus
from models.training.engine_head import epds
from models.training.move_batches import FIRST_SCORED_PLY, scored_moves
from plyprint.evaluation.models.figures import Figure, mean_of

SECTION = "Move odds"
ENGINE_MOVES, AMATEUR_GAMES = 10_000, 1000  # at most, in each group


def policy_figures(corpus: Corpus) -> Iterator[Figure]:
    """Score all the test moves with the network, and an even sample of each group with the engine's help too."""
    with closing(EnginePool(find_stockfish(), corpus.work, os.cpu_count() or 1)) as engines:
        for group, arrays, games, plies in _groups(corpus):
            alone = _score(corpus, arrays, games, plies)[..., 0]
            yield from _figures(group, alone, games)
            sample = np.unique(np.linspace(0, len(games) - 1, min(len(games), ENGINE_MOVES)).astype(int))
            games, plies, name = games[sample], plies[sample], f"{group}, with {engines.engine_name}"
            checked = _score(corpus, arrays, games, plies, engines=engines)[..., 0]
            yield from _figures(name, checked, games)
            gains, of = checked - alone[:, sample], f"{len(games):,} moves"
            yield from mean_of(SECTION, f"Change in top-1, {name}", gains[0], games, of, "+.2%")
            yield from mean_of(SECTION, f"Change in log-loss, {name}", gains[1], games, of, "+.3f")


def _groups(corpus: Corpus) -> Iterator[tuple[str, GameArrays, Array, Array]]:
    """Yield the name of each group of test moves, with its arrays, games and plies."""
    arrays = corpus.test.arrays
    games, plies = scored_moves(arrays, np.flatnonzero(arrays.info["site"] != SITES.index("otb")))
    rating = arrays.info["rating"][games, plies % 2]
    for band, inside in (("1100–1999", (rating >= 1100) & (rating < 2000)), ("2000 and up", rating >= 2000)):
        yield f"ratings {band}", arrays, games[inside], plies[inside]
    if corpus.amateurs_test:
        arrays = corpus.amateurs_test.arrays
        games, plies = scored_moves(arrays, np.arange(0, len(arrays), 1 + len(arrays) // AMATEUR_GAMES))
        yield "over-the-board amateurs", arrays, games, plies


def _figures(name: str, scores: Array, games: Array) -> Iterator[Figure]:
    (hit, loss, top), of = scores, f"{len(games):,} moves"
    yield from mean_of(SECTION, f"Top-1, {name}", hit, games, of)
    yield from mean_of(SECTION, f"Log-loss, {name}", loss, games, of, ".3f")
    # Each move carries its bin's sign, so that the mean is the sum of the bins' absolute gaps.
    bins = (top * 10).astype(int).clip(0, 9)
    gaps = (top - hit) * np.sign(np.bincount(bins, top - hit, 10))[bins]
    yield from mean_of(SECTION, f"Expected calibration error, {name}", gaps, games, f"{of}, ten bins", ".3f")


def preference_figures(corpus: Corpus, games: int = 20) -> Iterator[Figure]:
    players = corpus.test_players
    for kind, otb, size in (("online players", False, games), ("masters", True, 3 * games)):
        some = players.only((players.plays_on("otb") == otb) & (players.counts >= size + games))
        found: list[Array] = []
        for player, sides in enumerate(some.each()):
            plies, scores = _personal_scores(corpus, sides[:size], sides[size : size + games])
            hits, losses = scores[:2, :, 1:] - scores[:2, :, :1]
            found.append(np.column_stack([hits, losses, plies, np.full(len(plies), player)]))
            corpus.progress("fitting tastes", player + 1, len(some))
        if not found:
            continue
        linear_hits, hits, linear_losses, losses, plies, who = np.concatenate(found).T
        later = plies >= FIRST_SCORED_PLY
        for part, kept, hit, loss in (
            ("", later, hits, losses),
            (", without precedents", later, linear_hits, linear_losses),
            (", first five moves", ~later, hits, losses),
            (", whole games", plies >= 0, hits, losses),
        ):
            name, of = f"with a taste from {size} games, {kind}{part}", f"{kept.sum():,} moves of other games"
            yield from mean_of(SECTION, f"Change in top-1 {name}", hit[kept], who[kept], of, "+.2%")
            yield from mean_of(SECTION, f"Change in log-loss {name}", loss[kept], who[kept], of, "+.3f")


def _personal_scores(corpus: Corpus, known: Array, asked: Array) -> tuple[Array, Array]:
    """Fit a preference on the `known` sides, and return the plies and scores of the `asked` sides' moves."""
    predictor, arrays = corpus.predictor, corpus.test.arrays
    observed = [encoded.observed() for encoded in predictor.encode_arrays(arrays, known // 2, known % 2)]
    precedents = Precedents(predictor.move_net, predictor.device_config, arrays, known // 2, known % 2)
    games, plies = scored_moves(arrays, np.unique(asked // 2), 0)
    own = np.isin(2 * games + plies % 2, asked)
    person = fit_preference(observed, predictor.move_net.taste_prior), precedents
    return plies[own], _score(corpus, arrays, games[own], plies[own], person)


def _score(
    corpus: Corpus,
    arrays: GameArrays,
    games: Array,
    plies: Array,
    person: tuple[Array, Precedents] | None = None,
    engines: EnginePool | None = None,
) -> Array:
    """Return hits, log-losses and top probabilities, as [3, moves, variants].

    The variants are the plain policy and, for a `person`, that with their preference and with precedents too.
    """
    predictor, found = corpus.predictor, [np.zeros((3, 0, 3 if person else 1))]
    for first in range(0, len(games), predictor.device_config.batch):
        at = games[first : first + predictor.device_config.batch], plies[first : first + predictor.device_config.batch]
        policy = PolicyOutput.at(predictor.move_net, predictor.device_config, arrays, *at)
        context = PlayerContext.at(arrays, *at).column()
        log_probs = policy.log_probs(context)
        if engines:
            log_probs = predictor.head.correct(policy, context, log_probs, engines.values(epds(arrays, *at)))
        if person:
            preference, precedents = person
            personal = policy.log_probs(context, preference)[:, 0]
            adjusted = precedents.adjust(arrays, *at, policy.positions, personal)
            log_probs = np.column_stack([log_probs, personal, adjusted])
        played = log_probs[policy.positions.rows_of(arrays.played(*at))]
        top = np.maximum.reduceat(log_probs, policy.positions.offsets[:-1])
        found.append(np.stack([played == top, -played, np.exp(top)]))
        if person is None:
            corpus.progress("scoring moves", first + len(played), len(games))
    return np.concatenate(found, 1)
