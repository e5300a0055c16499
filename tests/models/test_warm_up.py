import numba
import numpy as np
import pytest

from models.features import warm_up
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


def test_no_kind_of_array_makes_the_encoder_compile_again():
    warm_up.warm_up()
    arrays = GameArrays.of([random_game(1, 10)])
    Positions.at(arrays, *np.array([[0, 3], [0, 4]]).T)
    arrays.moves.flags.writeable = False
    Positions.at(arrays, np.array([0]), np.array([2]))
    assert len(encode.signatures) == 1
