"""A redis-server of our own: on loopback, with a password, and with its data on disk."""

import fcntl
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import redis

from games.errors import UserError
from store import reserve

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
        with ExitStack() as stack:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            lock = stack.enter_context((self.folder / "lock").open("w"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # two servers would spoil one another's files
            except BlockingIOError:
                raise UserError(
                    f"Another `plyprint up` is using {self.folder.parent}. Stop it, or set PLYPRINT_DATA_DIR."
                ) from None
            self._stop_orphan()
            self.start()
            stack.callback(self.stop)
            reserve.set_aside(self.folder)
            stack.callback((self.folder / reserve.FILE).unlink, missing_ok=True)
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def start(self) -> None:
        program = shutil.which("redis-server")
        if program is None:
            raise UserError(f"redis-server is not installed. Install it with: {INSTALL_COMMAND}")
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
            (self.folder / "url").write_text(self.url)
            self._wait_until_ready()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self.process.terminate()  # Redis flushes its append-only file first
        self.process.wait()
        (self.folder / "url").unlink(missing_ok=True)

    def _stop_orphan(self) -> None:
        """Stop the Redis that an `up` left running when it was killed."""
        with suppress(FileNotFoundError, ValueError, redis.RedisError):
            url = (self.folder / "url").read_text()
            with redis.Redis.from_url(url, protocol=2, socket_timeout=30, retry=None) as orphan:
                if Path(orphan.config_get("dir")["dir"]).samefile(self.folder):  # not so if the folder was copied
                    orphan.shutdown()

    def _settings(self) -> str:
        # Under load the log grows by megabytes a second. Each rewrite holds up overlays, the more so if it compresses.
        storage = 'appendonly yes\nsave ""\nrdbcompression no\nauto-aof-rewrite-min-size 256mb\n'
        storage += "stream-node-max-entries 16\n"  # deleting a ticket walks its node
        return f"bind 127.0.0.1\nport {self._port}\nrequirepass {self._password}\n{storage}"

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        with redis.Redis.from_url(self.url, protocol=2, retry=None) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    client.ping()
                    return
                except (redis.ConnectionError, redis.TimeoutError):
                    time.sleep(0.02)
        raise UserError(f"redis-server did not start; {self.folder / 'log'} says why.")
