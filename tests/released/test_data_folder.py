"""Data folders that releases wrote (0.3.0 is commit 387f2b3). `expected.json` has what each read back from its own.

Each holds a key, an enrolled profile, a finished review, a queued one, and a user's calibration.
"""

import json
import tarfile
from pathlib import Path

import pytest

from insight.schema.profile import Profile
from plyprint.up.private_redis import PrivateRedis
from store import api_keys
from store.connection import connect
from store.people import enrolment, profiles
from tests.extension_api.conftest import lichess, serve_api  # noqa: F401
from tests.extension_api.helpers import checked_card
from tests.fairplay.test_service import REVIEWS, ended, reviewing


@pytest.fixture(params=["0.3.0", "0.4.0"])
def expected(tmp_path, request):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.gz")) as archive:
        archive.extractall(tmp_path / "data", filter="data")
    return json.loads((tmp_path / "data" / "expected.json").read_text())


@pytest.fixture
async def redis(expected, tmp_path):
    with PrivateRedis(tmp_path / "data" / "redis") as server:
        async with connect(server.url) as client:
            yield client


@pytest.fixture
async def client(serve_api, expected):  # noqa: F811
    client = await serve_api()
    client.session.headers["Authorization"] = f"Bearer {expected['secret']}"
    return client


def without_additions(new, old):
    """A later release may add fields."""
    if isinstance(old, dict):
        return {name: without_additions(new[name], value) for name, value in old.items()}
    return [without_additions(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


async def test_the_key_and_the_profile_open_whole(redis, expected):
    assert (await api_keys.check(redis, expected["secret"])).name == "Club Été"
    stored = await profiles.load(redis, "hana")
    assert without_additions(stored.model_dump(mode="json"), expected["profile"]) == expected["profile"]
    assert [(entry.player, entry.vector) for entry in await enrolment.entries(redis)] == [("Hana", stored.vector)]


async def test_the_stored_profile_gives_todays_card(serve_api, worker, expected):  # noqa: F811
    old = Profile.model_validate(expected["profile"]["profile"])
    card = await checked_card(await serve_api(), "hana")
    assert (card["player"], card["games"], card["profile"]["engine"]) == (old.player, old.games, "done")


async def test_a_finished_review_opens_whole(client, expected):
    address = f"{REVIEWS}/{expected['done']}/report"
    assert without_additions(await (await client.get(address)).json(), expected["report"]) == expected["report"]
    for form in ("html", "csv"):
        assert "Hana" in await (await client.get(address, params={"format": form})).text()


async def test_a_queued_review_is_finished_by_this_release(client, redis, expected, monkeypatch):
    monkeypatch.setenv("PLYPRINT_REVIEW_NICENESS", "0")
    address = f"{REVIEWS}/{expected['queued']}"
    async with reviewing(redis):
        assert (await ended(client, address))["state"] == "done"
    report = await (await client.get(f"{address}/report")).json()
    assert (report["event"]["title"], report["players"][0]["rating"]["assumed"]) == ("Summer open", 2650)
