"""Matches a player to the masters, from many finished games or during one. It does not import torch."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from games.game import Game, Side
from insight.masters.boards import codes_of
from insight.masters.book import Books
from insight.masters.facts import PLIES, half_of
from insight.masters.famous import famous_entry
from insight.masters.positions import PlayerPositions
from insight.masters.reasons import Explainer
from insight.schema.match import MapPoint, Match, StyleMatch, Sureness
from insight.style.gallery import GAME_MOVES, Gallery, lead_of
from models.features.game_arrays import Array
from models.inference.checkpoints import checkpoint

PROFILE_MOVES = 4 * GAME_MOVES  # the most that a profile weighs against a live game, which could otherwise not move it


class PlayerMatch(NamedTuple):
    style: StyleMatch
    place: MapPoint
    prior: list[float]  # for `live_match`: the similarity to each master, and the number of moves behind them


def player_match(player: str, sides: Sequence[Side], vectors: Array, folder: Path | None = None) -> PlayerMatch:
    """Match finished games, each with at least one move. `vectors` holds their style vectors [sides, size]."""
    gallery, moves = Gallery.load(folder), np.array([min(len(side.plies), GAME_MOVES) for side in sides])
    counts = gallery.space.count([half_of(side) for side in sides]).sum(0)
    similarities = gallery.space.similarities(counts, moves @ vectors / moves.sum())
    sure = gallery.confidence(moves.sum(), float(lead_of(similarities)), similarities.max())
    style = _style(gallery, similarities, sure, Explainer(gallery.space, sides, counts))
    positions, books = PlayerPositions(sides), Books.load(folder)
    for master in style.masters:
        master.positions = positions.like(master.name, books)
    return PlayerMatch(style, gallery.place(player, similarities), [*similarities.tolist(), float(moves.sum())])


def live_match(side: Side, moves: int, vector: Array, prior: Sequence[float] = ()) -> StyleMatch:
    """Match a side after `moves` moves, starting from a profile's `prior`. The result is shared: do not change it.

    `vector` is the style vector at the last checkpoint, and no later move counts.
    """
    moves, packed = checkpoint(moves), bytes(vector.astype(np.float32).data)
    played = side.game.moves[: min(2 * moves - 1 + side.colour, PLIES)]
    return _live(Gallery.load(), played, side.colour, moves, packed, tuple(prior))


@lru_cache(4096)
def _live(
    gallery: Gallery, played: tuple[str, ...], colour: int, moves: int, vector: bytes, prior: tuple[float, ...]
) -> StyleMatch:
    side, space = Side(Game.model_construct(moves=played), colour), gallery.space
    counts = _counts(gallery, played, colour).toarray()[0]
    similarities = space.similarities(counts, np.frombuffer(vector, np.float32))
    evidence, lead, nearest = float(min(moves, GAME_MOVES)), None, 1.0
    if from_profile := len(prior) == len(similarities) + 1:
        profile = np.array(prior[:-1])
        # A player is told the sureness during the game, so it goes by their profile and not by this game.
        lead, nearest = float(lead_of(profile)), profile.max()
        similarities, evidence = blend(similarities, evidence, profile, prior[-1])
    sure = gallery.confidence(evidence, lead, nearest)
    style = _style(gallery, similarities, sure, Explainer(space, [side], counts), explained=1)
    return style.model_copy(update={"from_profile": from_profile})


@lru_cache(4096)
def _counts(gallery: Gallery, played: tuple[str, ...], colour: int) -> sparse.csr_array:
    """Count a side's facts. Games share their openings, and a long one has no new facts after its first PLIES."""
    return gallery.space.count([(codes_of(played), colour)])


def blend(game: Array, moves: float, profile: Array, profile_moves: float) -> tuple[Array, float]:
    """Move a profile's similarities towards a game's. Also return the number of moves that would be as reliable."""
    share = moves / (moves + min(profile_moves, PROFILE_MOVES))
    return share * game + (1 - share) * profile, 1 / (share**2 / moves + (1 - share) ** 2 / profile_moves)


def _style(
    gallery: Gallery, similarities: Array, sure: tuple[float, Sureness], explainer: Explainer, explained: int = 3
) -> StyleMatch:
    masters = []
    for rank, index in enumerate(np.argsort(-similarities)[:3].tolist()):
        name = gallery.header.matched[index]
        entry, similarity = famous_entry(name), round(float(similarities[index]), 4)
        reasons = explainer.reasons(index, entry.surname) if rank < explained else []
        masters.append(Match(name=name, similarity=similarity, reasons=reasons, **entry._asdict()))
    briefs = [reason.brief for reason in masters[0].reasons[:2]]
    why = (
        re.sub(r"^(Both play the .*) and play the ", r"\1 and the ", f"Both {' and '.join(briefs)}.") if briefs else ""
    )
    return StyleMatch(masters=masters, confidence=sure[0], sureness=sure[1], why=why)
