"""Error responses, which have the same shape on every route."""

from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

Code = Literal[
    "bad_request",
    "sign_in",
    "forbidden",
    "held_back",
    "owner_unknown",
    "erased",
    "not_found",
    "pending",
    "method_not_allowed",
    "conflict",
    "too_large",
    "unusable",
    "too_many",
    "failed",
    "unavailable",
]

_CODES: dict[int, Code] = {
    401: "sign_in",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    410: "erased",
    413: "too_large",
    422: "unusable",
    429: "too_many",
    500: "failed",
    503: "unavailable",
}


class Error(BaseModel):
    error: str = Field(description="What went wrong, for a person to read.")
    code: Code


class Problem(Exception):
    """Raise it anywhere under a route to answer with this status and message."""

    def __init__(
        self, status: int, message: str, code: Code | None = None, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.body = Error(
            error=message.encode(errors="replace").decode(), code=code or _CODES.get(status, "bad_request")
        )
        self.headers = headers

    def response(self) -> web.Response:
        return web.json_response(text=self.body.model_dump_json(), status=self.status, headers=self.headers)


def invalid(error: ValidationError, where: str) -> Problem:
    """Return a 400 that names the fields at fault. It never repeats their values, which may be secrets."""
    faults = (f"{'.'.join(map(str, fault['loc'])) or where}: {fault['msg']}" for fault in error.errors()[:5])
    return Problem(400, "; ".join(faults))
