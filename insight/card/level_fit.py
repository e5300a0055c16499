"""Fits the level to players of known rating: the network's features on many, and the engine's on fewer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from games.engine.pool import EnginePool
from games.errors import UserError
from games.game import Game, Player, Side
from insight.card import level
from insight.card.level import ENGINE_PLIES, FIDE, SCALES, CurveFamily, LevelModel, ScaleCurve, features_of, scale_of
from insight.card.table import move_table, positions_of
from models.features.game_arrays import NO_CLOCK, SITES, Array, GameArrays, SideMoves
from models.features.move_codes import UCI
from models.identify.cohort import Cohort, scramble
from models.inference.predictor import EncodedMoves, Predictor, legal_arrays
from models.training.prepare import Progress

PLAYERS, GAMES = 100, 12  # for the network's features: on each scale, and of each player
MIN_GAMES = 6
MIN_PLAYERS = 4
MIN_ENGINE_PLAYERS = 30
_BAND = 300  # rating points; a band's share of a scale's sample goes by the root of its size
_OUTLIER = 6  # median errors; such an account has had help, or a rating that was not yet its own
_RIDGE = (1, 10, 50)  # in players, for each power: a scale with fewer mostly follows the others


class RatedGames(NamedTuple):
    """One player's games on one scale."""

    scale: str
    rating: float
    table: Array


def sample_players(
    cohort: Cohort, players: int = PLAYERS, games: int = GAMES, min_games: int = MIN_GAMES
) -> list[list[Side]]:
    """Return up to so many players of each scale, and thrice that over the board, with their rated games on it."""
    arrays, strata = cohort.arrays, defaultdict(list)
    at = cohort.sides // 2, cohort.sides % 2
    cohort = cohort.keeping(~np.isnan(arrays.info["rating"][at]) & ~(arrays.duration(*at) < 30))  # no ultrabullet
    cohort = cohort.only(cohort.counts >= min_games)
    clocks = np.stack(
        [arrays.info["site"][cohort.sides // 2], np.nan_to_num(arrays.duration(cohort.sides // 2, cohort.sides % 2))], 1
    )
    kinds, which = np.unique(clocks, axis=0, return_inverse=True)
    names = np.array([scale_of(Game(site=SITES[int(site)], base=base or None)).fitted for site, base in kinds])[which]
    ratings = arrays.info["rating"][cohort.sides // 2, cohort.sides % 2]
    each = np.split(np.arange(len(names)), cohort.firsts[1:])
    for player in np.argsort(scramble(cohort.players)):
        own = each[player]
        ((name, count),) = Counter(names[own].tolist()).most_common(1)
        if count >= min_games:
            own = own[names[own] == name][:games]
            strata[name, int(np.median(ratings[own]) // _BAND)].append(cohort.sides[own])
    turns = sorted(((n + 0.5) / len(each) ** 0.5, n, key) for key, each in strata.items() for n in range(len(each)))
    found: dict[str, list[list[Side]]] = defaultdict(list)
    for _, turn, (name, band) in turns:
        if len(found[name]) < players * (3 if name == FIDE else 1):
            found[name].append([_side(arrays, side) for side in strata[name, band][turn]])
    return [sides for each in found.values() for sides in each]


def rated_games(
    predictor: Predictor, pool: EnginePool | None, players: Sequence[Sequence[Side]], progress: Progress
) -> Iterator[RatedGames]:
    """Yield each player's move table, with the engine's values in ENGINE_PLIES if there is a pool."""
    for done, sides in enumerate(players, 1):
        arrays = legal_arrays([side.game for side in sides])
        games, plies = np.array([(game, ply) for game, side in enumerate(sides) for ply in side.plies]).T
        checked, tables = np.isin(plies, ENGINE_PLIES) & (pool is not None), []
        for part in filter(np.any, (~checked, checked)):
            moves = SideMoves(np.arange(len(sides)), np.bincount(games[part]), games[part], plies[part])
            encoded, values = EncodedMoves.of(predictor.move_net, predictor.device_config, arrays, moves), None
            if pool and part is checked:
                values = pool.values(np.array([it for side in sides for it in positions_of(side)])[part].tolist())
            tables.append(move_table(predictor, encoded, values))
        rating = float(np.median([side.player.rating or 0 for side in sides]))
        yield RatedGames(scale_of(sides[0].game).fitted, rating, np.concatenate(tables))
        progress(f"weighing players' moves{' with the engine' * bool(pool)}", done, len(players))


def fit_level(moves_id: str, many: Iterable[RatedGames], checked: Iterable[RatedGames] = ()) -> LevelModel:
    """Fit the network's features to `many`, and the engine's to `checked` if they are enough. Raises UserError."""
    wide, narrow = [_Summary.of(it) for it in many], [_Summary.of(it) for it in checked]
    narrow = [it for it in narrow if not np.isnan(it.means).any()]
    if len(wide) < MIN_PLAYERS:
        raise UserError(f"a level needs {MIN_PLAYERS} players with {MIN_GAMES} rated games at one site and speed")
    families = []
    for scales in (SCALES[:1], SCALES[1:]):
        own = [it for it in wide if it.scale in scales]
        samples = own if len(own) >= MIN_PLAYERS else wide, [it for it in narrow if it.scale in scales]
        families.append(_fit_family(scales, *map(_Sample.of, samples)))
    return LevelModel(moves=moves_id, families=families)


def _fit_family(scales: Sequence[str], wide: "_Sample", narrow: "_Sample") -> CurveFamily:
    errors = abs(wide.means[:, 0] - wide.design @ _regress(wide.design, wide.means[:, 0]))
    wide = _Sample(*(column[errors <= _OUTLIER * np.median(errors)] for column in wide))
    curves, within = _regress(wide.design, wide.means[:, :1]), wide.within[:1, :1]
    between = _between(wide.means[:, :1] - wide.design @ curves, within, wide.moves)
    if len(narrow.ratings) >= MIN_ENGINE_PLAYERS:
        # Only what the engine adds to the network is fitted to the fewer players, so that the scales stay in place.
        mix = np.eye(level.FEATURES)
        mix[1:, 0] = narrow.within[0, 1:] / narrow.within[0, 0]
        unmix = np.linalg.inv(mix)
        means, apart = narrow.means @ unmix.T, unmix @ narrow.within @ unmix.T
        curves = np.concatenate([curves, _regress(narrow.design, means[:, 1:])], 1)
        spread = _between(means - narrow.design @ curves, apart, narrow.moves)
        spread[:1, :1], apart[:1, :1] = between, within
        curves, between, within = curves @ mix.T, mix @ _positive(spread, apart) @ mix.T, mix @ apart @ mix.T
    found = {}
    for scale in scales:
        ratings = wide.ratings[wide.scales == scale] if (wide.scales == scale).sum() >= MIN_PLAYERS else wide.ratings
        coefficients = np.tensordot(_groups(scale), curves.reshape(-1, 3, curves.shape[1]), 1)
        found[scale] = ScaleCurve(rating=float(np.median(ratings)), coefficients=coefficients.tolist())
    return CurveFamily(curves=found, between=between.tolist(), within=within.tolist())


class _Summary(NamedTuple):
    """What the fit keeps of one player."""

    scale: str
    rating: float
    moves: int
    means: Array
    gap: Array  # between the features of two halves of their games, scaled to the spread of one move

    @classmethod
    def of(cls, player: RatedGames) -> "_Summary":
        table, odd = player.table, player.table["side"] % 2 == 1
        gap = (features_of(table[odd]) - features_of(table[~odd])) / (1 / odd.sum() + 1 / (~odd).sum()) ** 0.5
        return cls(player.scale, player.rating, len(table), features_of(table), np.nan_to_num(gap))


class _Sample(NamedTuple):
    scales: Array
    ratings: Array
    moves: Array
    means: Array  # [players, features]
    gaps: Array

    @classmethod
    def of(cls, players: Sequence[_Summary]) -> "_Sample":
        return cls(*(np.array([player[at] for player in players]) for at in range(len(cls._fields))))

    @property
    def within(self) -> Array:
        covariance: Array = self.gaps.T @ self.gaps / len(self.gaps) + 1e-9 * np.eye(level.FEATURES)
        return covariance

    @property
    def design(self) -> Array:
        rows = zip(self.scales, level.powers(self.ratings), strict=True)
        return np.array([np.kron(_groups(scale), powers) for scale, powers in rows])


def _groups(scale: str) -> Array:
    """A scale's curve is the sum of one for all scales, and one each for its site, its speed and itself."""
    shared = (word in scale for word in ("chess.com", "bullet", "blitz"))
    return np.array([True, *shared, *(scale == other for other in SCALES)], float)


def _regress(design: Array, targets: Array) -> Array:
    penalty = np.diag([1e-6, 1e-6, 1, *_RIDGE * (design.shape[1] // 3 - 1)])
    return np.linalg.solve(design.T @ design + penalty, design.T @ targets)


def _between(residuals: Array, within: Array, moves: Array) -> Array:
    return _positive(residuals.T @ residuals / len(residuals) - within * np.mean(1 / moves), within)


def _positive(between: Array, within: Array) -> Array:
    """Return the covariance with no direction in which players differ less than the means of 3,000 moves do."""
    root = np.linalg.cholesky(within)
    variances, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, between).T))
    positive: Array = root @ axes @ np.diag(variances.clip(1 / 3000)) @ axes.T @ root.T
    return positive


def _side(arrays: GameArrays, side: int) -> Side:
    (number, colour), info = divmod(int(side), 2), arrays.info[side // 2]
    plies = slice(*arrays.starts[number : number + 2])
    white, black = (Player(rating=None if np.isnan(rating) else int(rating)) for rating in info["rating"])
    base = None if np.isnan(info["base"][colour]) else float(info["base"][colour])
    game = Game(
        white=white,
        black=black,
        moves=tuple(UCI[code] for code in arrays.moves[plies].tolist()),
        clocks=tuple(None if clock == NO_CLOCK else clock for clock in arrays.clocks[plies].tolist()),
        base=base,
        increment=float(info["increment"][colour]),
        site=SITES[info["site"]],
    )
    return Side(game, colour)
