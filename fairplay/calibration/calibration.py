"""Loads and saves a calibration: all that was fitted on honest players, with one engine and one set of weights."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import chess
import numpy as np
from pydantic import BaseModel

from fairplay.calibration.transfer import Adjustment, Anchor
from fairplay.report.schema import Trigger
from fairplay.stats.identity import IdentityNorm
from fairplay.stats.ipr import RatingScale, ReferenceSet
from fairplay.stats.norms import Norm
from fairplay.stats.positions import JudgedTurn
from fairplay.stats.scores import MoveModels, Test
from fairplay.stats.segments import Segments
from games.errors import UserError

SHIPPED = Path(__file__).with_name("calibration.npz")
USER_FILE = "fair-play-calibration.npz"  # in the data folder


class CalibrationError(UserError):
    """There is no calibration that fits this engine and these weights, or none can be made from these games."""


class CalibrationParams(BaseModel, frozen=True):
    format: Literal[1] = 1
    engine: str
    screening: str = "depth 6, MultiPV 5, other moves depth 2"  # the search of files that lack this field
    moves_id: str
    weights_id: str
    players: int
    turns: int
    held_out_log_loss: dict[str, float]  # of each form of Regan's model, and of the human models
    models: MoveModels
    norms: dict[Test, Norm]
    rating_scale: RatingScale
    identity: IdentityNorm | None
    thresholds: dict[Trigger, float]
    honest_quantiles: list[float]  # of the likelihood test's z
    anchor: Anchor
    deep: Adjustment

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Calibration:
    params: CalibrationParams
    reference_set: ReferenceSet
    path: Path

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            with np.load(path) as file:
                params = CalibrationParams.model_validate_json(file["fitted"].tobytes())
                return cls(params, ReferenceSet(Segments(file["sizes"]), file["pawns"]), path)
        except (ValueError, KeyError, BadZipFile, EOFError, TypeError):
            raise CalibrationError(
                f"{path} is not a calibration of this version of plyprint. `plyprint calibrate` makes one."
            ) from None

    def transfer_turns(self) -> list[JudgedTurn]:
        """Return the positions, with the moves that people played, that transfer the calibration to another engine."""
        with np.load(self.path) as file:
            probs = iter(file["human"].astype(float).tolist())
            columns = file["position"].astype(str).tolist(), file["played"].astype(str).tolist(), file["context"]
        turns = []
        for position, played, context in zip(*columns, strict=True):
            moves = sorted(move.uci() for move in chess.Board(f"{position} 0 1").legal_moves)
            turns.append(JudgedTurn(0, 0, position, played, np.nan, context, {move: next(probs) for move in moves}))
        return turns


def save(path: Path, params: CalibrationParams, reference_set: ReferenceSet, transfer_turns: list[JudgedTurn]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "draft.npz")
        np.savez_compressed(
            draft,
            fitted=np.frombuffer(params.model_dump_json().encode(), np.uint8),
            sizes=reference_set.segments.sizes,
            pawns=reference_set.pawns,
            position=np.array([turn.position for turn in transfer_turns], "S"),
            played=np.array([turn.played for turn in transfer_turns], "S"),
            context=np.array([turn.context for turn in transfer_turns]),
            human=np.array([turn.human[move] for turn in transfer_turns for move in sorted(turn.human)], np.float16),
        )
        os.replace(draft, path)


def find_calibration(data_dir: Path, moves_id: str, named: Path | None = None) -> Calibration:
    """Return the named calibration, or else the user's or the shipped one. Raises CalibrationError if none fits."""
    paths = [named] if named else [path for path in (data_dir / USER_FILE, SHIPPED) if path.exists()]
    for path in paths:
        if (calibration := Calibration.load(path)).params.moves_id == moves_id:
            return calibration
    raise CalibrationError(
        f"{named or 'The fair-play calibration'} was fitted with other MoveNet weights than these ({moves_id}), so the "
        "scores would be wrong. Refit it from games of honest players: plyprint calibrate GAMES.pgn"
    )
