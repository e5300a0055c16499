"""Runs `plyprint identify`."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from games.errors import UserError
from games.formats.reader import RawGame, Skipped, read_raw
from games.players import Roster
from games.selection import REPEATED, Repeats
from models.identify.cohort import Cohort
from models.identify.scorer import PlayerFeatures, Scorer
from models.training.prepare import prepare
from plyprint.cli.stages import Stages, stages
from plyprint.cli.terminal import load_predictor, open_seekable, printable

_PAIRS_AT_ONCE = 2_000_000


def print_rankings(reference: Path, query: Path, skip: int, clocks: bool, as_json: bool) -> None:
    """Print, for each player of `query`, the players of `reference` from the most alike."""
    with stages() as shown, TemporaryDirectory() as folder:
        predictor = load_predictor(shown.bar)
        scorer = Scorer.load(predictor.folder)
        candidates, queries = (
            _players(reference, Path(folder, "known"), shown),
            _players(query, Path(folder, "new"), shown),
        )
        known, names = PlayerFeatures.read(predictor, candidates, skip, shown.progress), candidates.names
        if not known.games.any():
            raise UserError(f"no player in {reference} has more than {skip} moves in a game")
        parts = np.arange(len(queries)) // max(1, _PAIRS_AT_ONCE // len(candidates))
        for part in np.unique(parts):
            some = queries.only(parts == part)
            features = PlayerFeatures.read(predictor, some, skip, shown.progress)
            scores = scorer.scores(scorer.evidence(features, known), known.kind, clocks)
            scores[:, known.games == 0] = -np.inf
            for player, games, row in zip(some.names, features.games, scores, strict=True):
                ranking = [names[i] for i in np.argsort(-row, kind="stable")] if games else []
                if not games:
                    shown.say(f"{player} has no move after the first {skip}, so there is nothing to rank by.")
                if as_json:
                    print(json.dumps({"player": player, "ranking": ranking, "games": int(games)}))
                else:
                    print(printable(f"{player} ({games:.0f} game{'s' * int(games != 1)}): {'; '.join(ranking[:3])}"))


def _players(path: Path, folder: Path, shown: Stages) -> Cohort:
    """Return the file's named players with their games. Raises UserError if there are none."""
    arrays = prepare([path], folder, shown.skip, shown.progress, lambda path: _read_by_person(path, shown))
    if not arrays.names:
        raise UserError(f"no game in {path} names a player")
    return Cohort.of(arrays, np.ones(len(arrays.names), bool), 2 * len(arrays), min_plies=0)


def _read_by_person(path: Path, shown: Stages) -> Iterator[RawGame | Skipped]:
    """Yield the file's games, each once, with every player under one name."""
    with open_seekable(path) as file:
        roster = Roster.of(item.game for item in read_raw(file) if isinstance(item, RawGame))
        for note in roster.notes():
            shown.say(note)
        file.seek(0)
        repeats = Repeats()
        for item in read_raw(file):
            if isinstance(item, RawGame):
                item = item._replace(game=roster.renamed(item.game))
                if repeats.first_copy(item.number, item.game, item.san) != item.number:
                    item = Skipped(item.number, REPEATED)
            yield item
