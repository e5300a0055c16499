"""How well the odds foretell the test games' moves, with and without a personal taste."""

from collections.abc import Iterator

import numpy as np

from models.corpus import Corpus
from models.evaluation.figures import Figure, mean_of
from models.move_net import Context
from models.outlook import Outlook
from models.table import SITES, Array
from models.taste import fit_taste
from models.training.moves import scored_moves

SECTION = "Move odds"


def odds_figures(corpus: Corpus) -> Iterator[Figure]:
    table = corpus.test.table
    games, plies = scored_moves(table, np.flatnonzero(table.info["site"] != SITES.index("otb")))
    hit, loss, top = (column[:, 0] for column in _score(corpus, games, plies, None))
    rating = table.info["rating"][games, plies % 2]
    for band, inside in (("1100–1999", (rating >= 1100) & (rating < 2000)), ("2000 and up", rating >= 2000)):
        of = f"{inside.sum():,} moves"
        yield from mean_of(SECTION, f"Top-1, ratings {band}", hit[inside], games[inside], of)
        yield from mean_of(SECTION, f"Log-loss, ratings {band}", loss[inside], games[inside], of, ".3f")
    # Each move carries its bin's sign, so that the mean is the sum of the bins' absolute gaps.
    bins = (top * 10).astype(int).clip(0, 9)
    gaps = (top - hit) * np.sign(np.bincount(bins, top - hit, 10))[bins]
    yield from mean_of(SECTION, "Expected calibration error", gaps, games, f"{len(gaps):,} moves, ten bins", ".3f")


def taste_figures(corpus: Corpus, games: int = 20) -> Iterator[Figure]:
    predictor, players = corpus.predictor, corpus.test_players
    for kind, otb, size in (("online players", False, games), ("masters", True, 3 * games)):
        some = players.only((players.plays_on("otb") == otb) & (players.counts >= size + games))
        found: list[Array] = []
        for player, sides in enumerate(some.each()):
            known, asked = sides[:size], sides[size : size + games]
            choices = [reading.choices() for reading in predictor.read_table(some.table, known // 2, known % 2)]
            which, plies = scored_moves(some.table, np.unique(asked // 2))
            own = np.isin(2 * which + plies % 2, asked)
            hit, loss, _ = _score(corpus, which[own], plies[own], fit_taste(choices, predictor.moves.taste_prior))
            found.append(np.stack([hit[:, 1] - hit[:, 0], loss[:, 1] - loss[:, 0], np.full(len(hit), player)]))
            corpus.progress("fitting tastes", player + 1, len(some))
        if found:
            hits, losses, who = np.concatenate(found, 1)
            name, of = f"with a taste from {size} games, {kind}", f"{len(who):,} moves of other games"
            yield from mean_of(SECTION, f"Change in top-1 {name}", hits, who, of, "+.2%")
            yield from mean_of(SECTION, f"Change in log-loss {name}", losses, who, of, "+.3f")


def _score(corpus: Corpus, games: Array, plies: Array, taste: Array | None) -> Array:
    """[3, moves, 2]: hits, log-losses and top odds, each without and with the taste."""
    predictor, table, found = corpus.predictor, corpus.test.table, [np.zeros((3, 0, 2))]
    personal = np.zeros((2, predictor.moves.shape.width), np.float32)
    if taste is not None:
        personal[1] = taste
    for first in range(0, len(games), predictor.runner.batch):
        at = games[first : first + predictor.runner.batch], plies[first : first + predictor.runner.batch]
        outlook = Outlook.at(predictor.moves, predictor.runner, table, *at)
        logs = outlook.log_odds(Context.at(table, *at).column(), personal)
        played = logs[outlook.positions.rows_of(table.played(*at))]
        top = np.maximum.reduceat(logs, outlook.positions.offsets[:-1])
        found.append(np.stack([played == top, -played, np.exp(top)]))
        if taste is None:
            corpus.progress("scoring moves", first + len(played), len(games))
    return np.concatenate(found, 1)
