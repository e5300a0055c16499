"""Naming the player of some games among given candidates, by style, openings and think time."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from models import location
from models.cohort import Cohort
from models.outlook import LOG_P
from models.plda import Centroids, Plda
from models.predictor import Predictor
from models.repertoire import Repertoire
from models.table import Array, LogOdds
from models.think_time import think_vectors
from models.training.prepare import Progress

FILE = "identify.safetensors"
# Players differ in other ways over the board than online, and after the opening than in it.
KINDS = {(False, False): "online", (False, True): "online-late", (True, False): "otb", (True, True): "otb-late"}
_LATE_FROM = 8  # moves skipped


class Prints(NamedTuple):
    """What is compared, for each player of a cohort."""

    kind: str
    style: Centroids
    openings: Repertoire
    clock: Centroids

    @classmethod
    def of(cls, cohort: Cohort, vectors: Array, log_p: LogOdds, skip: int) -> "Prints":
        clock = think_vectors(cohort.table, cohort.sides, log_p, skip)
        style, times = (Centroids.of(games, cohort.owners, len(cohort)) for games in (vectors, clock))
        kind = KINDS[bool(cohort.plays_on("otb").mean() > 0.5), skip >= _LATE_FROM]
        return cls(kind, style, Repertoire(cohort, log_p, skip), times)

    @classmethod
    def read(cls, predictor: Predictor, cohort: Cohort, skip: int, progress: Progress) -> "Prints":
        table, sides = cohort.table, cohort.sides
        vectors = np.zeros((len(sides), predictor.style.shape.size), np.float32)
        logs = np.zeros(len(table.moves), np.float16)
        for reading in predictor.read_table(table, sides // 2, sides % 2, skip):
            moves = reading.moves
            vectors[moves.sides] = predictor.embed(reading)
            logs[table.starts[moves.games] + moves.plies] = reading.tokens[:, LOG_P].cpu().numpy()
            progress("reading moves", int(moves.sides[-1]) + 1, len(sides))
        return cls.of(cohort, vectors, lambda games, plies: logs[table.starts[games] + plies].astype(np.float32), skip)


@dataclass(frozen=True)
class Scorer:
    pldas: dict[str, Plda]  # for "clock", and for the style vectors of each of KINDS
    weights: Array  # for each kind of evidence; think time's is the last

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        with safe_open(location.weights_file(folder, FILE), "np") as file:
            if file.metadata()["weights"] != location.weights_id(folder):
                raise ValueError(f"{folder / FILE} was not made for the weights beside it; run `plyprint rebuild`")
            pldas = {
                part: Plda(*(file.get_tensor(f"{part}.{n}") for n in Plda._fields))
                for part in ("clock", *KINDS.values())
            }
            return cls(pldas, file.get_tensor("weights"))

    def save(self, folder: Path) -> None:
        arrays = {
            f"{part}.{name}": array for part, plda in self.pldas.items() for name, array in plda._asdict().items()
        }
        arrays = {
            name: np.ascontiguousarray(array, np.float32)
            for name, array in (arrays | {"weights": self.weights}).items()
        }
        save_file(arrays, folder / FILE, {"weights": location.weights_id(folder)})

    def evidence(self, queries: Prints, candidates: Prints) -> Array:
        """[queries, candidates, kinds]: style, then the openings' kinds, then think time."""
        style = self.pldas[candidates.kind].evidence(queries.style, candidates.style)
        clock = self.pldas["clock"].evidence(queries.clock, candidates.clock)
        return np.dstack([style, queries.openings.evidence(candidates.openings), _tame(clock)]).astype(np.float32)

    def scores(self, evidence: Array, clocks: bool) -> Array:
        scores: Array = evidence @ self.weights if clocks else evidence[..., :-1] @ self.weights[:-1]
        return scores


def _tame(ratios: Array) -> Array:
    """Another time control makes anyone's clock look like a stranger's, so no mismatch may count for much."""
    tamed: Array = np.logaddexp(ratios, -8.0) - np.logaddexp(0, -8.0)
    return tamed
