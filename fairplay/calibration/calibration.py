"""Loads and saves a calibration: all that was fitted on honest players, with one set of weights."""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from fairplay.report.schema import Trigger
from fairplay.stats.identity import IdentityNorm
from fairplay.stats.likelihood import LikelihoodTest
from fairplay.stats.norms import Norm
from fairplay.stats.scores import ReganModel, Test
from games.engine.pool import Search
from games.errors import UserError
from models import location

SHIPPED = Path(__file__).with_name("calibration.npz")
USER_FILE = "fair-play-calibration.npz"  # in the data folder
# The ids of the MoveNets and engine heads that earlier releases shipped. Each gives odds that are right on average for
# the same players, so a calibration's corrections to one hold for another. Add to it before replacing either file.
EARLIER_NETWORKS = {"88d9bf253ccf", "dcbbfb95fc4a", "08056c153981"}


class CalibrationError(UserError):
    """There is no calibration that fits these weights, or none can be made from these games."""


class CalibrationParams(BaseModel, frozen=True):
    format: Literal[2] = 2
    engine: str
    moves_id: str
    head_id: str
    weights_id: str
    players: int
    turns: int
    held_out_log_loss: dict[str, float]  # of each form of Regan's model, and of the human odds
    screening: LikelihoodTest
    deep: LikelihoodTest
    deep_spread: float = 1.22  # of honest scores under `deep`; release 0.4.0's files have none
    deep_search: Search
    regan: ReganModel
    norms: dict[Test, Norm]
    identity: IdentityNorm | None
    thresholds: dict[Trigger, float]
    honest_quantiles: list[float]  # of the likelihood test's z at screening

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Calibration:
    params: CalibrationParams
    path: Path
    is_first_format: bool = False  # then `params` are the shipped ones, which `first_format.remade` refits to the file

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            with np.load(path) as file:
                fitted = json.loads(file["fitted"].tobytes())
                if fitted["format"] == 1 and {"position", "played", "context"} <= set(file):
                    return replace(cls.load(SHIPPED), path=path, is_first_format=True)
                return cls(CalibrationParams(**fitted), path)
        except (ValueError, KeyError, BadZipFile, EOFError, TypeError):
            raise CalibrationError(
                f"{path} is not a calibration of this version of plyprint. `plyprint calibrate` makes one."
            ) from None

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
            fitted = np.frombuffer(self.params.model_dump_json().encode(), np.uint8)
            np.savez_compressed(draft := Path(folder, "draft.npz"), fitted=fitted)
            os.replace(draft, self.path)


def head_id(weights: Path) -> str:
    """Return the fingerprint of the engine head that serves this folder of weights."""
    return location.fingerprint(location.head_file(weights).parent, location.HEAD_FILE)


def interchangeable(fitted_with: str, in_use: str) -> bool:
    """Return whether a calibration that was fitted with one MoveNet or engine head serves the other."""
    shipped = Calibration.load(SHIPPED).params
    return fitted_with == in_use or {fitted_with, in_use} <= {shipped.moves_id, shipped.head_id, *EARLIER_NETWORKS}


def other_weights(calibration: Path | None, which: str) -> CalibrationError:
    return CalibrationError(
        f"{calibration or 'The fair-play calibration'} was fitted with {which}, so the scores would be wrong. "
        "Refit it from games of honest players: plyprint calibrate GAMES.pgn"
    )


def find_calibration(data_dir: Path, moves_id: str, named: Path | None = None) -> Calibration:
    """Return the named calibration, or else the user's or the shipped one. Raises CalibrationError if none fits."""
    paths = [named] if named else [path for path in (data_dir / USER_FILE, SHIPPED) if path.exists()]
    for calibration in map(Calibration.load, paths):
        if calibration.is_first_format or interchangeable(calibration.params.moves_id, moves_id):
            return calibration
    raise other_weights(named, f"other MoveNet weights than these ({moves_id})")
