"""Puts the corpus's test players and held-out events through the review's own steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fairplay.calibration import sample
from fairplay.report.schema import FieldCheck, Screening, Trigger
from fairplay.stats import identity
from fairplay.stats.field import field_check
from fairplay.stats.judge import Judge, Verdict
from fairplay.stats.norms import game_sets
from fairplay.stats.positions import PositionSet
from fairplay.stats.rating import mean_rating
from fairplay.stats.turns import has_enough_data, screened
from games.game import Side

SET = 9  # games, as in a typical event
PLAYERS, EVENTS = 100, 12  # limited by engine time


class GameSet(NamedTuple):
    """Consecutive games of one player, which are reviewed as if they were an event."""

    subject: "Subject"
    numbers: range
    positions: PositionSet

    @property
    def sides(self) -> list[Side]:
        return [self.subject.player.sides[number] for number in self.numbers]

    def screen(self) -> Verdict:
        return self.subject.judge.screen(self.positions, self.sides)

    def decide(self, field: FieldCheck | None = None) -> Verdict:
        """Run the likelihood test without earlier games, which could only lower the score."""
        return self.subject.judge.decide(self.positions, self.sides, (), field)

    def same_player(self, account: "Subject") -> float | None:
        """Return the z-score of these games against the other games of `account`."""
        event = [number for number in self.subject.comparable if number in self.numbers][-identity.MAX_EVENT :]
        earlier = [number for number in account.comparable if number not in self.numbers][: identity.MAX_EARLIER]
        found, norm = (
            identity.contrast(self.subject.styles.take(event), account.styles.take(earlier)),
            account.judge.params.identity,
        )
        return norm.z(found) if found and norm else None

    def scores(self, field: FieldCheck | None = None) -> dict[Trigger, float]:
        """Return the scores that a whole review compares with its thresholds."""
        timed = self.subject.judge.statistics(self.positions).get("think_time")
        same = self.same_player(self.subject) if self.subject.player.others else None
        return {"likelihood": self.decide(field).z(), "same_player": same or 0, "think_time": timed.z if timed else 0}


@dataclass(eq=False)
class Subject:
    player: sample.CorpusPlayer
    judge: Judge

    @cached_property
    def positions(self) -> PositionSet:
        return screened(self.player.sides, self.judge.engines, self.judge.predictor)[0]

    @cached_property
    def rating(self) -> float:
        return mean_rating(self.player.sides)

    @cached_property
    def styles(self) -> identity.Styles:
        return identity.styles_of([*self.player.sides, *self.player.earlier], self.judge.predictor)

    @cached_property
    def comparable(self) -> list[int]:
        """Return the numbers of the games that are long enough for the same-player test."""
        return [n for n, side in enumerate([*self.player.sides, *self.player.earlier]) if identity.usable([side])]

    def sets(self, size: int | None = None) -> list[GameSet]:
        """Split the games into sets of `size`, or give them all as one. Sets with too little data are not judged."""
        size = size or len(self.player.sides)
        masks = game_sets(self.positions, size, len(self.player.sides))
        sets = (GameSet(self, range(n * size, (n + 1) * size), self.positions.where(it)) for n, it in enumerate(masks))
        return [each for each in sets if has_enough_data(each.positions)]


class Trial(NamedTuple):
    judge: Judge
    players: list[Subject]
    events: list[list[Subject]]
    bots: list[Subject]

    @classmethod
    def of(cls, corpus: Path, judge: Judge) -> "Trial":
        def subjects(players: Sequence[sample.CorpusPlayer]) -> list[Subject]:
            return [Subject(player, judge) for player in players]

        events = [subjects(players) for players in sample.training_players(corpus)[1][:EVENTS]]
        players, bots = sample.held_out_players(corpus)[:PLAYERS], sample.strong_bots(corpus, SET)
        return cls(judge, subjects(players), events, subjects(bots))


def sets_of(subjects: Sequence[Subject], size: int | None = None) -> list[GameSet]:
    return [each for subject in subjects for each in subject.sets(size)]


def field_of(scores: Sequence[float]) -> FieldCheck:
    field = field_check([Screening(score=score) for score in scores])
    assert field
    return field
