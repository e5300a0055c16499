import pytest

from tests.standin.server import StandIn


@pytest.fixture
async def lichess(monkeypatch):
    """A running stand-in. Settings read from the environment, here and in subprocesses, point at it."""
    async with StandIn() as standin:
        point_at(standin, monkeypatch)
        yield standin


def point_at(standin, monkeypatch):
    monkeypatch.setenv("PLYPRINT_CHESSCOM_URL", standin.url)
    settings = standin.settings()
    for name in ("url", "poll_seconds", "pause_seconds"):
        monkeypatch.setenv(f"PLYPRINT_LICHESS_{name.upper()}", str(getattr(settings, name)))
