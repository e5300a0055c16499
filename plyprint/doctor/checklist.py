"""Runs checks, and writes a line for each."""

import logging
from collections.abc import Awaitable, Callable

from redis.exceptions import RedisError

from games.errors import UserError
from plyprint.cli.errors import is_users, one_line

log = logging.getLogger(__name__)


class CheckFailed(UserError):
    """Something is not as plyprint assumes."""


class NotChecked(Exception):
    """The check cannot be made just now, which is no fault in itself."""


class Checklist:
    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self.failures = 0

    async def check(self, name: str, check: Callable[[], Awaitable[str]], remedy: str = "") -> None:
        """Run a check, which returns what it found or raises. `remedy` follows the message of any failure."""
        try:
            verdict, text = "ok", await check()
        except NotChecked as reason:
            verdict, text = "skip", str(reason)
        except Exception as error:  # whatever it is, the other checks are still of use
            if not is_users(error) and not isinstance(error, RedisError):
                log.exception("The check of %s met a bug.", name)
            verdict, text = "FAIL", f"{one_line(error).rstrip('.')}. {remedy}"
            self.failures += 1
        self._write(f"{verdict:<5}{name:<24}{text}".rstrip())
