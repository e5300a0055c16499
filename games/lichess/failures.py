"""The ways in which a request to Lichess fails."""

import math
from collections.abc import Mapping
from typing import Any


class LichessError(OSError):
    """A request to Lichess failed. The message is fit to show to a user."""


class Unreachable(LichessError):
    """There was no answer, a broken one, or a server error. It is worth trying again."""


class OutOfReach(Unreachable):
    """No connection could be made at all, as when this machine is offline.

    A server error, a slow answer or a bad certificate is not this: a browser may be playing on Lichess meanwhile.
    """


class Silent(Unreachable):
    """An open stream sent nothing, not even a keep-alive, for too long."""


class RateLimited(LichessError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"Lichess has asked us to slow down. Try again in {math.ceil(seconds)} seconds.")
        self.seconds = seconds


class Rejected(LichessError):
    """Lichess answered with a 4xx that is no rate limit. `body` is its JSON, or {} if it sent something else."""

    def __init__(self, message: str, status: int, body: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status, self.body = status, body or {}

    @property
    def is_about_access(self) -> bool:
        """Whether Lichess itself denied access. A 403 in HTML may be from a proxy in front of it, and may pass."""
        return self.status in (401, 403) and bool(self.body)


class Forbidden(Rejected):
    """Lichess will not show this to us, so trying again is of no use. The message names any missing scope."""


class NotFound(Rejected):
    def __init__(self, message: str, body: Mapping[str, Any] | None = None) -> None:
        super().__init__(message, 404, body)
