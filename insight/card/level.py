"""Estimates a player's rating from their moves alone, on the scale of their site and speed. It does not import torch.

Four features of the moves change smoothly with rating. They scatter about that curve by player and, less with every
move, by chance. Bayes' rule turns them back into a rating with an interval.
"""

import math
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from games.errors import UserError
from games.game import Game
from insight.schema.profile import Level
from insight.style.tally import LEVELS
from models import location
from models.features.game_arrays import SITES, Array

FILE = "level.json"
Z_80 = 1.2816
PRIOR_DEVIATION = 900  # far wider than any site's players, so that the strong and the weak are not drawn to the middle
# A move's row has its log-probabilities at LEVELS, and then its `engine_columns`.
COLUMNS = 2 * len(LEVELS) + 2
FEATURES = 4  # only the first is known without the engine
ENGINE_PLIES = range(16, 120)  # the engine's features are taken here
SLOW_SECONDS = 1500

FIDE = "FIDE"
SPEEDS = {"Lichess": ("bullet", "blitz", "rapid", "classical"), "chess.com": ("bullet", "blitz", "rapid")}
SCALES = (FIDE, *(f"{site} {speed}" for site, speeds in SPEEDS.items() for speed in speeds))
_LIMITS = {"Lichess": (180, 480, SLOW_SECONDS), "chess.com": (180, 600)}  # of the base time plus 40 increments
_TOP = 2700, 2450  # online and over the board: above this, shallow searches hardly tell players apart
_FIDE_REFORM = "2024-03"
_GRID = np.arange(400.0, 3201, 20)
_WITHIN_LEVELS = _GRID[(LEVELS[0] <= _GRID) & (LEVELS[-1] >= _GRID)]
_POWERS = [np.vander((np.array(ratings) - 1750) / 1000, 5) for ratings in (_WITHIN_LEVELS, LEVELS)]
_SMOOTH = _POWERS[0] @ np.linalg.pinv(_POWERS[1])  # from values at LEVELS to a quartic through them
_SHARPNESS = 150  # in moves


class Scale(NamedTuple):
    name: str  # of the player's real ratings
    fitted: str  # the nearest of SCALES


class ScaleCurve(BaseModel, frozen=True):
    rating: float  # the middle of this scale's players
    coefficients: list[list[float]]  # of `powers`, for each feature


class CurveFamily(BaseModel, frozen=True):
    """Scales about whose curves the features scatter alike: those online, or that over the board."""

    curves: dict[str, ScaleCurve]
    between: list[list[float]]  # the covariance of players' features about their curve
    within: list[list[float]]  # that of one move's about its player's


class LevelModel(BaseModel, frozen=True):
    format: Literal[1] = 1
    moves: str  # the id of the MoveNet
    families: list[CurveFamily]

    def __hash__(self) -> int:
        return hash(self.moves)

    @staticmethod
    def load(folder: Path | None = None) -> "LevelModel":
        return _load(folder or location.weights_folder())

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json() + "\n")
        _load.cache_clear()

    @property
    def uses_engine(self) -> bool:
        return any(len(family.between) == FEATURES for family in self.families)

    def family_of(self, scale: str) -> CurveFamily:
        return next(family for family in self.families if scale in family.curves)

    def posterior(self, features: Array, moves: int, scale: str) -> tuple[float, float]:
        """Return the rating's mean and deviation. Features that are NaN, or were not fitted, are left out."""
        known = features[: len(self.family_of(scale).between)].tolist()
        used = tuple(at for at, value in enumerate(known) if not math.isnan(value))
        slopes, offsets = _log_density(self, scale, used, max(moves, 1))
        mean = (weights := _softmax(slopes @ [known[at] for at in used] + offsets)) @ _GRID
        return float(mean), float(weights @ (_GRID - mean) ** 2) ** 0.5

    def level(self, features: Array, moves: int, scale: str, date: str = "") -> Level:
        """Return the level, on the scale as it was at that date."""
        mean, deviation = self.posterior(features, moves, scale)
        ratings = [max(mean + z * deviation, 400) for z in (0, -Z_80, Z_80)]
        if scale == FIDE and date >= _FIDE_REFORM:
            ratings = [max(it, 0.6 * it + 800) for it in ratings]
        rating, low, high = (10 * round(it / 10) for it in ratings)
        return Level(rating=rating, low=low, high=high, scale=scale, or_more=mean >= _TOP[scale == FIDE])

    def of_one_game(self, log_likelihoods: Array, moves: int) -> Level:
        """Return the rough level of a live game's side, from the sums of its log-probabilities at LEVELS."""
        return self.level(np.array([_likeliest(log_likelihoods / moves)]), moves, "Lichess blitz")


@lru_cache(1024)
def _log_density(model: LevelModel, scale: str, used: tuple[int, ...], moves: int) -> tuple[Array, Array]:
    """Return the slopes and offsets that turn the used features into each rating's log-density, up to a constant."""
    family = model.family_of(scale)
    curve, noise = family.curves[scale], np.array(family.between) + np.array(family.within) / moves
    usual = (powers(_GRID) @ curve.coefficients)[:, used]
    slopes = usual @ np.linalg.inv(noise[np.ix_(used, used)])
    return slopes, -((slopes * usual).sum(1) + ((_GRID - curve.rating) / PRIOR_DEVIATION) ** 2) / 2


def scale_of(game: Game) -> Scale:
    """Return the game's scale. One from an unknown site counts as over the board unless it was fast."""
    seconds = None if game.base is None else game.base + 40 * game.increment
    if game.site == "otb" or (game.site == "unknown" and (seconds is None or seconds >= SLOW_SECONDS)):
        return Scale("Over the board" if game.site == "otb" else "Unknown site", FIDE)
    site = "chess.com" if game.site == "chess.com" else "Lichess"
    if game.speed == "correspondence":
        return Scale(f"{site} correspondence", f"{site} {SPEEDS[site][-1]}")
    if seconds is None:
        return Scale(
            f"{site} {game.speed or ''}".strip(), f"{site} {game.speed if game.speed in SPEEDS[site] else 'blitz'}"
        )
    speed = SPEEDS[site][np.digitize(seconds, _LIMITS[site])]
    if game.site == "unknown":
        return Scale(f"Unknown site, {speed}", f"{site} {speed}")
    is_ultra = site == "Lichess" and game.speed == "ultraBullet"
    return Scale(f"{site} {'ultrabullet' if is_ultra else speed}", f"{site} {speed}")


def scale_sites(sites: Array, durations: Array) -> Array:
    """Return the site of each position's scale, as `scale_of` does, by its index in SITES."""
    guess = np.where(durations < SLOW_SECONDS, SITES.index("lichess"), SITES.index("otb"))
    return np.where(sites == SITES.index("unknown"), guess, sites)


def before_reform(game: Game, rating: int) -> int:
    """Return a rating as the networks know it. In March 2024 FIDE closed 40% of each gap below 2000."""
    return min(rating, round((rating - 800) / 0.6)) if game.site == "otb" and game.date >= _FIDE_REFORM else rating


def engine_columns(log_probs: Array, losses: Array, played: Array, firsts: Array) -> Array:
    """Return the engine's columns for the moves in rows `played`: their checked `log_probs` at LEVELS, and two more.

    Those are the loss and the finding of the best move, less what a player of 2000 has in the same position.
    """
    outcomes = np.stack([losses.clip(0, 0.2), losses < 0.005], 1)
    usual = np.add.reduceat(np.exp(log_probs[:, LEVELS.index(2000), None]) * outcomes, firsts)
    return np.concatenate([log_probs[played], outcomes[played] - usual], 1)


def features_of(table: Array) -> Array:
    """Return the features of these rows of a move table. The engine's are NaN if it saw none of them.

    The first two are the ratings that explain the moves best, by the network and by its checked odds.
    """
    n, rows = len(LEVELS), table["level"].astype(float)
    checked = rows[np.isin(table["ply"], ENGINE_PLIES) & ~np.isnan(rows[:, -1]), n:]
    means = checked.mean(0) if len(checked) else np.full(n + 2, np.nan)
    return np.array([_likeliest(rows[:, :n].mean(0)), _likeliest(means[:n]), *means[n:]])


def powers(ratings: Array) -> Array:
    return np.vander((ratings - 1800) / 500, 3, increasing=True)


def _likeliest(mean_log_probs: Array) -> float:
    """Return, in thousands, a soft maximum over ratings of a mean log-probability that is given at LEVELS."""
    return float(_softmax(_SMOOTH @ (_SHARPNESS * mean_log_probs)) @ _WITHIN_LEVELS) / 1000


def _softmax(logits: Array) -> Array:
    weights: Array = np.exp(logits - logits.max())  # SciPy's is slow to import for the API
    return weights / float(weights.sum())


@cache
def _load(folder: Path) -> LevelModel:
    model = LevelModel.model_validate_json(location.weights_file(folder, FILE).read_bytes())
    if model.moves != location.moves_id(folder):
        raise UserError(f"the level in {folder} was not fitted to the weights beside it; run `plyprint rebuild`")
    return model
