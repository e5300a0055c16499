import stat

import pytest
import redis

from games.errors import UserError
from plyprint.settings import Settings
from plyprint.up.private_redis import PrivateRedis


def test_it_is_private_findable_and_keeps_its_data():
    settings = Settings()
    with PrivateRedis(settings.redis_dir) as server, redis.Redis.from_url(settings.find_redis()) as client:
        client.set("kept", "yes")
        assert client.config_get("bind") == {"bind": "127.0.0.1"}
        assert stat.S_IMODE(settings.redis_dir.stat().st_mode) == 0o700
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url("redis://" + server.url.split("@")[1]).get("kept")
        with pytest.raises(UserError, match="Another `plyprint up`"):
            PrivateRedis(settings.redis_dir).__enter__()
    with pytest.raises(UserError, match="PLYPRINT_REDIS_URL"):
        settings.find_redis()
    with PrivateRedis(settings.redis_dir) as server, redis.Redis.from_url(server.url) as client:
        assert client.get("kept") == b"yes"


def test_a_server_left_behind_is_stopped_first(tmp_path):
    orphan = PrivateRedis(tmp_path)
    orphan.start()
    try:
        redis.Redis.from_url(orphan.url).set("kept", "yes")
        with PrivateRedis(tmp_path) as server:
            assert orphan.process.wait(60) == 0
            assert redis.Redis.from_url(server.url).get("kept") == b"yes"
    finally:
        orphan.process.kill()


def test_a_missing_server_gets_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"Install it with: (brew|sudo apt-get) install redis"):
        PrivateRedis(tmp_path).__enter__()
