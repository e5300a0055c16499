import json
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from fairplay.calibration.calibration import (
    SHIPPED,
    USER_FILE,
    Calibration,
    CalibrationError,
    find_calibration,
    head_id,
)
from fairplay.calibration.fit import ListedPlayer, calibrate, players_of
from fairplay.stats.context import with_rating
from fairplay.stats.judge import Judge
from fairplay.stats.turns import screened
from games.engine.pool import EnginePool, Search
from games.engine.stockfish import find_stockfish
from games.formats.reader import read_games
from games.players import sides_of
from models import location
from tests.fairplay.fixtures import human_games

# Stockfish under another name, with a smaller pawn.
RESCALED = """#!{python}
import re, subprocess, sys
for line in subprocess.Popen([{stockfish!r}], stdout=subprocess.PIPE, text=True).stdout:
    line = re.sub(r"(?<=score cp )-?\\d+", lambda cp: str(round(int(cp[0]) * 0.6)), line)
    print("id name Stockfish x0.6\\n" if line.startswith("id name") else line, end="", flush=True)
"""


def field(count, rating=2400):
    """They all play the same moves, which spares the engine."""
    return [game for n in range(count) for game in human_games(f"P{n}", rating + 10 * n)]


def unpack(release, folder):
    with tarfile.open(Path(__file__).parents[1] / "released" / f"{release}.tar.gz") as archive:
        archive.extractall(folder, filter="data")


def screening(judge, sides):
    positions = screened(sides, judge.engines, judge.predictor)[0]
    return np.array([judge.screen(positions, sides).z(), judge.statistics(positions)["regan"].z])


def mean_scores(judge, players):
    return np.mean([screening(judge, player.sides) for player in players], axis=0)


def club_players(shared):
    games = islice(read_games(shared / "corpus" / "amateurs" / "amateurs-train-3.pgn.zst"), 6000)
    return [ListedPlayer(player.sides[:4], []) for player in players_of(games)[:36]]


def underrated(players):
    return [ListedPlayer([with_rating(side, side.player.rating - 700) for side in sides], []) for sides, _ in players]


def test_the_shipped_calibration_is_for_the_shipped_weights():
    fitted, folder = Calibration.load(SHIPPED).params, location.weights_folder()
    assert (fitted.moves_id, fitted.weights_id) == (location.moves_id(folder), location.weights_id(folder))
    assert fitted.head_id == head_id(folder)


def test_a_users_calibration_is_found_and_has_their_model_of_help(judge, engines, predictor, tmp_path, monkeypatch):
    monkeypatch.setattr("fairplay.calibration.fit.ASSISTED_PLAYERS", 1)
    monkeypatch.setattr("fairplay.calibration.planting.DEPTH", 6)
    fitted = calibrate(players_of(field(20)), engines, predictor, tmp_path / USER_FILE, judge.params, assistant=engines)
    own = find_calibration(tmp_path, predictor.moves_id)
    assert (own.path.parent, own.params, fitted.players, fitted.engine) == (tmp_path, fitted, 20, engines.engine_name)
    assert fitted.deep.choices.assisted != judge.params.deep.choices.assisted


def test_masters_who_are_rated_as_beginners_are_centred(judge, engines, predictor, tmp_path):
    players = players_of(field(20, rating=1100))
    calibrate(players, engines, predictor, tmp_path / USER_FILE, judge.params)
    own = Judge(Calibration.load(tmp_path / USER_FILE), engines, predictor)
    before, after = (screening(each, players[10].sides) for each in (judge, own))
    assert (before > 1).all() and (abs(after) < 0.5).all()


def test_real_club_players_are_centred_and_so_are_underrated_ones_by_their_own_calibration(
    shared, judge, engines, predictor, tmp_path, monkeypatch
):
    """Those who are scored had no part in the fit."""
    monkeypatch.setattr("fairplay.calibration.fit.DEEP_PLAYERS", 1)
    players = club_players(shared)
    assert (abs(mean_scores(judge, players)) < 0.4).all()
    players = underrated(players)
    calibrate(players[:26], engines, predictor, tmp_path / USER_FILE, judge.params)
    own = Judge(Calibration.load(tmp_path / USER_FILE), engines, predictor)
    assert (mean_scores(judge, players[26:]) > 0.4).all()
    assert (abs(mean_scores(own, players[26:])) < 0.4).all()


def test_a_calibration_of_release_0_3_is_made_again_from_its_positions(judge, engines, predictor, tmp_path):
    """It was fitted on `field(20)`, with other weights."""
    unpack("0.3.0", tmp_path)
    before = (tmp_path / USER_FILE).read_bytes()
    own = Judge(find_calibration(tmp_path, predictor.moves_id), engines, predictor)
    assert (own.params.players, own.params.moves_id) == (20, predictor.moves_id)
    assert own.params == Judge(Calibration.load(tmp_path / USER_FILE), engines, predictor).params
    assert (tmp_path / USER_FILE).read_bytes() == before
    table = screened(sides_of(field(11), "P10"), engines, predictor)[0]
    table = table.where(np.isin(table.position, np.load(tmp_path / USER_FILE)["position"].astype(str)))
    shipped, remade = (each.params.screening.choices.honest.probs(table)[table.chosen] for each in (judge, own))
    assert np.log(remade).mean() > np.log(shipped).mean() + 0.01
    assert (abs(screening(own, sides_of(field(11), "P10")[-3:])) < 1).all()


def test_a_calibration_of_release_0_4_0_is_used_with_todays_networks(judge, engines, predictor, tmp_path):
    """It was fitted on `field(20, 1700)`, and that release scored one of them with it and with its shipped one."""
    unpack("0.4.0", tmp_path)
    before, then = (tmp_path / USER_FILE).read_bytes(), json.loads((tmp_path / "expected.json").read_text())["scores"]
    own = Judge(find_calibration(tmp_path, predictor.moves_id), engines, predictor)
    assert own.params.players == 20 and own.params.head_id != head_id(predictor.folder)
    sides = players_of(field(20, 1700))[10].sides
    assert screening(judge, sides) == pytest.approx(then["shipped"], abs=0.5) and then["shipped"][0] > 2
    assert (screening(own, sides) < screening(judge, sides) - 1).all()
    assert (tmp_path / USER_FILE).read_bytes() == before


@pytest.mark.xfail(
    strict=True, reason="It is 1.17 and was 0.34. Other networks move one player's score with a deviation of 0.4."
)
def test_a_calibration_of_release_0_4_0_gives_that_player_the_same_score(engines, predictor, tmp_path):
    unpack("0.4.0", tmp_path)
    then = json.loads((tmp_path / "expected.json").read_text())["scores"]
    own = Judge(find_calibration(tmp_path, predictor.moves_id), engines, predictor)
    assert screening(own, players_of(field(20, 1700))[10].sides) == pytest.approx(then["own"], abs=0.5)


def test_a_calibration_of_release_0_4_1_still_centres_the_underrated_players_that_it_was_made_for(
    shared, engines, predictor, tmp_path
):
    """That release fitted it on the first 26 of these players, and scored the others with it."""
    unpack("0.4.1", tmp_path)
    then = json.loads((tmp_path / "expected.json").read_text())["mean_scores"]
    own = Judge(find_calibration(tmp_path, predictor.moves_id), engines, predictor)
    assert own.params.moves_id != predictor.moves_id and own.params.deep_search == Search(12, 3)
    assert mean_scores(own, underrated(club_players(shared))[26:]) == pytest.approx(then, abs=0.4)


def test_a_calibration_of_other_style_weights_takes_the_shipped_same_player_norm(calibration, engines, predictor):
    older = replace(calibration, params=calibration.params.model_copy(update={"weights_id": "0", "identity": None}))
    assert Judge(older, engines, predictor).params == calibration.params


def test_too_few_players_are_refused_and_nothing_is_written(judge, engines, predictor, tmp_path):
    with pytest.raises(CalibrationError, match="needs 20 rated players"):
        calibrate(players_of(field(3)), engines, predictor, tmp_path / "out.npz", judge.params)
    assert not (tmp_path / "out.npz").exists()


def test_other_weights_are_refused_with_the_remedy(calibration, engines, predictor, tmp_path):
    with pytest.raises(CalibrationError, match="plyprint calibrate"):
        find_calibration(tmp_path, "other weights")
    with pytest.raises(CalibrationError, match=r"another engine head.*plyprint calibrate"):
        Judge(replace(calibration, params=calibration.params.model_copy(update={"head_id": "0"})), engines, predictor)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"1. e4 e5"])
def test_a_file_that_is_no_calibration_is_named(tmp_path, content):
    (path := tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(CalibrationError, match=r"bad\.npz is not a calibration"):
        Calibration.load(path)


def test_another_engines_scale_does_not_shift_the_scores(judge, predictor, tmp_path):
    sides, program = sides_of(human_games(), "Hana")[:3], tmp_path / "engine"
    program.write_text(RESCALED.format(python=sys.executable, stockfish=str(find_stockfish())))
    program.chmod(0o755)
    with closing(EnginePool(program, tmp_path)) as other:
        theirs = screening(Judge(judge.calibration, other, predictor), sides)
    assert theirs == pytest.approx(screening(judge, sides), abs=0.15)
