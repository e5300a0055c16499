from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.classics import classic_games
from games.game import Game, Player, Side
from insight.live.overlay import describe
from insight.live.records import unpack
from insight.live.step import IllegalGame, LiveEngine, analyse
from models.features.move_codes import UCI
from models.inference.checkpoints import checkpoint
from models.inference.devices import DeviceConfig
from models.inference.policy import PolicyOutput
from tests.models.made_games import random_game

TOLERANCE = 0.02 if DeviceConfig.best().half else 1e-4


def timed(game, name):
    clocks = tuple(300 - 2.3 * ply for ply in range(len(game.moves)))
    return game.model_copy(update={"id": name, "base": 300, "clocks": clocks, "white": Player(rating=1500)})


def assert_from_scratch(predictor, game, records):
    """Against the whole-game passes, which share no cache or step with the engine."""
    assert len(records) == len(game.moves) + 1
    odds = [*predictor.game_probs([game])[0], predictor.next_probs(game)]
    for record, fresh, expected in zip(records, analyse(predictor, [game])[0], odds, strict=True):
        mover, prospects = unpack(record)
        assert dict(zip((UCI[code] for code in prospects.codes), prospects.probs, strict=True)) == pytest.approx(
            expected, abs=TOLERANCE
        )
        assert mover.tally == pytest.approx(unpack(fresh)[0].tally, abs=10 * TOLERANCE)
    for ply in range(max(1, len(records) - 2), len(records)):
        mover, colour = unpack(records[ply])[0], (ply - 1) % 2
        [vector] = predictor.game_vectors([Side(game.cut(2 * checkpoint(mover.moves)), colour)])
        assert mover.vector == pytest.approx(vector, abs=TOLERANCE)


EVENTS = st.lists(
    st.tuples(st.sampled_from([0, 1, 1, 1, 2, 7, 35, -1, -2, "restart"]), st.integers(1, 7)), min_size=4, max_size=14
)


@settings(max_examples=12)
@given(EVENTS)
def test_incremental_equals_from_scratch_through_repeats_gaps_takebacks_and_restarts(predictor, events):
    engine, games, stored = LiveEngine(predictor), {}, {}
    for number, (event, mask) in enumerate(events):
        if event == "restart":
            engine = LiveEngine(predictor)
            continue
        names = [name for bit, name in enumerate("abc") if mask >> bit & 1]
        for name in names:
            moves = games[name].moves if name in games else ()
            plies = min(110, max(0, len(moves) + event))
            games[name] = timed(random_game(f"{name}{number}", plies, start=moves[:plies]), name)
        for name, advance in zip(names, engine.step([games[name] for name in names]), strict=True):
            stored[name] = stored.get(name, [])[: advance.first] + advance.records
    for name, game in games.items():
        assert_from_scratch(predictor, game, stored[name])


def test_each_ply_costs_one_pass_however_long_the_game(predictor, monkeypatch):
    passes, original = [], PolicyOutput.at
    monkeypatch.setattr(
        PolicyOutput, "at", lambda *arguments: passes.append(len(arguments[-1])) or original(*arguments)
    )
    engine, game, records = LiveEngine(predictor), timed(random_game(5, 120), "a"), []
    for ply in [*range(121), 120]:
        records += engine.step([game.cut(ply)])[0].records
    assert passes == [1] * 121
    monkeypatch.undo()
    assert_from_scratch(predictor, game, records)


def test_a_rating_that_arrives_late_redoes_the_odds(predictor):
    engine, game = LiveEngine(predictor), random_game(2, 10, id="a")
    engine.step([game])
    assert engine.step([timed(game, "a")])[0].first == 0


def test_an_illegal_game_harms_no_other_and_a_freed_slot_keeps_nothing(predictor):
    engine, game = LiveEngine(predictor), random_game(3, 12, id="good")
    engine.step([random_game(4, 60, id="old")])
    engine.forget("old")
    engine.forget("never seen")
    bad, good = engine.step([Game(id="bad", moves=["e2e4", "e2e4"]), game])
    assert isinstance(bad, IllegalGame)
    assert len(engine) == 1
    assert_from_scratch(predictor, game, good.records)


def test_the_overlay_of_a_game(predictor):
    game = classic_games()[0]
    records = analyse(predictor, [game])[0]
    plies = describe(game, records)
    assert (plies[0].last, plies[0].mover, len(plies[0].odds)) == (None, None, 20)
    assert (plies[-1].last.san[-1], plies[-1].odds) == ("#", {})
    for before, after in pairwise(plies):
        assert after.last.p == before.odds[after.last.uci]
        assert list(before.odds)[after.last.rank - 1] == after.last.uci
        assert np.sum(list(before.by_rating.values()), 0) == pytest.approx(1, abs=1e-3)
        assert after.mover.level.low < after.mover.level.rating < after.mover.level.high
    assert plies[1].mover.style.sureness == "too early to tell"
    assert plies[1].mover.style.confidence < plies[-1].mover.style.confidence
    assert describe(game, records[7:9], 7) == plies[7:9]
