"""Finds the weights files and hashes them to ids. It does not import torch."""

import hashlib
import os
from pathlib import Path

from games.errors import UserError

SHIPPED = Path(__file__).parent / "weights"
MOVES_FILE = "moves.safetensors"
STYLE_FILE = "style.safetensors"
HEAD_FILE = "engine-head.safetensors"


def weights_folder() -> Path:
    return Path(named) if (named := os.environ.get("PLYPRINT_WEIGHTS")) else SHIPPED


def weights_file(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise UserError(f"{folder} has no {name}; see docs/training.md for the command that makes it")
    return path


def head_file(folder: Path) -> Path:
    """Return the folder's engine head, or the shipped one, which serves any MoveNet."""
    return (folder if (folder / HEAD_FILE).is_file() else SHIPPED) / HEAD_FILE


def fingerprint(folder: Path, *names: str) -> str:
    return hashlib.sha256(b"".join(weights_file(folder, name).read_bytes() for name in names)).hexdigest()[:12]


def moves_id(folder: Path) -> str:
    return fingerprint(folder, MOVES_FILE)


def weights_id(folder: Path) -> str:
    return fingerprint(folder, MOVES_FILE, STYLE_FILE)
