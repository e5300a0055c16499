import chess

from games.game import Game, Side
from insight.repertoire.build import repertoire
from insight.repertoire.prepare import preparation

NAJDORF = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6"
TWO_KNIGHTS = "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5"


def side(sans, colour, result="1-0"):
    board = chess.Board()
    return Side(Game(moves=[board.push_san(san).uci() for san in sans.split()], result=result), colour)


def test_a_much_played_variation_stands_apart_from_its_family():
    sides = [
        side(f"{NAJDORF} Be2 h5 a3 Rh6", 1, "0-1"),
        side(f"{NAJDORF} Be2 Ra7 a3 Nc6", 1, "1/2-1/2"),
        side("Nf3 c5 e4 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be2 Qd7 a3 Qd8", 1, "*"),
        side("e4 c5 c3 d5", 1),
        side("e4 c5 Nc3 Nc6", 1),
        side("d4 f5", 1),
        side("e4 e5", 0),
    ]
    found = repertoire(sides)
    najdorf, others = found.black.lines
    assert (najdorf.name, najdorf.eco) == ("Sicilian Defense: Najdorf Variation", "B92")
    assert najdorf.main.san == f"{NAJDORF} Be2".split()
    assert najdorf.results.model_dump() == {"games": 3, "wins": 1, "draws": 1, "losses": 0}
    assert najdorf.new_from == 6 and najdorf.slip is None
    assert (others.name, others.main.san, others.results.losses) == ("Sicilian Defense, other lines", ["e4", "c5"], 2)
    assert (found.black.results.games, found.white.results.wins, found.white.lines) == (6, 1, [])


def test_no_games_and_games_without_a_move_make_an_empty_repertoire():
    assert repertoire([]) == repertoire([side("e4", 1), side("", 0)])
    assert preparation([], [side("e4 e5", 1)], None).white.lines == []


def test_a_repeated_error_is_named_before_a_larger_one_that_was_made_once():
    sides = [side(f"{TWO_KNIGHTS} {rest}", 1) for rest in ("h6 Nxf7", "Qe7 Bxf7+ Qxf7", "h6 Nxf7", "d5")]
    h6 = {7: (0.2, "d7d5")}
    (line,) = repertoire(sides, [h6, {9: (0.6, "e8d8")}, h6]).black.lines
    slip = line.slip
    assert (slip.san, slip.best_san, slip.label, slip.times, slip.reached) == ("h6", "d5", "blunder", 2, 4)
    assert slip.before.san == TWO_KNIGHTS.split()


def test_a_named_gambit_and_a_single_inaccuracy_are_no_slips():
    sides = [side("e4 e5 f4 exf4 Nf3", 0), side("e4 e5 f4 exf4 Nf3 d6 a3", 0)]
    gambit = {2: (0.08, "g1f3")}
    assert repertoire(sides, [gambit, gambit | {6: (0.09, "d2d4")}]).white.lines[0].slip is None


def test_preparation_follows_my_moves_and_their_answers():
    mine = [side(TWO_KNIGHTS, 0), side(TWO_KNIGHTS, 0), side("e4 c5 c3", 0)]
    theirs = [side(it, 1) for it in (f"{TWO_KNIGHTS} h6", f"{TWO_KNIGHTS} h6", "e4 e5 Nf3 Nc6 Bb5", NAJDORF, "d4 f5")]
    known = repertoire(theirs, [{7: (0.2, "d7d5")}] * 2)
    found = preparation(mine, theirs, known)
    main, sicilian = found.white.lines
    assert (main.moves.san, main.new_to, main.results.games) == (f"{TWO_KNIGHTS} h6".split(), "you", 2)
    assert [(it.ply, it.times, it.reached) for it in main.picks] == [(1, 3, 4), (3, 3, 3), (5, 2, 2), (7, 2, 2)]
    assert (sicilian.moves.san, sicilian.new_to) == (["e4", "c5", "c3"], "them")
    assert [slip.san for slip in found.white.slips] == ["h6"]
    assert found.black.lines == found.black.slips == []
