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
from models.training.prepare import OnSkip, Progress, games_by_file, prepare, table_folder
from models.training.token_store import TokenStore

MAX_GAMES = 200
TRAIN, TEST, AMATEURS = "*-train*", "*-test*", "amateurs"


@dataclass(frozen=True)
class Corpus:
    folder: Path
    work: Path
    predictor: Predictor
    on_skip: OnSkip
    progress: Progress = lambda *_: None

    @cached_property
    def train(self) -> TokenStore:
        """The training games, with the over-the-board amateurs' last."""
        return self._store(self._training_files)

    @cached_property
    def test(self) -> TokenStore:
        return self._store(self._files(TEST))

    @cached_property
    def amateurs_test(self) -> TokenStore | None:
        files = sorted((self.folder / AMATEURS).glob(TEST))
        return self._store(files) if files else None

    @cached_property
    def training_players(self) -> Cohort:
        """The online players and the masters, who are the candidates of identification."""
        players = Cohort.of(self.train.arrays, ~self._is_tested(self.train), MAX_GAMES)
        counts = games_by_file(table_folder(self.work, self._training_files))
        return players.only(players.sides[players.firsts] // 2 < sum(counts[: len(self._files(TRAIN))]))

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

    @property
    def _training_files(self) -> list[Path]:
        return [*self._files(TRAIN), *sorted((self.folder / AMATEURS).glob(TRAIN))]

    def _files(self, pattern: str) -> list[Path]:
        if not (files := sorted(self.folder.glob(pattern))):
            raise UserError(f"{self.folder} has no files named {pattern}; docs/training.md describes a corpus folder")
        return files

    def _store(self, files: list[Path]) -> TokenStore:
        folder, predictor = table_folder(self.work, files), self.predictor
        arrays = prepare(files, folder, self.on_skip, self.progress)
        return TokenStore(
            arrays, folder, predictor.move_net, predictor.moves_id, predictor.device_config, self.progress
        )
