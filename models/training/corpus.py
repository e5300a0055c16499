"""A folder of training and test games, as read by `plyprint eval` and `plyprint rebuild`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from games.errors import UserError
from models.features.game_arrays import Array
from models.identify.cohort import Cohort
from models.inference.predictor import Predictor
from models.training.prepare import OnSkip, Progress, prepare, table_folder
from models.training.token_store import TokenStore

MAX_GAMES = 200


@dataclass(frozen=True)
class Corpus:
    folder: Path
    work: Path
    predictor: Predictor
    on_skip: OnSkip
    progress: Progress = lambda *_: None

    @cached_property
    def train(self) -> TokenStore:
        return self._store("*-train*")

    @cached_property
    def test(self) -> TokenStore:
        return self._store("*-test*")

    @cached_property
    def training_players(self) -> Cohort:
        return Cohort.of(self.train.arrays, ~self._is_tested(self.train), MAX_GAMES)

    @cached_property
    def test_players(self) -> Cohort:
        return Cohort.of(self.test.arrays, self._is_tested(self.test), MAX_GAMES)

    def vectors(self, cohort: Cohort, skip: int = 0, until: int | None = None) -> Array:
        return self.store_of(cohort).embed(self.predictor.style_net, cohort.sides, skip, until)

    def leanings(self, cohort: Cohort, skip: int) -> Array:
        return self.store_of(cohort).leanings(self.predictor.style_net, cohort.sides, skip)

    def store_of(self, cohort: Cohort) -> TokenStore:
        return self.train if cohort.arrays is self.train.arrays else self.test

    def _is_tested(self, store: TokenStore) -> Array:
        tested = {
            name for names in json.loads((self.folder / "test-players.json").read_text()).values() for name in names
        }
        return np.array([name in tested for name in store.arrays.names])

    def _store(self, pattern: str) -> TokenStore:
        if not (files := sorted(self.folder.glob(pattern))):
            raise UserError(f"{self.folder} has no files named {pattern}; docs/training.md describes a corpus folder")
        folder, predictor = table_folder(self.work, files), self.predictor
        arrays = prepare(files, folder, self.on_skip, self.progress)
        return TokenStore(
            arrays, folder, predictor.move_net, predictor.moves_id, predictor.device_config, self.progress
        )
