"""Matches a player to the masters, from many finished games or during one. It does not import torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from games.game import Side
from insight.schema.match import MapPoint, StyleMatch
from insight.style.gallery import GAME_MOVES, Gallery
from models.features.game_arrays import Array


class PlayerMatch(NamedTuple):
    style: StyleMatch
    place: MapPoint
    prior: list[float]  # for `live_match`; it is a raw vector, so it never leaves the server


def player_match(player: str, sides: Sequence[Side], vectors: Array, folder: Path | None = None) -> PlayerMatch:
    """Match finished games, each with at least one move. `vectors` holds their style vectors [sides, size]."""
    gallery, moves = Gallery.load(folder), np.array([min(len(side.plies), GAME_MOVES) for side in sides])
    mean = moves @ vectors / moves.sum()
    names, similarities = gallery.nearest(mean[None])
    style = gallery.match(names[0], similarities[0], int(moves.sum()))
    return PlayerMatch(style, gallery.place(player, mean), [*mean.tolist(), float(moves.sum())])


def live_match(side: Side, moves: int, vector: Array, prior: Sequence[float] = ()) -> StyleMatch:
    """Match a side's first `moves` moves, whose style vector is given, starting from a profile's `prior`."""
    gallery, moves = Gallery.load(), min(moves, GAME_MOVES, len(side.plies))
    if known := len(prior) == len(vector) + 1:
        vector = (moves * vector + prior[-1] * np.array(prior[:-1])) / (moves + prior[-1])
        moves += int(prior[-1])
    names, similarities = gallery.nearest(vector[None])
    return gallery.match(names[0], similarities[0], moves).model_copy(update={"from_profile": known})
