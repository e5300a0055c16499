import pytest

from games.lichess.client import Lichess, LocalLimiter
from tests.standin.fixtures import lichess  # noqa: F401


@pytest.fixture
async def client(lichess):  # noqa: F811
    async with Lichess(lichess.settings(), LocalLimiter()) as client:
        yield client
