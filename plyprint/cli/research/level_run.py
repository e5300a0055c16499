"""Chooses the players on whom `plyprint rebuild` fits the level, and `plyprint eval` measures a card.

In the research corpus, the engine's players are those of the fair-play calibration, so one cache serves both.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from fairplay.calibration import sample
from fairplay.settings import ReviewSettings
from games.engine.pool import EnginePool
from games.engine.stockfish import NoStockfish, find_stockfish
from games.game import Side
from insight.card.level import LevelModel
from insight.card.level_fit import GAMES, MIN_ENGINE_PLAYERS, RatedGames, fit_level, rated_games, sample_players
from models.identify.cohort import Cohort
from models.training.corpus import Corpus
from plyprint.evaluation.models import card
from plyprint.evaluation.models.figures import Figure
from worker.settings import spare_cores

ENGINE_PLAYERS, ENGINE_TEST_PLAYERS = 1000, 100  # limited by engine time
_MIN_PLIES = 16


def build_level(corpus: Corpus) -> LevelModel:
    """Fit the level. Without Stockfish, or with too few players, it uses the network alone."""
    arrays = corpus.train.arrays
    cohort = Cohort.of(arrays, np.ones(len(arrays.names), bool), 2 * GAMES, _MIN_PLIES)
    if sample.is_corpus(corpus.folder):
        few = [player.sides for player in sample.training_players(corpus.folder)[0][:ENGINE_PLAYERS]]
    else:
        few = sample_players(cohort, ENGINE_PLAYERS // 10)
    many = rated_games(corpus.predictor, None, sample_players(cohort), corpus.progress)
    return fit_level(corpus.predictor.moves_id, many, _checked(corpus, few * (len(few) >= MIN_ENGINE_PLAYERS)))


def card_figures(corpus: Corpus) -> Iterator[Figure]:
    model = LevelModel.load(corpus.predictor.folder)
    if sample.is_corpus(corpus.folder):
        tested = [player.sides for player in sample.held_out_players(corpus.folder)]
    else:
        tested = sample_players(corpus.test_players, 30, 2 * card.GAMES, card.GAMES)
    players = list(rated_games(corpus.predictor, None, tested, corpus.progress))
    yield from card.level_figures(model, players, "networks alone")
    yield from card.habit_figures(players)
    if model.uses_engine and (players := list(_checked(corpus, tested[:ENGINE_TEST_PLAYERS]))):
        yield from card.level_figures(model, players, "with the engine")
        yield from card.leak_figures(players)


def _checked(corpus: Corpus, players: Sequence[Sequence[Side]]) -> Iterator[RatedGames]:
    try:
        program = find_stockfish()
    except NoStockfish:
        return
    with closing(EnginePool(program, ReviewSettings().data_dir, spare_cores())) as pool:
        yield from rated_games(corpus.predictor, pool, players, corpus.progress)
