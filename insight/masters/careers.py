"""Picks each named master's games out of a corpus."""

import re
from dataclasses import dataclass, replace

import numpy as np

from insight.masters.facts import PLIES, Half
from insight.masters.famous import FAMOUS
from models.features.game_arrays import Array, GameArrays
from models.identify.cohort import Cohort
from models.training.corpus import Corpus

MIN_GAMES = 50  # of a master, to be in the gallery
MAX_GAMES = 1500
_A_YEAR = 80  # games at most in a long career, or recent years of online blitz would drown the rest
_CAREER_YEARS = 40  # a game further than this from the middle of a career is a namesake's
_ANONYMOUS = re.compile(r"[a-z]\d+")


@dataclass(frozen=True)
class Career:
    """A master's games, in a shuffled order."""

    name: str
    cohort: Cohort  # of this one player

    @property
    def years(self) -> Array:
        """Return each game's year, or 0 if it is unknown."""
        years: Array = self.cohort.arrays.info["month"][self.cohort.sides // 2] // 12
        return years

    def split(self) -> tuple["Career", "Career"]:
        """Return the games that the match learns from, and those that are held out to measure it."""
        held = is_held_out(self.years)
        if (~held).sum() < MIN_GAMES // 2:
            held = np.zeros_like(held)
        return replace(self, cohort=self.cohort.keeping(~held)), replace(self, cohort=self.cohort.keeping(held))


def is_held_out(years: Array) -> Array:
    """Hold out every fourth year whole, since the games of one event share their openings."""
    held: Array = (years > 0) & (years % 4 == 0)
    return held


def careers(corpus: Corpus) -> list[Career]:
    found = []
    for players in (corpus.training_players, corpus.test_players):
        named = np.zeros(len(players.arrays.names), bool)
        if len(players):
            named[players.players] = players.plays_on("otb") & [not _ANONYMOUS.fullmatch(n) for n in players.names]
        everything = Cohort.of(players.arrays, named, len(players.arrays))
        for name, player, sides in zip(everything.names, everything.players, everything.each(), strict=True):
            cohort = Cohort(players.arrays, np.array([player]), np.array([len(sides)]), sides)
            cohort = cohort.keeping(_evenly(Career(name, cohort).years)).games(0, MAX_GAMES)
            if len(cohort.sides) >= MIN_GAMES:
                found.append(Career(name, cohort))
    return sorted(found, key=lambda career: career.name)


def famous(everyone: list[Career]) -> list[Career]:
    """Return the masters to match against. In a corpus of other people, they are those with the most games."""
    known = [career for career in everyone if career.name in FAMOUS]
    return known if len(known) >= 3 else sorted(everyone, key=lambda career: -len(career.years))[: len(FAMOUS)]


def halves(arrays: GameArrays, sides: Array, plies: int = PLIES) -> list[Half]:
    firsts, lengths = arrays.starts[sides // 2], arrays.plies(sides // 2).clip(0, plies)
    spans = zip(firsts.tolist(), lengths.tolist(), (sides % 2).tolist(), strict=True)
    return [(arrays.moves[first : first + length].tolist(), colour) for first, length, colour in spans]


def _evenly(years: Array) -> Array:
    """Return a mask that spreads the games over the years of a career."""
    dated, kept = years[years > 0], np.zeros(len(years), bool)
    for year in (each := np.unique(years)):
        if not year or abs(year - np.median(dated)) <= _CAREER_YEARS:
            kept[np.flatnonzero(years == year)[: max(_A_YEAR, MAX_GAMES // len(each))]] = True
    return kept
