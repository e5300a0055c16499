"""A network on disk: half-precision tensors in a safetensors file, with a versioned JSON header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from games.errors import UserError

FORMAT = 1


def save_weights(path: Path, net: nn.Module, config: BaseModel, **notes: str) -> None:
    save_tensors(path, net.state_dict(), {"shape": config.model_dump(), **notes})


def save_tensors(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, object]) -> None:
    halves = {name: tensor.cpu().half().contiguous() for name, tensor in tensors.items()}
    # One entry, because safetensors writes several in any order and a file's hash is its id.
    metadata = {"plyprint": json.dumps({"format": FORMAT, **header})}
    path.parent.mkdir(parents=True, exist_ok=True)
    # `save_file` would make a file that only its owner can read.
    (partial := path.with_suffix(".partial")).write_bytes(save(halves, metadata))
    partial.replace(path)


def load_weights(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Return the header, in which `shape` is the network's config, and the tensors. Raise UserError for other files."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("plyprint", "{}"))
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise UserError(f"{path} is not a weights file: {error}") from error
    if header.get("format") != FORMAT:
        raise UserError(f"{path} has weights format {header.get('format')}; this release reads format {FORMAT}")
    return header, tensors
