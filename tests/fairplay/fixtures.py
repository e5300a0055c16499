"""A small event with real people's moves, real engine moves, and one engine cache for all tests."""

from contextlib import closing
from dataclasses import replace

import chess
import chess.pgn
import pytest

from fairplay.calibration.calibration import SHIPPED, Calibration
from fairplay.stats.judge import Judge
from games.classics import classic_games
from games.engine.pool import EnginePool, Search
from games.engine.stockfish import find_stockfish
from games.game import Game, Player

OPENINGS = (
    "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 c2c3 g8f6",
    "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c1g5 f8e7",
    "c2c4 e7e5 b1c3 g8f6 g2g3 d7d5 c4d5 f6d5",
    "e2e4 c7c6 d2d4 d7d5 e4e5 c8f5 g1f3 e7e6",
    "d2d4 g8f6 g1f3 e7e6 e2e3 b7b6 f1d3 c8b7",
)


def game_of(white, black, moves, rating=1500, **fields):
    seats = {"white": Player(name=white, rating=rating), "black": Player(name=black, rating=rating)}
    usual = {"result": "1-0", "site": "lichess", "base": 180, "increment": 2, "speed": "blitz"}
    return Game(**seats | usual | fields, moves=tuple(moves))


def human_games(name="Hana", rating=2700):
    """Both sides of some famous games, as one player's."""
    otb = {"site": "otb", "base": 7200, "increment": 0, "speed": "classical"}
    return [
        game_of(*(name, f"{name}'s rival {game.id}{colour}")[::colour], game.moves, rating, **otb)
        for game in classic_games()[2:]
        for colour in (1, -1)
    ]


def as_pgn(games):
    texts = []
    for game in games:
        tags = {"Site": game.site, "Result": game.result, "TimeControl": f"{game.base:.0f}+{game.increment:.0f}"}
        for seat, player in zip(("White", "Black"), game.players, strict=True):
            tags |= {seat: player.name.replace('"', '\\"'), f"{seat}Elo": str(player.rating or "?")}
        moves = chess.Board().variation_san(map(chess.Move.from_uci, game.moves))
        texts.append("".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{moves} {game.result}\n")
    return "\n".join(texts)


@pytest.fixture(scope="session")
def review_dir(tmp_path_factory):
    return tmp_path_factory.getbasetemp() / "reviews"


@pytest.fixture(scope="session")
def engines(review_dir):
    with closing(EnginePool(find_stockfish(), review_dir, processes=2)) as engines:
        yield engines


@pytest.fixture(scope="session")
def calibration(review_dir, predictor, engines):
    """The shipped one, made out to the weights and engine at hand, and with a quick deep search."""
    shipped, path = Calibration.load(SHIPPED), review_dir / "test-calibration.npz"
    names = {"moves_id": predictor.moves_id, "weights_id": predictor.weights_id, "deep_search": Search(8, 3)}
    names["engine"] = engines.engine_name
    replace(shipped, params=shipped.params.model_copy(update=names), path=path).save()
    return Calibration.load(path)


@pytest.fixture(scope="session")
def judge(calibration, engines, predictor):
    return Judge(calibration, engines, predictor)


@pytest.fixture
def review_env(monkeypatch, _own_data_dir, review_dir, calibration):
    monkeypatch.setenv("PLYPRINT_DATA_DIR", str(review_dir))
    monkeypatch.setenv("PLYPRINT_CALIBRATION", str(calibration.path))
    monkeypatch.setenv("PLYPRINT_REVIEW_NICENESS", "0")  # or a loaded machine would starve the test


@pytest.fixture(scope="session")
def engine_games(engines):
    """Stockfish plays both sides; White is always Eve."""
    games = []
    for number, opening in enumerate(OPENINGS):
        board = chess.Board()
        for move in opening.split():
            board.push_uci(move)
        while board.ply() < 64 and not board.is_game_over():
            [values] = engines.values([board.epd()])
            board.push_uci(next(move for move, by_depth in values.items() if by_depth[-1] is not None))
        games.append(game_of("Eve", f"Rival {number}", [move.uci() for move in board.move_stack]))
    return games


@pytest.fixture(scope="session")
def event_pgn(engine_games):
    return as_pgn([*human_games(), *engine_games])
