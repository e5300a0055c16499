"""Measures the level, the habits and the leaks of a card on test players."""

from collections.abc import Iterator, Sequence

import numpy as np

from insight.card.examples import habits_of
from insight.card.leaks import find_leaks, position_kinds
from insight.card.level import SCALES, Z_80, LevelModel, features_of
from insight.card.level_fit import RatedGames
from insight.card.table import KEYS, each_position_once
from insight.style.habits import HABITS
from models.features.game_arrays import Array
from plyprint.evaluation.models.figures import Figure, mean_of

SECTION = "Level, habits and leaks"
GAMES = 20
MIN_PLAYERS = 5  # of a scale or a band, for its bias
_BANDS = {"under 1500": (0, 1500), "1500 to 2199": (1500, 2200), "2200 and up": (2200, 9999)}


def level_figures(model: LevelModel, players: Sequence[RatedGames], how: str) -> Iterator[Figure]:
    ratings, scales = np.array([it.rating for it in players]), np.array([it.scale for it in players])
    for games in (5, GAMES) if players else ():
        tables = [it.table[it.table["side"] < games] for it in players]
        means, deviations = np.array(
            [
                model.posterior(features_of(table), len(table), scale)
                for table, scale in zip(tables, scales, strict=True)
            ]
        ).T
        name = f"Level from {games} games, {how}"
        yield from _mean(f"{name}: mean error", abs(means - ratings), ".0f")
        yield from _mean(f"{name}: rating inside the 80% interval", abs(means - ratings) <= Z_80 * deviations)
        groups = {scale: scales == scale for scale in SCALES}
        groups |= {f"rated {band}": (low <= ratings) & (ratings < high) for band, (low, high) in _BANDS.items()}
        for group, mask in groups.items():
            if games == GAMES and mask.sum() >= MIN_PLAYERS:
                yield from _mean(f"{name}: bias, {group}", (means - ratings)[mask], "+.0f")


def habit_figures(players: Sequence[RatedGames]) -> Iterator[Figure]:
    repeats = []
    for player, (first, second) in enumerate(_halves(it.table) for it in players):
        second = each_position_once(second)
        gaps = (second["shows"] - second["rates"]).sum(0)
        repeats += [(player, gaps[KEYS.index(it.key)] * it.z > 0) for it in habits_of(first, HABITS, rated=True)]
    yield from _repeats("A habit from half of the games points the same way in the other half", repeats, len(players))


def leak_figures(players: Sequence[RatedGames]) -> Iterator[Figure]:
    tables = [each_position_once(it.table[~np.isnan(it.table["level"][:, -1])]) for it in players]  # the engine's
    yield from _mean("Players with a leak", np.array([bool(find_leaks(table)) for table in tables]))
    repeats = []
    for player, table in enumerate(tables):
        for first, second in (_halves(table), _halves(table)[::-1]):
            excess = {it.name: (second["loss"] - second["peers"])[it.mask].sum() for it in position_kinds(second)}
            repeats += [(player, excess[kind.name] > 0) for kind, _ in find_leaks(first)]
    yield from _repeats(
        "A leak from half of the games costs more than it does peers in the other half", repeats, len(players)
    )


def _halves(table: Array) -> tuple[Array, Array]:
    return table[table["side"] % 2 == 0], table[table["side"] % 2 == 1]


def _mean(name: str, values: Array, form: str = ".1%") -> list[Figure]:
    return mean_of(SECTION, name, values, np.arange(len(values)), f"{len(values)} players", form)


def _repeats(name: str, repeats: Sequence[tuple[int, bool]], players: int) -> list[Figure]:
    who, held = np.array(repeats, int).reshape(-1, 2).T
    return mean_of(SECTION, name, held, who, f"{len(held)} found in {players} players")
