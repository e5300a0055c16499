"""A redis-server of our own: on loopback, with a password, and with its data on disk."""

import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Self

import redis

INSTALL_COMMAND = "brew install redis" if sys.platform == "darwin" else "sudo apt-get install redis-server"
START_SECONDS = 300  # a large append-only file takes a while to load


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class PrivateRedis:
    """While it runs, the file `url` in its folder tells other processes of this user where it is."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._port, self._password = free_port(), secrets.token_hex(24)
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        program = shutil.which("redis-server")
        if program is None:
            raise ValueError(f"redis-server is not installed. Install it with: {INSTALL_COMMAND}")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        with (self.folder / "log").open("w") as log:
            # The settings go in on standard input, as a command line would show the password to every user.
            # In a session of its own, Ctrl-C does not stop it before those who still need it.
            self.process = subprocess.Popen(
                [program, "-"], cwd=self.folder, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )
        assert self.process.stdin
        with self.process.stdin as settings:
            settings.write(self._settings().encode())
        try:
            self._wait_until_ready()
        except BaseException:
            self.stop()
            raise
        (self.folder / "url").write_text(self.url)

    def stop(self) -> None:
        self.process.terminate()  # Redis flushes its append-only file first
        self.process.wait()
        (self.folder / "url").unlink(missing_ok=True)

    def _settings(self) -> str:
        return f'bind 127.0.0.1\nport {self._port}\nrequirepass {self._password}\nappendonly yes\nsave ""\n'

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        with redis.Redis.from_url(self.url, protocol=2, retry=None) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    client.ping()
                    return
                except (redis.ConnectionError, redis.TimeoutError):
                    time.sleep(0.02)
        raise ValueError(f"redis-server did not start; {self.folder / 'log'} says why.")
