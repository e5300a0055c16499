"""One browser serves all these tests, so they share its event loop. Each has a service and a stand-in of its own."""

import pytest
import pytest_asyncio

from store.connection import connect
from tests.extension.rig import CHROMIUM, WEB, build, running_browser, running_service


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    if not (WEB / "node_modules").is_dir():
        pytest.skip("run `npm ci` in web/ first")
    return build(tmp_path_factory.mktemp("built"))


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def chromium(built, tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    async with running_browser(built, tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def stockfish():
    """The service has Stockfish only in the tests that take this, as it would search every game that is opened."""


@pytest_asyncio.fixture(loop_scope="session")
async def service(request, monkeypatch, chromium, redis_url, predictor):
    if "stockfish" not in request.fixturenames:
        monkeypatch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
    async with connect(redis_url) as redis:
        await redis.flushall()
        async with running_service(redis, predictor, chromium) as service:
            yield service


@pytest_asyncio.fixture(loop_scope="session")
async def browser(chromium, service):
    chromium.faults.clear()
    yield chromium
    await chromium.reset()
    assert chromium.faults == []


@pytest.fixture
def lichess(service):
    return service.lichess
