import pytest
from rich.progress import Progress

from games.errors import UserError
from games.formats.reader import read_games
from plyprint.evaluation.bench import features
from plyprint.evaluation.bench.rig import Rig


def test_no_game_is_used_twice(predictor, tmp_path):
    bench = features.Workbench(Rig(tmp_path), predictor)
    games = [game for _ in range(2) for game in read_games(bench.file(2))]
    assert len({game.moves for game in games}) == 4
    assert all(len(game.clocks) == len(game.moves) and not game.notes for game in games)


async def test_a_command_is_timed_at_two_sizes_and_its_failure_is_not(predictor, tmp_path, monkeypatch):
    def hold(bench, size):
        return bench.command(str(size), program=("-c", "import sys; bytes(int(sys.argv[1]))"))

    monkeypatch.setitem(features.FEATURES, "hold", features.Feature(10**7, "bytes", hold))
    monkeypatch.setitem(features.FEATURES, "fail", features.Feature(1, "bytes", lambda bench, _: hold(bench, "?")))
    bench = features.Workbench(Rig(tmp_path), predictor)
    figures = await features.measure(bench, ["hold"], Progress(disable=True))
    assert list(figures) == ["hold, 10,000,000 bytes", "hold, 100,000,000 bytes"]
    assert all(list(each) == ["seconds", "cpu_seconds", "memory_mb"] for each in figures.values())
    with pytest.raises(ChildProcessError, match="ValueError"):
        await features.measure(bench, ["fail"], Progress(disable=True))


def test_an_unknown_feature_is_named():
    with pytest.raises(UserError, match="no feature 'tea'"):
        features.print_figures("style,tea", as_json=True)
