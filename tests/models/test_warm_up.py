import errno
import os
import tempfile

import numba
import numpy as np
import pytest

from models.features import _cache_folder, warm_up
from models.features.encode import encode
from models.features.game_arrays import GameArrays
from models.nets.move_net import Positions
from tests.models.made_games import random_game


def double(x):
    return 2 * x


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    numba.njit(double, cache=True)(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    warm_up._load(numba.njit(double, cache=True), 1)
    mended = numba.njit(double, cache=True)
    assert (mended(4), mended.stats.cache_hits.total()) == (8, 1)


def test_an_unwritable_cache_moves_to_the_temporary_folder_or_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "file" / name)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert _cache_folder("x") == tmp_path / f"plyprint-{os.getuid()}" / "compiled" / "x"
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "file"))
    assert _cache_folder("x") is None


def test_a_full_disk_does_not_stop_the_start(tmp_path, monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    compiled = numba.njit(double, cache=True)
    monkeypatch.setattr(os, "replace", full)
    warm_up._load(compiled, 1)
    assert compiled(4) == 8 and "No space left" in capsys.readouterr().err


def test_no_kind_of_array_makes_the_encoder_compile_again():
    warm_up.warm_up()
    arrays = GameArrays.of([random_game(1, 10)])
    Positions.at(arrays, *np.array([[0, 3], [0, 4]]).T)
    arrays.moves.flags.writeable = False
    Positions.at(arrays, np.array([0]), np.array([2]))
    assert len(encode.signatures) == 1
