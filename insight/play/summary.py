"""Summarises one player's game for the bot's comments. It does not import torch."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from games.game import Game, Side
from insight.access import REFRESH_MOVES, master_names
from insight.live.overlay import describe
from insight.live.records import unpack
from insight.schema.game import LikelyMove
from insight.schema.match import StyleMatch, Sureness
from insight.style.habits import HABITS
from insight.style.tally import Tally
from insight.style.traits import MIN_COUNT, z_scores

MIN_LEANING = 0.8  # standard deviations


class SummaryRequest(BaseModel):
    game: Game
    colour: int = Field(ge=0, le=1)


class Checkpoint(BaseModel):
    masters: list[str]
    sureness: Sureness  # it depends on the number of moves alone, so it gives nothing away


class HabitCount(BaseModel):
    """How often a habit showed in this game, and how often the model expected it in the same positions."""

    key: str
    observed: int
    expected: float


class Findings(BaseModel):
    moves: int
    style: StyleMatch
    leanings: list[HabitCount]  # strongest first
    rarest_ply: int
    rarest: LikelyMove
    instead: LikelyMove  # the likeliest move in that position


class GameSummary(BaseModel):
    checkpoints: dict[int, Checkpoint] = {}  # by the player's move: 5, 10, 15, ...
    findings: Findings | None = None  # only once the game is over


def summarise_side(game: Game, colour: int, records: Sequence[bytes]) -> GameSummary:
    plies = range(colour, len(game.moves), 2)
    checkpoints = {}
    for move in range(REFRESH_MOVES, len(plies) + 1, REFRESH_MOVES):
        so_far = records[: plies[move - 1] + 2]
        if side := describe(game, so_far[-1:], len(so_far) - 1)[0].mover:
            checkpoints[move] = Checkpoint(
                masters=master_names(Side(game, colour), so_far), sureness=side.style.sureness
            )
    findings = _findings(game, plies, records) if game.finished and plies else None
    return GameSummary(checkpoints=checkpoints, findings=findings)


def _findings(game: Game, plies: range, records: Sequence[bytes]) -> Findings:
    last = records[plies[-1] + 1]
    ply = min(plies, key=lambda ply: unpack(records[ply + 1])[0].p)
    before, after = describe(game, records[ply : ply + 2], ply)
    side, tally = describe(game, [last], plies[-1] + 1)[0].mover, Tally.of(unpack(last)[0].tally)
    assert side and after.last
    z = abs(z_scores(tally)) * (np.maximum(tally.observed, tally.expected) >= MIN_COUNT)
    leanings = [
        HabitCount(key=HABITS[habit].key, observed=round(tally.observed[habit]), expected=tally.expected[habit])
        for habit in np.argsort(-z).tolist()
        if z[habit] >= MIN_LEANING
    ]
    return Findings(
        moves=side.moves,
        style=side.style,
        leanings=leanings,
        rarest_ply=ply,
        rarest=after.last,
        instead=before.likely[0],
    )
