import pytest

from tests.cases import games_in
from tests.games.formats.test_reader import GAME, MOVES, UCI, read, with_tags

WHOLE = {(game.white.name, game.black.name): game.moves for game in games_in("ref-classical")}
KINGS_OUT = "1. e4 e5 2. Ke2 Ke7 3. Kd3 Kd6 4. a3 a6 5. f4 exf4 6. e5+ Kc6"


def whole(game):
    return WHOLE[game.white.name, game.black.name]


def test_an_arbiters_results_are_never_moves():
    short, *others = games = games_in("result-0-0")
    assert [game.result for game in games] == ["0-0", "0-1/2", "1/2-0", "0-0", "1-0"]
    assert short.moves == whole(short)[:17]
    assert all(game.moves == whole(game) and not game.notes for game in others)


@pytest.mark.parametrize(
    ("written", "result"),
    [
        *((text, "1/2-1/2") for text in ("0.5-0.5", "0,5-0,5", "½-½", "½:½", "1/2", "=-=", "1/2 - 1/2")),
        *((text, "1-0") for text in ("+/-", "+-", "+--", "+:-", "1:0")),
        *((text, "0-1") for text in ("-/+", "--+", "0:1")),
        *((text, "0-0") for text in ("0-0", "-/-", "--", "0:0")),
        ("0-½", "0-1/2"),
        ("0-0.5", "0-1/2"),
        ("0.5-0", "1/2-0"),
    ],
)
def test_results_as_they_are_written(written, result):
    game = with_tags(f"{MOVES} {written} {{by the arbiter}}", Result=written)
    assert (game.moves, game.result, game.notes) == (UCI, result, ())


@pytest.mark.parametrize(
    ("ending", "tag", "plies"), [("4. 0-0 0-0", "0-0", 7), ("4. 0-0", "*", 7), ("4. 0-0 Nf6 5. d3 0-0 1-0", "1-0", 10)]
)
def test_castling_with_zeros_is_still_castling(ending, tag, plies):
    assert len(with_tags(f"1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 {ending}", Result=tag).moves) == plies


@pytest.mark.parametrize(
    ("name", "lost", "words"),
    [("dgt-stray-king", 0, "41... Ke5"), ("null-move", 1, "null move 17. Z0"), ("last-result-missing", 0, "cut off")],
)
def test_a_bad_tail_costs_only_the_tail(name, lost, words):
    (game,) = [game for game in games_in(name) if game.notes]
    assert game.moves == whole(game)[: len(whole(game)) - lost]
    assert words in game.notes[0] and game.finished and game.result != "*"


def test_the_first_stray_king_goes_too_though_its_move_was_legal():
    game = with_tags(f"{KINGS_OUT} {{[%clk 0:01:00]}} 7. Ke4 {{[%clk 0:01:00]}} Kd5 1/2-1/2")
    assert len(game.moves) == len(game.clocks) == 12
    assert len(with_tags(f"{KINGS_OUT} 7. Ke4 1/2-1/2").moves) == 13
    assert "illegal move 7... Kd5" in with_tags(f"{KINGS_OUT} 7. Ke4 Kd5 8. d3 1-0").reason


@pytest.mark.parametrize("null", ["--", "Z0", "0000", "@@@@"])
def test_nothing_after_a_null_move_counts(null):
    assert with_tags(f"{MOVES} 5. {null} Nxe4 6. d3 1-0").moves == UCI


def test_a_file_that_was_cut_off_is_reported():
    for end, plies in ((" 3.", 4), (" Nf6", 6)):
        cut = read(GAME + GAME[: GAME.index(end)])[1]
        assert cut.moves == UCI[:plies] and "cut off" in cut.notes[0]
    assert "cut off" in read(GAME + GAME[: GAME.index("1. e4")])[1].reason


def test_a_mate_is_finished_unless_the_game_may_be_running():
    game = games_in("mate-result-star")[0]
    assert (game.finished, game.result) == (True, "1-0")
    mate = "1. f3 e5 2. g4 Qh4 *"
    assert with_tags(mate).result == "0-1"
    assert not with_tags(mate, Site="https://lichess.org/game/Ab3dEf7h").finished
    assert not with_tags(mate, Site="https://lichess.org/game/Ab3dEf7h", WhiteFideId="99000001").finished
