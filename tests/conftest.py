import asyncio
import os
from pathlib import Path

import pytest
from hypothesis import settings

from plyprint.up.private_redis import PrivateRedis
from store.connection import connect

os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test, and no process that a test starts, may reach the real site or the user's own data.
for name in [name for name in os.environ if name.startswith("PLYPRINT_") and name != "PLYPRINT_STOCKFISH"]:
    del os.environ[name]
os.environ["PLYPRINT_LICHESS_URL"] = os.environ["PLYPRINT_CHESSCOM_URL"] = "http://127.0.0.1:9"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _session_data_dir(tmp_path_factory):
    os.environ["PLYPRINT_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(autouse=True)
def _own_data_dir(monkeypatch, tmp_path):
    monkeypatch.setenv("PLYPRINT_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as client:
        await client.flushall()
        yield client


@pytest.fixture(scope="session")
def predictor():
    from models.inference.predictor import Predictor

    return Predictor.load()


@pytest.fixture
async def worker(redis, predictor):
    """A real worker in this process."""
    from worker.service import serve

    task = asyncio.create_task(serve(redis, predictor))
    yield task
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()


@pytest.fixture(scope="session")
def shared():
    """Other people's files (sample games, the Lichess spec), which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is not there")
    return folder
