import io
from contextlib import closing

import chess
import chess.pgn
import numpy as np
import pytest
from PIL import Image

from games.classics import classic_games
from games.engine.move_values import ValueEngine
from games.engine.stockfish import find_stockfish
from games.game import Game, Player, Side
from insight.card.examples import habits_of, with_examples
from insight.card.image import draw_card
from insight.card.leaks import losses_of
from insight.card.sketch import sketch_of
from insight.card.table import KEYS, MOVE, move_table
from insight.style.habits import BY_KEY, HABITS
from insight.style.profile import check_profile, check_side, compute_profile, sides_to_check
from insight.style.traits import trait

ANN, BOB = Player(name='Ann "the Rook"', rating=1500), Player(name="Bob", rating=1500)
ITALIAN = "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6"


def game(moves, **fields):
    board = chess.Board()
    played = [board.push_san(san).uci() for san in moves.split()]
    return Game(**{"white": ANN, "black": BOB, "moves": played, "site": "lichess", "base": 600, **fields})


@pytest.fixture(scope="module")
def engine():
    with closing(ValueEngine(find_stockfish())) as engine:
        yield engine


def checked(engine, predictor, sides):
    first = compute_profile(predictor, ANN.name, sides).profile
    tables = [check_side(engine, predictor, side) for side in sides_to_check(first, sides)]
    return check_profile(engine, predictor, first, sides, tables)


def test_a_sound_sacrifice_is_counted_apart_from_a_blunder(engine, predictor):
    def plies(side, key):
        table = check_side(engine, predictor, side)
        return table["ply"][table["shows"][:, KEYS.index(key)]].tolist()

    legal = Side(game("e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1 Bxf7+ Ke7 Nd5#"), 0)
    greek_gift = Side(game("e4 e6 d4 d5 Nc3 Nf6 e5 Nfd7 Nf3 Bb4 Bd3 O-O Bxh7+"), 0)
    blunder = Side(game(f"{ITALIAN} Ba6"), 0)
    assert (plies(greek_gift, "sacrifices"), plies(greek_gift, "hangs")) == ([12], [])
    assert 8 in plies(legal, "sacrifices") and plies(legal, "hangs") == []
    assert (plies(blunder, "sacrifices"), plies(blunder, "hangs")) == ([], [10])


def test_an_example_of_less_often_shows_the_move_passed_up_and_is_no_blunder(engine, predictor):
    sides = [Side(game(f"{ITALIAN} {move}"), 0) for move in ("Ba6", "Nbd2")]
    late = trait(BY_KEY["castles"], 0, 6, 3, rated=True)

    def examples(side):
        return with_examples(late, check_side(engine, predictor, side), [side], engine).examples

    assert [example.ply for example in examples(sides[0])] in ([], [8])
    (example,) = examples(sides[1])
    assert (example.san, example.instead.san) == ("Nbd2", "O-O")


def test_a_sacrifice_that_is_the_only_sound_move_is_an_example_by_itself(engine, predictor):
    side = Side(game("e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1 Bxf7+ Ke7 Nd5#"), 0)
    often = trait(BY_KEY["sacrifices"], 6, 1, 1, rated=True)
    (example,) = with_examples(often, check_side(engine, predictor, side), [side], engine).examples
    assert (example.san, example.instead) == ("Nxe5", None)


@pytest.mark.parametrize(("rating", "has_level"), [(2100, True), (2600, False)])
def test_a_master_is_given_no_level(predictor, rating, has_level):
    rated = {"white": Player(name="Ann", rating=rating), "site": "otb"}
    sides = [Side(each.model_copy(update=rated), 0) for each in classic_games()]
    (scale,) = compute_profile(predictor, "Ann", sides).profile.scales
    assert (scale.rating, scale.level is not None) == (rating, has_level)


def test_an_opening_move_that_is_repeated_counts_once(predictor):
    side = Side(game(f"{ITALIAN} Kf1 O-O Kg1"), 0)
    table = np.concatenate([move_table(predictor, encoded) for encoded in predictor.encode([side] * 12)])
    assert habits_of(table, HABITS, rated=True) == []
    table["position"] = np.arange(len(table))
    assert "king_walks" in [found.key for found in habits_of(table, HABITS, rated=True)]


def test_a_findable_miss_becomes_a_puzzle_that_reads_back_as_pgn(engine, predictor):
    missed = game(f"{ITALIAN} O-O O-O Re1 Nh5 h3 Qh4 a3 Qxf2+", url="https://lichess.org/abcdefgh")
    profile = checked(engine, predictor, [Side(missed, 0)])
    (puzzle,) = profile.puzzles
    assert (puzzle.missed.san, puzzle.solutions[0].san, puzzle.last_move) == ("a3", "Nxh4", "d8h4")
    assert puzzle.found_stronger > 0.5 and puzzle.loss > 0.3
    chapter = chess.pgn.read_game(io.StringIO(profile.puzzles_pgn))
    assert chapter.comments[0].startswith("Find a better move than")
    assert not chapter.errors and chapter.board().fen() == puzzle.missed.fen
    assert [node.san() for node in chapter.variations] == [*(move.san for move in puzzle.solutions), "a3"]
    assert chapter.headers["White"] == ANN.name


def made_table(seed, games=40, endgame=1.0, elsewhere=1.0):
    """Moves that lose nothing or blunder, at the peers' rate times a factor."""
    rng, table = np.random.default_rng(seed), np.zeros(games * 40, MOVE)
    table["side"], table["ply"] = np.repeat(np.arange(games), 40), np.tile(np.arange(0, 80, 2), games)
    table["endgame"], table["score"], table["time_left"] = table["ply"] >= 56, rng.random(len(table)), np.nan
    table["threatened"], table["peers"], table["stronger"] = rng.random(len(table)) < 0.3, 0.03, 0.02
    table["loss"] = 0.15 * (rng.random(len(table)) < 0.2 * np.where(table["endgame"], endgame, elsewhere))
    return table


def test_a_planted_leak_is_named_and_chance_or_bad_form_seldom_is():
    losses = losses_of(made_table(0, endgame=2), "peers", beyond_engine=False)
    assert losses.leaks[0].name == "Endgame" and losses.leaks[0].text.startswith("In the endgame, loses ")
    endgame = next(row for row in losses.rows if row.name == "Endgame")
    assert (endgame.moves, endgame.peers, endgame.loss) == (480, 0.03, pytest.approx(0.06, abs=0.01))
    assert "Time left" not in {row.group for row in losses.rows}
    for factor in (1, 1.5):
        tables = (made_table(seed, endgame=factor, elsewhere=factor) for seed in range(30))
        assert sum(bool(losses_of(table, "peers", beyond_engine=False).leaks) for table in tables) <= 5
    faint = [losses_of(made_table(seed, endgame=1.3), "peers", beyond_engine=False) for seed in range(10)]
    assert any(not it.leaks and "The nearest is in the endgame" in it.summary for it in faint)
    assert losses_of(made_table(0, endgame=2), "peers", beyond_engine=True).leaks == []
    assert losses_of(made_table(0, games=5, endgame=4), "peers", beyond_engine=False).leaks == []


def test_the_sketch_counts_what_happened():
    clocks = [300 - ply * (6.5 if ply % 2 else 3) for ply in range(44)]
    moves = classic_games()[4].moves[:44]
    results = ("0-1", "0-1", "1/2-1/2", "1-0")
    sides = [Side(Game(moves=moves, result=result, base=300, clocks=clocks), 1) for result in results]
    sides += [Side(game("e4 c5 Nf3 d6", result="0-1"), colour) for colour in (0, 0, 0, 1, 1, 1)]
    table = made_table(0, games=4)
    table["score"] = np.where(table["ply"] < 60, 0.5, 0.9)
    lines = {line.topic: line.text for line in sketch_of(sides, table, "peers", checked=True)}
    assert lines["Results"] == "Won 5, drew 1 and lost 4."
    assert lines["Openings"] == (
        "Opens 1.e4 in all 3 games as White. Against 1.e4, the commonest opening is the Sicilian Defense (3 of 3)."
    )
    assert lines["Won and lost positions"] == "Stood to win (+2 or more) in 4 of 4 games, and won 2 of them."
    assert lines["Endgames"].startswith("Reached an endgame in all 4 games, scoring 62%.")
    assert lines["Clock"] == (
        "After 20 moves, typically has 16% of the starting time, and the opponent 62%. "
        "Fell under a tenth of it in all 4 games, and the opponent in none."
    )


@pytest.mark.parametrize("name", ["Ann", "Ян Непомнящий " * 20, "丁立人\x00"])
def test_the_picture_keeps_any_name_off_the_board(predictor, name):
    profile = compute_profile(predictor, "Bob", [Side(classic_games()[0], 0)]).profile
    plain, named = (
        np.array(Image.open(io.BytesIO(draw_card(it)))) for it in (profile, profile.model_copy(update={"player": name}))
    )
    assert named.shape == (630, 1200, 3)
    assert (named[:, 700:] == plain[:, 700:]).all() and (named != plain).any()
