import asyncio
import gzip
import json
import os

import chess
import numpy as np
import pytest
from typer.testing import CliRunner

from games.errors import UserError
from plyprint.cli import app
from tests.cases import CASES
from tests.games.formats.test_reader import zipped
from tests.standin import chesscom
from tests.standin.fixtures import lichess  # noqa: F401

pytestmark = pytest.mark.usefixtures("predictor")

RUY = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7"
SLAV = "d4 d5 c4 c6 Nf3 Nf6 Nc3 dxc4"


def pgn(white, black, moves, date="2024.01.01"):
    return f'[White "{white}"]\n[Black "{black}"]\n[Date "{date}"]\n[Result "1-0"]\n\n1. {moves} 1-0\n\n'


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "games.pgn"
    games = pgn("Ann", "Bob", RUY), pgn("Ann", "Cy", "e4 e5 Ke3"), pgn("[bold]Di", "ANN", SLAV, "2025.01.01")
    path.write_text("".join(games))
    return path


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def style(*arguments):
    return json.loads(invoke("style", *arguments, "--json").stdout)


def test_style_takes_the_commonest_player_and_reports_what_it_left_out(file):
    found = style(file)
    assert (found["player"], found["games"], len(found["matches"])) == ("Ann", 2, 3)
    assert found["skipped"] == [{"number": 2, "reason": "illegal move 2. Ke3"}]
    assert isinstance(found["traits"], list)
    assert np.linalg.norm(found["vector"]) == pytest.approx(1, abs=1e-3)
    assert style(file, "--player", "aNN") == found
    assert style(file, "--player", "bob")["vector"] != found["vector"]


def test_style_joins_spellings_and_counts_a_game_once(tmp_path):
    text = (CASES / "name-split-umlaut.pgn").read_text()
    (path := tmp_path / "games.zip").write_bytes(zipped({"a.pgn": text.encode("cp1252"), "b.pgn": text}))
    found = style(path, "--player", "jorg kuhn")
    assert (found["player"], found["games"], len(found["skipped"])) == ("Kühn, Jörg", 6, 6)
    assert found["notes"] == ["Names taken as one player: Kühn, Jörg = Kuehn, Joerg."]


def test_identify_joins_spellings():
    files = ("--reference", CASES / "name-cp1251.pgn", "--query", CASES / "name-split-forms.pgn")
    first = json.loads(invoke("identify", *files, "--json").stdout.splitlines()[0])
    assert (first["player"], first["games"]) == ("Tamm, Ilse", 6)
    assert {"Орлов, Иван", "Зуева, Анна"} < set(first["ranking"])


def test_style_can_use_the_latest_games_alone(file):
    assert style(file, "--games", 1)["moves"] == 4


def test_style_for_a_reader_keeps_names_as_text(file):
    shown = invoke("style", file, "--player", "[bold]di").stdout
    assert "[bold]Di: 1 game, 4 moves" in shown
    assert style(file, "--player", "[bold]di")["matches"][0]["name"] in shown


def test_style_names_the_players_that_are_there(file):
    with pytest.raises(UserError, match=r"Zed.*Ann \(3\).*Bob"):
        style(file, "--player", "Zed")


def test_style_says_why_no_game_could_be_used(tmp_path):
    (tmp_path / "odd.pgn").write_text('[Variant "Atomic"]\n' + pgn("Ann", "Bob", RUY))
    with pytest.raises(UserError, match=r"(?i)atomic"):
        style(tmp_path / "odd.pgn")


def test_style_reads_a_compressed_pipe(file):
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        pipe.write(gzip.compress(file.read_bytes()))
    with open(reading, "rb"):
        assert style(f"/dev/fd/{reading}") == style(file)


async def test_style_fetches_a_lichess_name(file, lichess):  # noqa: F811
    lichess.add_game("Ann", "Bob").play(RUY).finish()
    lichess.add_game("Di", "Ann").play(SLAV).finish()
    found = await asyncio.to_thread(style, "ann")
    assert (found["player"], found["games"]) == ("Ann", 2)
    assert found["vector"] == pytest.approx(style(file)["vector"], abs=1e-4)
    with pytest.raises(OSError, match="no file is named nobody"):
        await asyncio.to_thread(style, "nobody")


async def test_style_fetches_a_chess_com_name(lichess):  # noqa: F811
    chesscom.add_game(lichess, "Di", "Ann", ["e2e4", "e7e5"])
    found = await asyncio.to_thread(style, "ann@chess.com")
    assert (found["player"], found["games"]) == ("Ann", 1)


def test_moves_gives_odds_for_every_legal_move_and_keeps_the_files_numbering(file):
    result = invoke("moves", file, "--json", "--no-engine")
    assert "game 2: illegal move 2. Ke3" in result.stderr
    lines = iter(map(json.loads, result.stdout.splitlines()))
    for index, moves in ((0, RUY), (2, SLAV)):
        board = chess.Board()
        for ply, san in enumerate(moves.split()):
            line = next(lines)
            assert set(line["odds"]) == {move.uci() for move in board.legal_moves}
            assert sum(line["odds"].values()) == pytest.approx(1, abs=1e-4)
            assert (line["game"], line["ply"], line["played"]) == (index, ply, board.push_san(san).uci())
    assert next(lines, None) is None


def test_moves_says_which_moves_were_good(tmp_path, monkeypatch):
    (path := tmp_path / "mate.pgn").write_text(pgn("Ann", "Bob", "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#"))
    *_, blunder, mate = map(json.loads, invoke("moves", path, "--json").stdout.splitlines())
    assert (blunder["label"], blunder["error"], mate["label"], mate["loss"]) == ("blunder", "findable", "best", 0)
    assert 0.4 < blunder["loss"] < 0.7
    assert "3... Nf6??" in invoke("moves", path).stdout
    monkeypatch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
    result = invoke("moves", path, "--json")
    assert result.stderr.count("odds alone") == 1
    assert [set(json.loads(line)) for line in result.stdout.splitlines()] == [{"game", "ply", "played", "odds"}] * 7


def test_moves_for_a_reader(file):
    shown = invoke("moves", file).stdout
    assert "Game 3: [bold]Di v ANN, 1-0" in shown
    assert "5. O-O" in shown
