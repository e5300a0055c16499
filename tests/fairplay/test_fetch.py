import pytest

from fairplay.intake.submission import fetch_event
from games.lichess.client import Lichess
from games.lichess.limiter import LocalLimiter
from tests.standin.model import LiveGame

BROADCAST = "https://lichess.org/broadcast/open/Whole001"


@pytest.mark.parametrize(
    ("token", "finished", "expected"),
    [("secret", False, ("Test Open", True)), ("secret", True, ("Test Open", False)), (None, False, ("", False))],
)
async def test_a_broadcast_between_rounds_is_running_if_a_token_may_ask(lichess, token, finished, expected):
    event = lichess.add_event("broadcast", "Whole001")
    event.games, event.finished = [LiveGame().play(["e2e4", "e7e5"])], finished
    lichess.add_account("Ann", token="secret", scopes="study:read")
    async with Lichess(lichess.settings(token=token), LocalLimiter()) as client:
        fetched = await fetch_event(client, BROADCAST)
    assert ((fetched.name, fetched.running), len(fetched.games)) == (expected, 1)
    assert ("/api/broadcast/Whole001" in [seen.path for seen in lichess.requests]) == bool(token)
