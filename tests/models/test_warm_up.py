import numba
import pytest

from models.features import warm_up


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
