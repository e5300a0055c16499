import re

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.classics import classic_games
from games.game import Side
from insight.access import EVERYTHING, Access
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.phrases import HEDGES, chance, sendable, you_do
from insight.play.summary import CheckedGame, Checkpoint, Findings, GameSummary, KeyMove, checked_game, summarise_side
from insight.schema.game import Accuracy, LikelyMove, MoveQuality, ReviewedPly, ReviewSummary
from insight.schema.match import MapPoint, Match, Reason, StyleMatch
from insight.schema.profile import Level, Profile, Trait
from insight.style.gallery import Gallery
from insight.style.habits import HABITS

OWN = Access("own", colour=0)
LONGEST = sorted(Gallery.load().names, key=len)[-4:]
REASONS = [Reason(kind="opening", brief=brief, text="") for brief in ("play the French Defense", "x" * 60)]

names = st.permutations(LONGEST).map(lambda names: names[:3])
sureness = st.sampled_from(list(HEDGES))
styles = st.builds(
    lambda names, sureness: StyleMatch(
        masters=[Match(name=name, similarity=0.5, reasons=REASONS) for name in names], confidence=0.5, sureness=sureness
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
shares, san = st.floats(0, 1), st.just("Qa1xb2+")
key_moves = st.builds(
    KeyMove,
    ply=st.integers(0, 599),
    label=st.sampled_from(["brilliant", "blunder"]),
    answer=st.none() | san,
    **dict.fromkeys(("san", "best"), san),
    **dict.fromkeys(("before", "after", "p", "found"), shares),
)
ACCURATE = Accuracy(moves=40, accuracy=100, loss=0, rating=1500, expected_accuracy=90, expected_loss=0, labels={})
checks = st.builds(
    CheckedGame,
    key=st.none() | key_moves,
    labels=st.just({}),
    summary=st.just(ReviewSummary(white=ACCURATE, black=None, moments=[])),
)
findings = st.builds(
    Findings,
    moves=st.sampled_from([3, 40, 300]),
    style=styles,
    rarest_ply=st.integers(0, 599),
    rarest=moves,
    instead=moves,
    checked=st.none() | checks,
)
checkpoints = st.fixed_dictionaries(
    dict.fromkeys(REMARK_MOVES, st.builds(Checkpoint, masters=names, sureness=sureness, from_profile=st.booleans()))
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


def test_without_stockfish_the_summary_quotes_the_games_own_figures(predictor):
    game = max(classic_games(), key=lambda game: len(game.moves))
    (records,) = analyse(predictor, [game])
    reading, own = summarise_side(Side(game, 1), records), describe(game, records)[2::2]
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
    assert summarise_side(Side(game.cut(30), 1), records[:31]).findings is None


@given(speakers, readings)
def test_the_summary_leads_with_the_match_and_its_reason(speaker, reading):
    if speaker.past or reading.findings.moves > 3:
        match, reason, *_ = speaker.summary(reading, EVERYTHING)
        assert (speaker.past or reading.findings).style.masters[0].name in match
        assert reason.startswith("You both play the French Defense")


def moment(result, colour, marks):
    """What the bot says of the Opera game's first moves if these plies, by number, had these labels and losses."""
    game, board, chances, plies = classic_games()[1].cut(12), chess.Board(), 0.5, []
    for ply, uci in enumerate([*game.moves, None]):
        label, loss = marks.get(ply, ("best", 0))
        other = next(move.uci() for move in board.legal_moves if move.uci() != uci)
        played = uci and MoveQuality(uci=uci, loss=loss, label=label, error="natural", found_from=None, comment=None)
        figures = {"odds": {uci or "": 0.6, other: 0.4}, "losses": {uci or "": loss, other: 0}, "by_rating": {}}
        plies.append(ReviewedPly(ply=ply, fen=board.fen(), chances=chances, best=other, played=played, **figures))
        chances += loss if ply % 2 else -loss
        board.push_uci(uci or other)
    side = Side(game.model_copy(update={"result": result}), colour)
    checked = checked_game(side, plies, ReviewSummary(white=None, black=None, moments=[]))
    return " ".join(Commentator("", colour)._moment(checked.key))


def test_the_moment_is_the_error_that_the_loser_never_mended():
    marks = {4: ("blunder", 0.3), 5: ("blunder", 0.35), 8: ("blunder", 0.25)}
    assert moment("0-1", 0, marks).startswith(
        "The game turned on your 5. Qxf3: your winning chances went from 55% to 30%"
    )
    assert "60% of players of your rating" in moment("0-1", 0, marks)
    assert moment("0-1", 1, marks) == (
        "The game turned on my 5. Qxf3: your winning chances went from 45% to 70%. dxe5 was a good answer."
    )
    assert moment("1-0", 0, marks).startswith("The biggest swing came with my 3...Bg4")  # as in a win on time
    slide = {2: ("mistake", 0.12), 4: ("mistake", 0.13), 8: ("blunder", 0.2)}
    assert "turned on your 3. d4" in moment("0-1", 0, slide)  # by move 5 it was lost


def test_a_players_brilliancy_comes_first_and_a_clean_game_has_no_moment():
    marks = {4: ("brilliant", 0), 5: ("blunder", 0.35)}
    assert "your 3. d4!!" in moment("1-0", 0, marks) and "3...Bg4" in moment("1-0", 1, marks)
    assert "no real error" in moment("1/2-1/2", 0, {})


def test_a_short_game_is_too_early_to_tell(predictor):
    game = classic_games()[0].cut(8).model_copy(update={"finished": True})
    (line,) = Commentator("", 0).summary(summarise_side(Side(game, 0), analyse(predictor, [game])[0]), EVERYTHING)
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
