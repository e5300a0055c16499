import sys
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from fairplay.analysis import SCREEN, EnginePool
from fairplay.calibration.calibration import SHIPPED, USER_FILE, Calibration, CalibrationError, find_calibration
from fairplay.calibration.fit import calibrate, players_of
from fairplay.stats.judge import Judge
from fairplay.stats.scores import score
from fairplay.stats.turns import screened
from games.formats.reader import read_games
from games.players import sides_of
from games.stockfish import find_stockfish
from models import location
from tests.fairplay.fixtures import human_games

# Stockfish under another name, with a pawn of another size.
RESCALED = """#!{python}
import re, subprocess, sys
for line in subprocess.Popen([{stockfish!r}], stdout=subprocess.PIPE, text=True).stdout:
    line = re.sub(r"(?<=score cp )-?\\d+", lambda cp: str(round(int(cp[0]) * {factor})), line)
    print("id name Stockfish x{factor}\\n" if line.startswith("id name") else line, end="", flush=True)
"""


def field(count):
    """They all play the same moves, which spares the engine."""
    return [game for n in range(count) for game in human_games(f"P{n}", 2400 + 10 * n)]


@pytest.fixture(scope="module")
def own(tmp_path_factory, engines, predictor, calibration):
    path = tmp_path_factory.mktemp("own") / USER_FILE
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fairplay.calibration.fit.ASSISTED_GAMES", 60)
        patch.setattr("fairplay.calibration.fit.REFERENCE_GAMES", 60)
        calibrate(players_of(field(20)), engines, predictor, path, calibration.params)
    return Calibration.load(path)


def rescaled(folder, factor):
    program = folder / "engine"
    program.write_text(RESCALED.format(python=sys.executable, stockfish=str(find_stockfish()), factor=factor))
    program.chmod(0o755)
    return closing(EnginePool(program, folder))


def test_the_shipped_calibration_is_for_the_shipped_weights():
    fitted, folder = Calibration.load(SHIPPED).params, location.weights_folder()
    assert (fitted.moves_id, fitted.weights_id) == (location.moves_id(folder), location.weights_id(folder))


def test_a_users_calibration_is_found_in_the_data_folder(own, engines, predictor):
    assert (own.params.players, own.params.engine) == (20, engines.engine_name)
    assert find_calibration(own.path.parent, predictor.moves_id).path == own.path


def test_a_users_games_make_a_calibration_that_centres_them(
    shared, calibration, engines, predictor, tmp_path, monkeypatch
):
    """Real club players, four games each. Those who are scored had no part in the fit."""
    games = islice(read_games(shared / "corpus" / "amateurs" / "amateurs-train-0.pgn.zst"), 6000)
    players = [sides[:4] for sides in players_of(games)[:32]]
    monkeypatch.setattr("fairplay.calibration.fit.ASSISTED_GAMES", 4)
    monkeypatch.setattr("fairplay.calibration.fit.REFERENCE_GAMES", 12)
    calibrate(players[:24], engines, predictor, tmp_path / USER_FILE, calibration.params)
    own = Judge(Calibration.load(tmp_path / USER_FILE), engines)
    held_out = [screened(sides, engines, predictor)[0] for sides in players[24:]]
    for test in ("likelihood", "regan"):
        assert abs(np.mean([own.run_tests(each, SCREEN).z(test) for each in held_out])) < 0.4


def test_too_few_players_are_refused_and_nothing_is_written(engines, predictor, tmp_path):
    with pytest.raises(CalibrationError, match="needs 20 rated players"):
        calibrate(players_of(field(3)), engines, predictor, tmp_path / "out.npz", None)
    assert not (tmp_path / "out.npz").exists()


def test_other_weights_are_refused_with_the_remedy(tmp_path):
    with pytest.raises(CalibrationError, match="plyprint calibrate"):
        find_calibration(tmp_path, "other weights")


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"1. e4 e5"])
def test_a_file_that_is_no_calibration_is_named(tmp_path, content):
    (path := tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(CalibrationError, match=r"bad\.npz is not a calibration"):
        Calibration.load(path)


def test_another_engines_scale_does_not_shift_the_scores(own, engines, predictor, tmp_path):
    sides = sides_of(field(11), "P10")[:3]
    ours = Judge(own, engines).run_tests(screened(sides, engines, predictor)[0], SCREEN)
    with rescaled(tmp_path, 0.6) as other:
        judge = Judge(own, other)
        table = judge.screened(sides, predictor)[0]
        theirs = judge.run_tests(table, SCREEN)
    assert len(table) == pytest.approx(len(ours.positions), abs=1)
    assert judge.adjustment(SCREEN).stretch == pytest.approx(1 / 0.6, rel=0.05)
    for test in ("likelihood", "scaled_loss"):
        assert theirs.z(test) == pytest.approx(ours.z(test), abs=0.15)
    uncarried = own.params.norms["scaled_loss"].judge(score(table, own.params.models)["scaled_loss"], table.context)
    assert uncarried.z > ours.z("scaled_loss") + 0.5


def test_a_calibration_from_a_shallower_screening_is_carried_over(own, engines, tmp_path):
    with np.load(own.path) as file:
        arrays = dict(file)
    arrays["fitted"] = np.frombuffer(own.params.model_dump_json(exclude={"screening"}).encode(), np.uint8)
    np.savez(tmp_path / "old.npz", **arrays)
    old = Calibration.load(tmp_path / "old.npz")
    assert old.params.screening.startswith("depth 6") and old.params.models == own.params.models
    carried, fitted = (Judge(each, engines).adjustment(SCREEN).norms["likelihood"] for each in (old, own))
    assert carried.personal > fitted.personal == own.params.norms["likelihood"].personal


def test_an_engine_that_is_too_different_is_refused(own, tmp_path):
    with rescaled(tmp_path, 40) as other, pytest.raises(CalibrationError, match="plyprint calibrate"):
        Judge(own, other).adjustment(SCREEN)
