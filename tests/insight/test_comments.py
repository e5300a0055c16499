import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.classics import classic_games
from insight.access import EVERYTHING, Access
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.phrases import HEDGES, chance, sendable, you_do
from insight.play.summary import Checkpoint, Findings, GameSummary, HabitCount, summarise_side
from insight.schema.game import LikelyMove
from insight.schema.match import MapPoint, Match, StyleMatch
from insight.schema.profile import Level, Profile, Trait
from insight.style.gallery import Gallery
from insight.style.habits import HABITS

OWN = Access("own", colour=0)
LONGEST = sorted(Gallery.load().names, key=len)[-4:]

names = st.permutations(LONGEST).map(lambda names: names[:3])
sureness = st.sampled_from(list(HEDGES))
styles = st.builds(
    lambda names, sureness: StyleMatch(
        masters=[Match(name=name, similarity=0.5) for name in names], confidence=0.5, sureness=sureness
    ),
    names,
    sureness,
)
habits = st.sampled_from(HABITS)
level = Level(rating=1500, low=1200, high=1800)


def trait(habit, observed=12):
    return Trait(key=habit.key, label=habit.seldom, text="", brief="", observed=observed, expected=10, z=3)


profiles = st.builds(
    Profile,
    player=st.just("Ann"),
    games=st.sampled_from([1, 40, 200]),
    moves=st.just(100),
    style=styles,
    level=st.just(level),
    traits=st.lists(
        st.builds(trait, habits, st.sampled_from([0, 5, 25, 200])), max_size=5, unique_by=lambda it: it.key
    ),
    try_next=st.none(),
    place=st.just(MapPoint(name="Ann", x=0, y=0)),
    weights=st.just(""),
)
moves = st.builds(LikelyMove, uci=st.just("a1a2"), san=st.just("Qa1xb2+"), p=st.floats(0, 1))
leanings = st.builds(
    HabitCount, key=habits.map(lambda it: it.key), observed=st.integers(0, 30), expected=st.floats(0, 30)
)
findings = st.builds(
    Findings,
    moves=st.sampled_from([3, 40, 300]),
    style=styles,
    leanings=st.lists(leanings, max_size=3),
    rarest_ply=st.integers(0, 599),
    rarest=moves,
    instead=moves,
)
checkpoints = st.fixed_dictionaries(
    dict.fromkeys(REMARK_MOVES, st.builds(Checkpoint, masters=names, sureness=sureness))
)
readings = st.builds(GameSummary, checkpoints=checkpoints, findings=findings)
speakers = st.builds(
    Commentator, st.text(max_size=4), st.just(0), st.just("W" * 30), st.none() | profiles, st.booleans()
)


def during(speaker, reading, granted):
    remarks = filter(lambda it: it is not None, (speaker.remark(move, reading, granted) for move in REMARK_MOVES))
    return [speaker.greeting(granted), *remarks, *speaker.style(reading, granted, to_player=True)]


@given(speakers, readings)
def test_every_line_can_be_sent_and_none_is_repeated(speaker, reading):
    lines = [*during(speaker, reading, OWN), *speaker.summary(reading, EVERYTHING)]
    assert all(map(sendable, [*lines, *speaker.style(reading, Access("masters"), to_player=False)]))
    assert len(set(lines)) == len(lines)


@given(speakers, readings)
def test_a_player_in_a_game_hears_nothing_that_depends_on_its_figures(speaker, reading):
    names_only = GameSummary(checkpoints=reading.checkpoints)
    assert during(speaker, reading, OWN) == during(speaker, names_only, OWN)
    assert speaker.summary(reading, OWN) == speaker.summary(names_only, OWN)


@given(speakers, readings)
def test_what_access_withholds_is_not_said(speaker, reading):
    assert not re.search("often|never", " ".join(during(speaker, reading, Access("masters"))))
    for granted in (Access("nothing"), Access("own", colour=1)):
        said = " ".join([*during(speaker, reading, granted), *speaker.summary(reading, granted)])
        assert not any(name in said for name in LONGEST)


def test_wording_varies_from_game_to_game():
    assert len({Commentator(str(seed), 0, "Ann").greeting(OWN) for seed in range(40)}) >= 6


def test_the_summary_quotes_the_games_own_figures(predictor):
    game = max(classic_games(), key=lambda game: len(game.moves))
    (records,) = analyse(predictor, [game])
    reading, own = summarise_side(game, 1, records), describe(game, records)[2::2]
    rarest, side = min(own, key=lambda ply: ply.last.p), own[-1].mover
    said = " ".join(Commentator("", 1).summary(reading, EVERYTHING))
    for figure in (
        f"{rarest.ply // 2}...{rarest.last.san}",
        side.style.masters[0].name,
        HEDGES[side.style.sureness][0],
    ):
        assert figure in said
    assert "rating" not in said  # one game does not tell it
    assert reading.checkpoints[10].masters == [master.name for master in own[9].mover.style.masters]
    assert summarise_side(game.cut(30), 1, records[:31]).findings is None


def test_a_short_game_is_too_early_to_tell(predictor):
    game = classic_games()[0].cut(8).model_copy(update={"finished": True})
    (line,) = Commentator("", 0).summary(summarise_side(game, 0, analyse(predictor, [game])[0]), EVERYTHING)
    assert "too early to tell" in line


def test_habits_in_the_second_person():
    verbs = {you_do(trait(habit)).split()[0] for habit in HABITS}
    assert {"push", "trade", "give", "leave"} <= verbs
    assert not any(verb.endswith("s") for verb in verbs)


@pytest.mark.parametrize(
    ("p", "text"), [(0.25, "25%"), (0.04, "1 in 25"), (0.0023, "1 in 430"), (0, "less than 1 in 1000")]
)
def test_chances(p, text):
    assert chance(p) == text


@pytest.mark.parametrize("text", ["", "x" * 141, "😀" * 71, "see lichess.org", "https://a.b"])
def test_what_lichess_would_refuse_or_drop(text):
    assert not sendable(text)
