"""The gallery of masters, with the measured reliability of a match. It does not import torch."""

import difflib
import json
import math
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.numpy import save

from games.errors import UserError
from games.names import has_words, parse_name, same_words
from insight.masters.famous import ALIASES, famous_entry
from insight.masters.space import MatchSpace
from insight.schema.match import MapPoint, Sureness
from models import location
from models.features.game_arrays import Array

FILE = "gallery.safetensors"
FORMAT = 2
GAME_MOVES = 40  # a longer game counts as this many moves towards confidence
_SURENESS: tuple[tuple[float, Sureness], ...] = ((0.75, "likely"), (0.6, "a fair guess"), (0, "a first hint"))
_MIN_MOVES = 10  # for a hint, which is also the most that one game can give
_MIN_SIMILARITY = 0.15  # for more than a hint: the nearest master of someone who is like none repeats, but means little
_MAX_SHIFT = 1.5  # of the log-odds; larger leads were too rare to measure
_WHOLE = {"facts": np.int64, "counts": np.uint16}  # the other arrays are stored in half precision
_SPACE = [field.name for field in fields(MatchSpace)]


class UnknownMaster(UserError):
    """No master, or more than one, has that name."""


class GalleryHeader(BaseModel, frozen=True):
    format: int = FORMAT
    weights: str
    names: list[str]  # all who can be searched for and played
    matched: list[str]  # those in the match's space, in its order
    moves: list[int]  # confidence was measured after this many moves
    confidence: list[float]  # at each, for a match whose lead is that in `leads`
    leads: list[float] = []
    slopes: list[float] = []  # of the confidence's log-odds, by the lead


@dataclass(frozen=True, eq=False)
class Gallery:
    header: GalleryHeader
    space: MatchSpace
    preferences: Array  # [names, width]
    places: Array  # [names, 2], on the map

    @staticmethod
    def load(folder: Path | None = None) -> "Gallery":
        return _load(folder or location.weights_folder())

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self.space, name) for name in _SPACE}
        arrays |= {"preferences": self.preferences, "places": self.places}
        stored = {name: np.ascontiguousarray(array, _WHOLE.get(name, np.float16)) for name, array in arrays.items()}
        (folder / FILE).write_bytes(save(stored, {"plyprint": self.header.model_dump_json()}))
        _load.cache_clear()

    @property
    def names(self) -> list[str]:
        return self.header.names

    @property
    def weights_id(self) -> str:
        return self.header.weights

    @property
    def points(self) -> list[MapPoint]:
        return [
            MapPoint(name=name, x=x, y=y, surname=famous_entry(name).surname, matched=name in self.header.matched)
            for name, (x, y) in zip(self.names, self.places.astype(float).round(4).tolist(), strict=True)
        ]

    def find(self, text: str) -> str:
        """Return the master whose name has these words, in any order and case, and with or without accents.

        Raises UnknownMaster if there is not just one.
        """
        wanted, known = parse_name(text), {name: name for name in self.names}
        known |= {alias: name for name, alias in ALIASES.items() if name in known}
        fits = [spelt for spelt in known if has_words(parse_name(spelt), wanted)]
        exact = [spelt for spelt in fits if same_words(parse_name(spelt), wanted)]
        found = sorted(
            {known[spelt] for spelt in exact or fits}, key=lambda name: (name not in self.header.matched, name)
        )
        if len(found) == 1:
            return found[0]
        if found:
            raise UnknownMaster(f"more than one master has that name: {', '.join(found[:4])}")
        words = {word: name for name in (*self.names, *self.header.matched) for word in name.casefold().split()}
        longest = max(text.casefold().replace(",", " ").split(), key=len, default="")
        close = dict.fromkeys(words[word] for word in difflib.get_close_matches(longest, words, cutoff=0.7))
        raise UnknownMaster("no master has that name" + (f"; the nearest: {', '.join(close)}" if close else ""))

    def preference(self, name: str) -> Array:
        preference: Array = self.preferences[self.names.index(self.find(name))]
        return preference

    def confidence(self, moves: float, lead: float | None, similarity: float = 1) -> tuple[float, Sureness]:
        """Return how often a match holds up, given its `lead_of` or not. A game counts GAME_MOVES moves at most."""
        header = self.header
        usual, middle, slope = (
            float(np.interp(np.log(max(moves, 1)), np.log(header.moves), each or np.zeros(len(header.moves))))
            for each in (header.confidence, header.leads, header.slopes)
        )
        odds = usual if lead is None else usual * math.exp(min(slope * (lead - middle), _MAX_SHIFT))
        confidence = odds / (odds + 1 - usual)
        can_be_sure = moves > GAME_MOVES and similarity >= _MIN_SIMILARITY
        sureness = next(word for floor, word in _SURENESS if confidence * can_be_sure >= floor)
        return round(confidence, 3), sureness if moves >= _MIN_MOVES else "too early to tell"

    def place(self, name: str, similarities: Array) -> MapPoint:
        x, y = among_nearest(similarities, self.places[[self.names.index(each) for each in self.header.matched]])
        return MapPoint(name=name, x=round(x, 4), y=round(y, 4))


def lead_of(similarities: Array) -> Array:
    """Return how far the first master is ahead of the fourth, who would push them out of the top three."""
    best = np.sort(similarities)[..., -4:]
    lead: Array = best[..., -1] - best[..., 0]
    return lead


def among_nearest(similarities: Array, places: Array) -> Array:
    """Return a place between the three nearest masters, closest to the first."""
    place: Array = np.array([0.7, 0.2, 0.1]) @ places[np.argsort(-similarities)[:3]]
    return place


@cache
def _load(folder: Path) -> Gallery:
    with safe_open(location.weights_file(folder, FILE), "np") as file:
        header = json.loads(file.metadata()["plyprint"])
        if (header["format"], header["weights"]) != (FORMAT, location.weights_id(folder)):
            raise UserError(
                f"the gallery in {folder} was not made by this release for the weights beside it; "
                "run `plyprint rebuild`"
            )

        def read(name: str) -> Array:
            array: Array = file.get_tensor(name)
            return array if name == "facts" else array.astype(np.float32)

        return Gallery(GalleryHeader(**header), MatchSpace(*map(read, _SPACE)), read("preferences"), read("places"))
