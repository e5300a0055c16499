"""The middleware of every route. It keeps other websites out, and turns any failure into a clear answer."""

import logging
import time

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from extension_api import metrics
from extension_api.http.problems import Problem
from extension_api.services import SERVICES
from extension_api.settings import ApiSettings, is_loopback
from games.errors import UserError
from games.formats.reader import ReadError
from games.lichess.client import LichessError
from games.players import UnknownPlayer
from store.calls.client import NoAnswer, Refused
from store.calls.jobs import TooManyJobs
from store.connection import CONNECTION_ERRORS, why_full

log = logging.getLogger(__name__)

EXTENSIONS = ("chrome-extension://", "moz-extension://")
PROBES = ("/api/v1/health", "/metrics")  # monitors call these by address, not by name
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Check the Host and Origin headers, run the handler, and record the metrics."""
    started = time.perf_counter()
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "unknown"
    try:
        settings = request.app[SERVICES].settings
        _check_host(request, settings)
        _check_origin(request, settings)
        response = await handler(request)
    except web.HTTPRedirection:
        raise
    except Exception as error:
        response = _explain(error, route).response()
    metrics.REQUESTS.labels(route, response.status).inc()
    if not isinstance(response, web.WebSocketResponse):
        metrics.SECONDS.labels(route).observe(time.perf_counter() - started)
    return response


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security and caching headers that the response has not set itself."""
    caching = "no-cache" if request.path.startswith("/static/") else "no-store"
    for name, value in {**HEADERS, "Cache-Control": caching}.items():
        response.headers.setdefault(name, value)


def proxied(request: web.Request) -> bool:
    """Return whether the request says that it came through a proxy."""
    return any(header in request.headers for header in ("Forwarded", "X-Forwarded-For", "X-Real-IP"))


def _check_host(request: web.Request, settings: ApiSettings) -> None:
    """Refuse a foreign Host header, which gives away a website that has pointed its own name at this machine."""
    try:
        host = URL(f"//{request.host}").raw_host
    except ValueError:
        host = None
    if not host:
        raise Problem(400, "The Host header is missing or malformed.")
    if settings.local and (proxied(request) or not is_loopback(host)):
        raise Problem(403, "This server answers only as localhost. To serve others, set PLYPRINT_PUBLIC_URL.")
    if settings.public_url and request.path not in PROBES and host != str(settings.public_url.host).strip("[]"):
        raise Problem(403, f"This server answers only as {settings.public_url}")


def _check_origin(request: web.Request, settings: ApiSettings) -> None:
    """Refuse a request that another website has made. Browser extensions are let through."""
    origin = request.headers.get("Origin")
    if origin is None:
        # Images and scripts are fetched without an Origin. Only a link to a page may come from elsewhere.
        link = request.headers.get("Sec-Fetch-Mode") == "navigate" and not request.path.startswith("/api/")
        foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not link
    elif settings.public_url:
        foreign = origin != str(URL(str(settings.public_url)).origin())
    else:
        foreign = origin.partition("://")[2] != request.host
    if foreign and not (origin or "").startswith(EXTENSIONS):
        raise Problem(403, "Other websites may not use this server.")


def _explain(error: Exception, route: str) -> Problem:
    """Return the answer for an exception. One that is not expected is a bug, and is logged."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, web.HTTPException):
        allow = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
        return Problem(error.status, f"{error.reason}.", headers=allow)
    if isinstance(error, TooManyJobs):
        return Problem(429, str(error), headers={"Retry-After": "10"})
    if isinstance(error, UserError | Refused | ReadError | UnknownPlayer):
        return Problem(422, str(error)[:1].upper() + str(error)[1:])
    if isinstance(error, NoAnswer | LichessError):
        return Problem(503, str(error))
    if isinstance(error, CONNECTION_ERRORS):
        return Problem(503, "Redis cannot be reached. Try again in a moment.")
    if cause := why_full(error):
        return Problem(503, cause)
    log.error("%s failed", route, exc_info=error)
    return Problem(500, "The server failed on this request; its log says why.")
