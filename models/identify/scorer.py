"""Identifies the player of some games among given candidates, by style, openings and think time."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from games.errors import UserError
from models import location
from models.features.game_arrays import Array, LogProbs
from models.identify.cohort import Cohort
from models.identify.leanings import leanings
from models.identify.plda import Centroids, Plda
from models.identify.repertoire import OpeningCounts
from models.identify.setups import setup_centroids
from models.identify.think_time import think_vectors
from models.inference.policy import LOG_P
from models.inference.predictor import Predictor
from models.training.prepare import Progress

FILE = "identify.safetensors"
FORMAT = 2
LATE = 15  # moves dropped in the harder task
# Separate models are fitted for each (over the board, opening skipped), as players differ in other ways in each.
KINDS = {(False, False): "online", (False, True): "online-late", (True, False): "otb", (True, True): "otb-late"}
SETUPS = ("white-setup", "black-setup")
VIEWS = ("style", "leanings", *SETUPS)
# Think time is compared from move 0 or from move LATE, as fitted. From any other move, all games with clocks would
# look alike, since they would all lack the same moves.
CLOCKS = {"clock": 0, "clock-late": LATE}
_LATE_FROM = 8  # with this many moves skipped, the "late" models apply


class PlayerFeatures(NamedTuple):
    """The features by which the players of a cohort are compared."""

    kind: str
    clock: str  # a key of CLOCKS
    views: dict[str, Centroids]  # for `clock` and each of VIEWS
    openings: OpeningCounts

    @classmethod
    def of(cls, cohort: Cohort, styles: Array, leanings: Array, log_probs: LogProbs, skip: int) -> "PlayerFeatures":
        clock = "clock-late" if skip else "clock"
        times = think_vectors(cohort.arrays, cohort.sides, log_probs, max(skip, CLOCKS[clock]))
        games = {"style": styles, "leanings": leanings, clock: times}
        views = {view: Centroids.of(vectors, cohort.owners, len(cohort)) for view, vectors in games.items()}
        views |= {view: setup_centroids(cohort.as_colour(colour), skip) for colour, view in enumerate(SETUPS)}
        kind = KINDS[bool(cohort.plays_on("otb").mean() > 0.5), skip >= _LATE_FROM]
        return cls(kind, clock, views, OpeningCounts(cohort, log_probs, skip))

    @classmethod
    def read(cls, predictor: Predictor, cohort: Cohort, skip: int, progress: Progress) -> "PlayerFeatures":
        arrays, sides, style, width = cohort.arrays, cohort.sides, predictor.style_net, predictor.move_net.config.width
        styles, means = (np.zeros((len(sides), n), np.float32) for n in (style.config.size, style.config.token - width))
        log_probs = np.zeros(len(arrays.moves), np.float16)
        for encoded in predictor.encode_arrays(arrays, sides // 2, sides % 2, skip):
            moves = encoded.moves
            styles[moves.sides] = predictor.embed(encoded)
            means[moves.sides] = leanings(style, width, *encoded.style_inputs)
            log_probs[arrays.starts[moves.games] + moves.plies] = encoded.tokens[:, LOG_P].cpu().numpy()
            progress("reading moves", int(moves.sides[-1]) + 1, len(sides))
        played = log_probs.astype(np.float32)
        return cls.of(cohort, styles, means, lambda games, plies: played[arrays.starts[games] + plies], skip)

    @property
    def games(self) -> Array:
        """Return how many of each player's games have a move that counts."""
        return self.views["style"].counts


class LikelihoodRatios(NamedTuple):
    """Log-likelihood ratios [queries, candidates] that two sets of games are one player's, by source of evidence."""

    style: Array
    leanings: Array
    setups: Array
    positions: Array  # the repertoire, in each of its settings
    own_moves: Array
    clock: Array

    @property
    def moves(self) -> Array:
        """Stack all but the clock, as [queries, candidates, 5]."""
        return np.dstack(self[:-1])


@dataclass(frozen=True)
class Scorer:
    pldas: dict[str, Plda]  # for each of CLOCKS, and each "kind.view"
    weights: dict[str, Array]  # for each of KINDS, a weight for each ratio, since the ratios are correlated

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        with safe_open(location.weights_file(folder, FILE), "np") as file:
            if file.metadata() != _header(folder):
                raise UserError(
                    f"{folder / FILE} was not made by this release for the weights beside it; run `plyprint rebuild`"
                )
            pldas = {
                part: Plda(*(file.get_tensor(f"{part}.{name}").astype(np.float32) for name in Plda._fields))
                for part in (*CLOCKS, *(f"{kind}.{view}" for kind in KINDS.values() for view in VIEWS))
            }
            return cls(pldas, {kind: file.get_tensor(f"{kind}.weights") for kind in KINDS.values()})

    def save(self, folder: Path) -> None:
        arrays = {
            f"{part}.{name}": np.ascontiguousarray(array, np.float16 if name == "axes" else np.float32)
            for part, plda in self.pldas.items()
            for name, array in plda._asdict().items()
        }
        arrays |= {f"{kind}.weights": weights.astype(np.float32) for kind, weights in self.weights.items()}
        (folder / FILE).write_bytes(save(arrays, _header(folder)))

    def evidence(self, queries: PlayerFeatures, candidates: PlayerFeatures) -> LikelihoodRatios:
        style, means, white, black = (
            self.pldas[f"{candidates.kind}.{view}"].evidence(queries.views[view], candidates.views[view])
            for view in VIEWS
        )
        clock = self.pldas[candidates.clock].evidence(queries.views[queries.clock], candidates.views[candidates.clock])
        positions, own_moves = queries.openings.evidence(candidates.openings)
        return LikelihoodRatios(style, means, white + black, positions, own_moves, _bounded(clock))

    def scores(self, evidence: LikelihoodRatios, kind: str, clocks: bool) -> Array:
        scores: Array = evidence.moves @ self.weights[kind][:-1] + clocks * self.weights[kind][-1] * evidence.clock
        return scores


def _header(folder: Path) -> dict[str, str]:
    return {"plyprint": f"format {FORMAT}, weights {location.weights_id(folder)}"}


def _bounded(ratios: Array) -> Array:
    """Bound the clock's ratios. Another time control makes anyone a stranger, and two very odd paces look alike."""
    bounded: Array = np.minimum(np.logaddexp(ratios, -8.0) - np.logaddexp(0, -8.0), 40)
    return bounded
