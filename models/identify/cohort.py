"""A set of players with their games, which are shuffled in the same way in every run."""

from dataclasses import dataclass, replace

import numpy as np

from models.features.game_arrays import SITES, Array, GameArrays, ranges

LONG_GAME = 40  # plies
MASTER_RATING = 2300
SPEED_LIMITS = (180, 480, 1500)  # seconds of `duration` at which bullet, blitz and rapid end
_CHUNK = 1_000_000


def scramble(numbers: Array) -> Array:
    """Hash each number to a uint64 with SplitMix64's mixing step."""
    x: Array = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    x ^= x >> np.uint64(31)
    return x


@dataclass(frozen=True)
class Cohort:
    arrays: GameArrays
    players: Array  # indices into `arrays.names`
    counts: Array  # games of each player
    sides: Array  # 2 * game + colour, one player after another

    @classmethod
    def of(cls, arrays: GameArrays, wanted: Array, max_games: int, min_plies: int = LONG_GAME) -> "Cohort":
        """Take up to `max_games` games of each player in `wanted`, a mask over `arrays.names`."""
        wanted, kept = np.append(wanted, False), np.zeros(0, np.int64)
        for first in range(0, len(arrays), _CHUNK):
            games = np.arange(first, min(first + _CHUNK, len(arrays)))
            sides = (2 * games[arrays.plies(games) >= min_plies, None] + np.arange(2)).ravel()
            sides = np.concatenate([kept, sides[wanted[arrays.info["player"][sides // 2, sides % 2]]]])
            owners = arrays.info["player"][sides // 2, sides % 2]
            players, counts = np.unique(owners, return_counts=True)
            kept = sides[np.lexsort((scramble(sides), owners))][
                ranges(np.cumsum(counts) - counts, counts.clip(0, max_games))[1]
            ]
        return cls(arrays, players, counts.clip(0, max_games), kept)

    def __len__(self) -> int:
        return len(self.players)

    @property
    def names(self) -> list[str]:
        return [self.arrays.names[player] for player in self.players]

    @property
    def firsts(self) -> Array:
        firsts: Array = np.cumsum(self.counts) - self.counts
        return firsts

    @property
    def owners(self) -> Array:
        """Return the index in this cohort of each side's player."""
        return np.repeat(np.arange(len(self)), self.counts)

    def each(self) -> list[Array]:
        return np.split(self.sides, self.firsts[1:]) if len(self) else []

    def only(self, mask: Array) -> "Cohort":
        """Keep the players that `mask` selects."""
        return Cohort(self.arrays, self.players[mask], self.counts[mask], self.sides[mask[self.owners]])

    def games(self, first: int | Array, end: int | Array) -> "Cohort":
        """Keep the games `first:end` of each player."""
        counts = (np.minimum(self.counts, end) - first).clip(0)
        return replace(self, counts=counts, sides=self.sides[ranges(self.firsts + first, counts)[1]])

    def keeping(self, mask: Array) -> "Cohort":
        """Keep the sides that `mask` selects."""
        return replace(self, counts=np.bincount(self.owners[mask], minlength=len(self)), sides=self.sides[mask])

    def as_colour(self, colour: int) -> "Cohort":
        return self.keeping(self.sides % 2 == colour)

    def sorted_by(self, keys: Array) -> "Cohort":
        """Order each player's games by `keys`, which has a value for each side."""
        return replace(self, sides=self.sides[np.lexsort((keys, self.owners))])

    def draws(self, games: int, times: int, rng: np.random.Generator) -> Array:
        """Draw `games` indices into `sides`, `times` over for each player who has that many: [draws, games]."""
        enough = [(first, count) for first, count in zip(self.firsts, self.counts, strict=True) if count >= games]
        return np.array([first + rng.permutation(count)[:games] for _ in range(times) for first, count in enough])

    def mean(self, values: Array) -> Array:
        """Average per-side values for each player. Every player must have a game."""
        means: Array = (np.add.reduceat(values, self.firsts).T / self.counts.astype(np.float32)).T
        return means

    def median(self, values: Array) -> Array:
        known = (part[~np.isnan(part)] for part in np.split(values, self.firsts[1:]))
        return np.array([np.median(part) if len(part) else np.nan for part in known])[: len(self)]

    @property
    def rating(self) -> Array:
        return self.median(self.arrays.info["rating"][self.sides // 2, self.sides % 2])

    @property
    def duration(self) -> Array:
        return self.median(self.arrays.duration(self.sides // 2, self.sides % 2))

    @property
    def speed(self) -> Array:
        """Return the band of SPEED_LIMITS in which each player has most games. Unknown counts as slow."""
        bands = np.digitize(self.arrays.duration(self.sides // 2, self.sides % 2), SPEED_LIMITS)
        speeds: Array = self.mean(np.eye(len(SPEED_LIMITS) + 1)[bands]).argmax(1)
        return speeds

    @property
    def in_clubs(self) -> Array:
        """Return a mask of the over-the-board players who are rated below a master."""
        mask: Array = self.plays_on("otb") & (self.rating < MASTER_RATING)
        return mask

    def plays_on(self, site: str) -> Array:
        return self.mean((self.arrays.info["site"][self.sides // 2] == SITES.index(site)).astype(float)) > 0.5
