import asyncio
import subprocess
import sys

import chess
import chess.engine
import pytest

from bot.uci.engine import UciEngine
from bot.uci.options import UciOptions
from insight.play.turn import PolicyRequest, Preference
from tests.bot.helpers import CLASSICS
from tests.extension_api.helpers import pgn

LICHESS_BOT_DEFAULTS = {"Move Overhead": 100, "Threads": 4, "Hash": 512, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True}


@pytest.fixture
def turns(monkeypatch):
    asked, odds = [], PolicyRequest.probs
    monkeypatch.setattr(PolicyRequest, "probs", lambda turn, predictor: asked.append(turn) or odds(turn, predictor))
    return asked


@pytest.fixture
def session(predictor):
    async def run(*commands):
        async def lines():
            for command in commands:
                yield f"{command}\r\n"

        written = []
        await UciEngine(lambda: predictor, written.append).run(lines())
        return written

    return run


def test_the_command_plays_under_python_chess_with_no_redis():
    command = [sys.executable, "-m", "plyprint", "uci"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=600, stderr=subprocess.DEVNULL) as engine:
        engine.configure(LICHESS_BOT_DEFAULTS)
        engine.configure({"UCI_Elo": 1900, "Style": "Tal", "Move Overhead": 50})
        board, limit = chess.Board(), chess.engine.Limit(white_clock=600, black_clock=600, white_inc=1, black_inc=1)
        for _ in range(10):
            board.push(engine.play(board, limit, ponder=True).move)
        engine.quit()
        assert engine.returncode.result() == 0
    assert len(board.move_stack) == 10


async def test_options_reach_the_model(session, turns):
    await session(
        "setoption name uci_elo value 2100",
        "setoption name Style value judit polgar",
        "position startpos moves a2a4",
        "go wtime 5000 btime 60100 winc 0 binc 2000",
    )
    (turn,) = turns
    assert (turn.moves, turn.rating, turn.style) == (("a2a4",), 2100, "Judit Polgar")
    assert (turn.clock, turn.increment) == (pytest.approx(60), 2)


async def test_a_masters_style_opens_from_their_book(session, turns):
    written = await session("setoption name Style value Petrosian", "setoption name UCI_Elo value 800", *["go"] * 40)
    assert written.count("bestmove e2e4") < 15 < written.count("bestmove d2d4") + written.count("bestmove c2c4")
    assert turns == []


@pytest.mark.parametrize(
    ("settings", "rating"),
    [
        ({}, 1500),
        ({"UCI_LimitStrength": "false"}, 2600),
        ({"UCI_Opponent": "none 1130 human Ann"}, 1500),
        ({"UCI_Opponent": "none 1130 human Ann", "MatchOpponent": "true"}, 1130),
        ({"UCI_Opponent": "GM none human Bob", "MatchOpponent": "true"}, 1500),
    ],
)
def test_the_rating(settings, rating):
    options = UciOptions()
    for name, value in settings.items():
        options.set(name, value)
    assert options.rating == rating


async def test_a_style_from_a_file_of_games(session, turns, tmp_path):
    file = tmp_path / "my games.pgn"
    file.write_bytes(pgn(CLASSICS[0]))
    written = await session(f"setoption name StyleFile value {file}", "go")
    assert isinstance(turns[0].style, Preference)
    assert turns[0].style.openings[0].game.moves[:20] == CLASSICS[0].moves[:20]
    assert f"info string playing in the style of {CLASSICS[0].white.name}" in written


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("setoption name UCI_Elo value 99", "UCI_Elo: Input should be greater than or equal to 800"),
        ("setoption name Contempt value 16", "there is no option Contempt"),
        ("setoption name Style value Nobodyatall", "no master has that name"),
        ("setoption name StyleFile value /no/such.pgn", "No such file"),
    ],
)
async def test_a_bad_option_is_named_and_the_engine_plays_on(session, command, words):
    written = await session(command, "nonsense", "", "go movetime 5000")
    assert words in written[0]
    assert chess.Board().parse_uci(written[-1].removeprefix("bestmove "))


@pytest.mark.parametrize(
    ("position", "go", "move"),
    [
        ("fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "go wtime 1 btime 1", "a1a8"),
        ("fen r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 30", "go depth 3", "a8a1"),
        ("startpos", "go searchmoves h2h4 wtime 60000 btime 60000", "h2h4"),
        ("startpos moves f2f3 e7e5 g2g4 d8h4", "go", "0000"),
        ("startpos moves e2e5", "go", "0000"),
        ("fen 8/8/8/8/8/8/8/8 w - - 0 1", "go", "0000"),
        pytest.param("startpos moves " + "g1f3 g8f6 f3g1 f6g8 " * 310, "go searchmoves e2e4", "e2e4", id="long"),
    ],
)
async def test_positions(session, position, go, move):
    assert (await session(f"position {position}", go))[-1] == f"bestmove {move}"


async def test_an_endless_search_answers_only_when_stopped(predictor):
    written, chosen = [], asyncio.Event()

    def write(line):
        written.append(line.split()[0])
        chosen.set()

    async def lines():
        yield "go infinite"
        await chosen.wait()
        yield "isready"
        yield "stop"

    await UciEngine(lambda: predictor, write).run(lines())
    assert written == ["info", "readyok", "bestmove"]
