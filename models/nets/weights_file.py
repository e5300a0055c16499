"""A network on disk: half-precision tensors, with the network's shape beside them."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

FORMAT = 1


def save_weights(path: Path, net: nn.Module, shape: BaseModel, **notes: str) -> None:
    tensors = {name: tensor.cpu().half().contiguous() for name, tensor in net.state_dict().items()}
    # One entry, because safetensors writes several in any order and a file's hash is its id.
    header = json.dumps({"format": FORMAT, "shape": shape.model_dump(), **notes})
    path.parent.mkdir(parents=True, exist_ok=True)
    # `save_file` would make a file that only its owner can read.
    (partial := path.with_suffix(".partial")).write_bytes(save(tensors, {"plyprint": header}))
    partial.replace(path)


def load_weights(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The header (`shape` and any notes) and the tensors."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("plyprint", "{}"))
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise ValueError(f"{path} is not a weights file: {error}") from error
    if header.get("format") != FORMAT:
        raise ValueError(f"{path} has weights format {header.get('format')}; this release reads format {FORMAT}")
    return header, tensors
