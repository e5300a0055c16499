"""`plyprint identify`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from models.identify.cohort import Cohort
from models.identify.scorer import PlayerFeatures, Scorer
from models.training.prepare import prepare
from plyprint.cli.stages import Stages, stages
from plyprint.cli.terminal import load_predictor, printable

_PAIRS_AT_ONCE = 2_000_000


def print_rankings(reference: Path, query: Path, skip: int, clocks: bool, as_json: bool) -> None:
    with stages() as shown, TemporaryDirectory() as folder:
        predictor = load_predictor(shown.bar)
        scorer = Scorer.load(predictor.folder)
        candidates, asked = (
            _players(reference, Path(folder, "known"), shown),
            _players(query, Path(folder, "new"), shown),
        )
        known, names = PlayerFeatures.read(predictor, candidates, skip, shown.progress), candidates.names
        if not known.games.any():
            raise ValueError(f"no player in {reference} has more than {skip} moves in a game")
        parts = np.arange(len(asked)) // max(1, _PAIRS_AT_ONCE // len(candidates))
        for part in np.unique(parts):
            some = asked.only(parts == part)
            prints = PlayerFeatures.read(predictor, some, skip, shown.progress)
            scores = scorer.scores(scorer.evidence(prints, known), known.kind, clocks)
            scores[:, known.games == 0] = -np.inf
            for player, games, row in zip(some.names, prints.games, scores, strict=True):
                ranking = [names[i] for i in np.argsort(-row, kind="stable")] if games else []
                if not games:
                    shown.say(f"{player} has no move after the first {skip}, so there is nothing to rank by.")
                if as_json:
                    print(json.dumps({"player": player, "ranking": ranking, "games": int(games)}))
                else:
                    print(printable(f"{player} ({games:.0f} game{'s' * int(games != 1)}): {'; '.join(ranking[:3])}"))


def _players(path: Path, folder: Path, shown: Stages) -> Cohort:
    table = prepare([path], folder, shown.skip, shown.progress)
    if not table.names:
        raise ValueError(f"no game in {path} names a player")
    return Cohort.of(table, np.ones(len(table.names), bool), 2 * len(table), least_plies=0)
