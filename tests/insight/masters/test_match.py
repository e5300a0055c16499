import random
from dataclasses import replace

import chess
import numpy as np
import pytest

from games.formats.reader import read_games
from games.game import Game, Side
from games.players import sides_of
from insight.masters.book import book_moves
from insight.masters.careers import is_held_out
from insight.masters.facts import half_of
from insight.masters.famous import FAMOUS
from insight.masters.match import live_match, player_match
from insight.masters.positions import plans
from insight.masters.reasons import MAX_BRIEF, opening_line
from insight.style.gallery import Gallery, UnknownMaster
from insight.style.gallery_build import MatchRepeats
from tests.insight.masters.test_facts import TARRASCH, game_of

NAJDORF = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6"


def names(style):
    return [master.name for master in style.masters]


def imitation(master, games=24, plies=14):
    """Games in which one side follows a master's book, and the other a book of someone who plays everything."""
    rng, sides = random.Random(0), []
    for number in range(games):
        board, colour = chess.Board(), number % 2
        while board.ply() < plies and (
            book := book_moves(master if board.ply() % 2 == colour else "Vasyl Ivanchuk", board)
        ):
            board.push_uci(rng.choices(list(book), book.values())[0])
        sides.append(Side(Game(moves=[move.uci() for move in board.move_stack]), colour))
    return [side for side in sides if side.plies]


def match_of(predictor, sides):
    return player_match("Ann", sides, predictor.game_vectors(sides))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("tal", "Mikhail Tal"),
        ("Tal, Mikhail", "Mikhail Tal"),
        ("MIKHAIL TAL", "Mikhail Tal"),
        ("José Raúl Capablanca", "Jose Raul Capablanca"),
        ("Hübner", "Robert Huebner"),
        ("Fischer, Robert James", "Bobby Fischer"),
        ("Kortschnoj", "Viktor Korchnoi"),
        ("MVL", "Maxime Vachier-Lagrave"),
        ("Wei Yi", "Wei Yi"),
    ],
)
def test_a_master_is_found_however_the_name_is_written(text, name):
    assert Gallery.load().find(text) == name


@pytest.mark.parametrize(
    ("text", "message"),
    [("polgar", "name: Judit Polgar, "), ("Kasparow", "nearest: Garry Kasparov"), ("", "no master")],
)
def test_an_unclear_name_gets_suggestions(text, message):
    with pytest.raises(UnknownMaster, match=message):
        Gallery.load().find(text)


def test_the_famous_are_matched_and_everyone_is_on_the_map_under_a_right_name():
    gallery = Gallery.load()
    assert all(gallery.find(name) == name for name in gallery.names)
    assert {point.name for point in gallery.points if point.matched} == set(FAMOUS)
    labels = {point.name: point.surname for point in gallery.points}
    assert [labels[name] for name in ("Li Chao", "Wei Yi", "Ding Liren")] == ["Li Chao", "Wei Yi", "Ding"]


def test_a_year_of_kasparovs_games_puts_him_in_the_top_three(predictor, shared):
    sides = sides_of(list(read_games(shared / "samples" / "master-windows.pgn")), "Kasparov, Gary")
    assert is_held_out(np.array([int(side.game.date[:4]) for side in sides])).all()  # so the match never learnt them
    style = match_of(predictor, sides).style
    assert "Garry Kasparov" in names(style)
    pair = style.masters[0].positions
    assert pair.player.fen != pair.master.fen
    for moment in (pair.player, pair.master):
        assert chess.Board(moment.fen).parse_san(moment.san).uci() == moment.uci == pair.player.uci


@pytest.mark.parametrize(("master", "shared_choice"), [("Bobby Fischer", "Sicilian"), ("Viktor Korchnoi", "French")])
def test_playing_a_masters_openings_is_matched_to_them_for_that_reason(predictor, master, shared_choice):
    style = match_of(predictor, imitation(master)).style
    [match] = [each for each in style.masters if each.name == master]
    assert (match.years, match.about) == FAMOUS[master][1:]
    assert any(shared_choice in reason.text for reason in match.reasons)
    assert style.masters[0].reasons[0].brief in style.why


def test_a_reason_counts_the_players_own_games(predictor):
    sides = [Side(game_of(NAJDORF), 1)] * 7 + [Side(game_of("e4 e6"), 1)]
    texts = [reason.text for master in match_of(predictor, sides).style.masters for reason in master.reasons]
    assert any("Sicilian" in text and "7 of 8 times" in text for text in texts)


@pytest.mark.parametrize(
    ("line", "brief"),
    [
        ("c4", "open 1.c4"),
        ("e4 e5", "answer 1.e4 with 1...e5"),
        ("c4 g6", "answer 1.c4 with 1...g6"),
        ("e4 c6", "play the Caro-Kann Defense"),
        ("e4 e5 Nf3 Nf6", "play Petrov's Defense"),
        ("e4 e5 Nf3 Nc6 Bb5", "play the Ruy Lopez"),
        (NAJDORF, "play the Najdorf Variation of the Sicilian Defense"),
        ("e4 e6 d4 d5 e5", "meet the French Defense with the Advance Variation"),
        ("d4 Nf6 c4 g6 Nc3", "play 3.Nc3 as White in the King's Indian Defense"),
    ],
)
def test_an_opening_is_named_only_for_the_side_that_chooses_it(line, brief):
    assert opening_line(game_of(line).moves).brief == brief
    assert len(brief) <= MAX_BRIEF


def test_a_move_that_drops_material_is_no_example():
    def planned(moves):
        game = game_of(f"{' '.join(TARRASCH.split()[:24])} {moves} h3 Kh8 Kh2 Kg8")
        return [game.moves[ply] for ply, _ in plans(half_of(Side(game, 0)))]

    assert "b2b4" in planned("a3 a6 b4 Be6")
    assert "b2b4" not in planned("a4 a6 b4 Bxb4")


def test_a_live_match_holds_between_checkpoints_and_never_looks_ahead():
    side, vector = Side(game_of(TARRASCH), 1), Gallery.load().space.centre
    steps = [live_match(side, moves, vector) for moves in range(1, 21)]
    assert [moves for moves in range(2, 21) if steps[moves - 1] != steps[moves - 2]] == [5, 10, 15, 20]
    assert steps[9] == live_match(Side(side.game.cut(20), 1), 10, vector)
    assert "Siegbert Tarrasch" in names(steps[4])


def test_a_live_match_starts_from_the_profile_and_the_game_moves_it(predictor):
    profile = match_of(predictor, imitation("Bobby Fischer"))
    side, vector = Side(game_of(TARRASCH), 1), Gallery.load().space.centre
    start, end = (live_match(side, moves, vector, profile.prior) for moves in (1, 20))
    assert start.from_profile and not live_match(side, 1, vector).from_profile
    assert names(start)[0] == names(profile.style)[0] not in names(live_match(side, 20, vector))
    assert start.confidence > live_match(side, 20, vector).confidence
    assert end.masters[0].similarity < start.masters[0].similarity
    assert not live_match(side, 1, vector, [0.5] * 257).from_profile  # from another gallery


def test_a_near_tie_is_less_sure_than_a_clear_lead_and_one_game_is_only_a_hint():
    rng = np.random.default_rng(0)
    leads = rng.normal(0.08, 0.03, 20_000)
    held = rng.random(len(leads)) < 1 / (1 + np.exp(1 - 30 * leads))
    middle, slope = MatchRepeats(held, leads, leads).discriminant()
    measured = {"moves": [700], "confidence": [held.mean()], "leads": [middle], "slopes": [slope]}
    gallery = replace(Gallery.load(), header=Gallery.load().header.model_copy(update=measured))
    assert gallery.confidence(700, 1 / 30) == (pytest.approx(0.5, abs=0.05), "a first hint")
    assert gallery.confidence(700, 0.1) == (pytest.approx(0.88, abs=0.02), "likely")
    assert [gallery.confidence(moves, 0.1)[1] for moves in (5, 40)] == ["too early to tell", "a first hint"]
    assert gallery.confidence(700, 0.1, similarity=0.1)[1] == "a first hint"


def test_a_rare_opening_that_carries_a_match_is_its_first_reason(predictor):
    [first, *_] = match_of(predictor, [Side(game_of("e3 e5"), 0)] * 20).style.masters
    assert "open 1.e3: 20 of 20 times" in first.reasons[0].text


def test_a_masters_experiments_make_nobody_like_them(predictor):
    def nearest(opening):
        return names(match_of(predictor, [Side(game_of(opening), 0)] * 20).style)

    assert "Fabiano Caruana" not in nearest("e3 e5")
    assert "Bent Larsen" in nearest("b3 e5 Bb2 Nc6")
