import chess
import pytest

from games.game import Game
from games.watcher.movestream import MoveStream, OutOfStep

ENDED = {"id": "Ab3dEf7h", "status": {"id": 31, "name": "resign"}, "winner": "white"}


def positions(moves, fields=6):
    board = chess.Board()
    lines = [{"fen": board.fen()}]
    for move in moves.split():
        board.push_uci(move)
        lines.append({"fen": " ".join(board.fen().split()[:fields]), "lm": move, "wc": 60, "bc": 50})
    return lines


def last_heard(lines):
    stream = MoveStream()
    return [heard for line in lines if (heard := stream.hear(line, Game(finished=False)))][-1]


@pytest.mark.parametrize("fields", [1, 2, 6])
def test_short_fens_repeated_lines_and_unknown_ones(fields):
    start, first, second = positions("e2e4 e7e5", fields)
    game = last_heard([{"id": "Ab3dEf7h"}, start, first, first, {}, {"type": "new"}, second]).game
    assert (game.moves, game.clocks) == (("e2e4", "e7e5"), (60, 50))


def test_an_opening_description_with_a_status_does_not_end_the_game():
    assert MoveStream().hear(ENDED, Game()) is None
    game = last_heard([ENDED, *positions("e2e4"), ENDED]).game
    assert (game.moves, game.finished, game.result) == (("e2e4",), True, "1-0")


def test_a_takeback_to_a_repeated_position_goes_by_the_move_number():
    heard = last_heard([*positions("g1f3 g8f6 f3g1 f6g8"), positions("e2e4")[-1]])
    assert (heard.game.moves, heard.took_back) == (("e2e4",), True)


def test_the_same_move_again_after_a_takeback():
    lines = positions("e2e4 e7e5 g1f3")
    assert last_heard([*lines, lines[2]]).game.moves == ("e2e4", "e7e5")


@pytest.mark.parametrize("line", [positions("e2e4 e7e5 g1f3")[-1], ENDED | {"turns": 3}, {"fen": 3}])
def test_a_gap_is_never_papered_over(line):
    with pytest.raises(OutOfStep):
        last_heard([*positions("e2e4"), line])
