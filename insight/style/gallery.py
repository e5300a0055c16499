"""The gallery of masters, with the measured reliability of a match and of a level. It does not import torch."""

import difflib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.numpy import save

from games.errors import UserError
from insight.schema.match import MapPoint, Match, StyleMatch, Sureness
from insight.style.habits import Array
from insight.style.level import LevelScale
from models import location

FILE = "gallery.safetensors"
FORMAT = 1
GAME_MOVES = 40  # a longer game counts as this many moves towards confidence
_SURENESS: tuple[tuple[float, Sureness], ...] = ((0.5, "likely"), (0.35, "a fair guess"), (0.14, "a first hint"))
_ARRAYS = ("centre", "lens", "styles", "tastes", "places")


class UnknownMaster(UserError):
    """No master, or more than one, has that name."""


class GalleryHeader(BaseModel, frozen=True):
    format: int = FORMAT
    weights: str
    names: list[str]
    moves: list[int]  # confidence was measured after this many moves
    confidence: list[float]
    level: LevelScale


@dataclass(frozen=True)
class Gallery:
    header: GalleryHeader
    centre: Array
    lens: Array  # [size, dimensions]: projects a centred player vector so that strength and speed do not show
    styles: Array  # the masters in that space, as unit vectors
    tastes: Array  # the masters' preference vectors
    places: Array  # [masters, 2], on the map

    @staticmethod
    def load(folder: Path | None = None) -> "Gallery":
        return _load(folder or location.weights_folder())

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(getattr(self, name), np.float16) for name in _ARRAYS}
        (folder / FILE).write_bytes(save(arrays, {"plyprint": self.header.model_dump_json()}))
        _load.cache_clear()

    @property
    def names(self) -> list[str]:
        return self.header.names

    @property
    def weights_id(self) -> str:
        return self.header.weights

    @property
    def points(self) -> list[MapPoint]:
        return [MapPoint(name=name, x=x, y=y) for name, (x, y) in zip(self.names, self.places.tolist(), strict=True)]

    def find(self, text: str) -> str:
        """Return the master whose name has these words, in any order and case. Raises UnknownMaster if not just one."""
        wanted = set(words := _words(text))
        found = [name for name in self.names if wanted and wanted <= set(_words(name))]
        if len(exact := [name for name in found if _words(name) == words] or found) == 1:
            return exact[0]
        if found:
            raise UnknownMaster(f"more than one master has that name: {', '.join(found[:4])}")
        surnames = {_words(name)[-1]: name for name in self.names}
        close = [surnames[name] for name in difflib.get_close_matches(words[-1] if words else "", surnames)]
        raise UnknownMaster("no master has that name" + (f"; the nearest: {', '.join(close)}" if close else ""))

    def preference(self, name: str) -> Array:
        preference: Array = self.tastes[self.names.index(self.find(name))]
        return preference

    def similarities(self, vectors: Array) -> Array:
        """Return cosines [players, masters], from game vectors or their unnormalised means."""
        cosines: Array = unit((vectors - self.centre) @ self.lens) @ self.styles.T
        return cosines

    def nearest(self, vectors: Array) -> tuple[list[list[str]], Array]:
        """Return the names of each vector's three nearest masters, and their cosines [players, 3]."""
        cosines, names = self.similarities(vectors), self.names
        top = np.argpartition(-cosines, 2, 1)[:, :3]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(cosines, top, 1), 1), 1)
        return [[names[i] for i in row] for row in top.tolist()], np.take_along_axis(cosines, top, 1)

    def match(self, names: list[str], similarities: Array, moves: int) -> StyleMatch:
        """Add the measured confidence to a match. `moves` counts at most GAME_MOVES from each game."""
        confidence = float(np.interp(np.log(max(moves, 1)), np.log(self.header.moves), self.header.confidence))
        sureness: Sureness = next((word for floor, word in _SURENESS if confidence >= floor), "too early to tell")
        masters = [Match(name=n, similarity=round(s, 4)) for n, s in zip(names, similarities.tolist(), strict=True)]
        return StyleMatch(masters=masters, confidence=round(confidence, 3), sureness=sureness)

    def place(self, name: str, vector: Array) -> MapPoint:
        """Place a player on the map between their three nearest masters, closest to the first."""
        cosines = self.similarities(vector[None])[0]
        x, y = np.array([0.7, 0.2, 0.1]) @ self.places[np.argsort(-cosines)[:3]]
        return MapPoint(name=name, x=round(x, 4), y=round(y, 4))


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold())


@cache
def _load(folder: Path) -> Gallery:
    with safe_open(location.weights_file(folder, FILE), "np") as file:
        header = GalleryHeader.model_validate_json(file.metadata()["plyprint"])
        if (header.format, header.weights) != (FORMAT, location.weights_id(folder)):
            raise UserError(f"the gallery in {folder} was not made for the weights beside it; run `plyprint rebuild`")
        return Gallery(header, *(file.get_tensor(name).astype(np.float32) for name in _ARRAYS))
