"""Routes about the server itself."""

from ipaddress import ip_address
from typing import Any, Literal

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.guard import proxied
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from store.connection import probe_room
from store.live import queue, workers
from store.live.wanted import LichessStatus, lichess_status

routes = Routes("Server")

DOCUMENT = web.AppKey("document", dict[str, Any])


class Health(BaseModel):
    status: Literal["ok", "degraded"] = Field(description="`degraded` without a worker, or while Redis is full.")
    full: str | None = Field(description="Why Redis stores nothing, if it is out of memory or disk.")
    workers: int
    backlog: int = Field(description="How many games wait for a worker.")
    lichess: LichessStatus = Field(description="How the watcher is getting on.")


@routes.get("/api/v1/health", auth="none")
async def get_health(call: RequestContext) -> Health:
    """Whether the server works. Without Redis it answers 503."""
    alive = await workers.alive(call.redis)
    backlog, lichess = await queue.backlog(call.redis), await lichess_status(call.redis)
    full = await probe_room(call.redis)
    status: Literal["ok", "degraded"] = "ok" if alive and not full else "degraded"
    return Health(status=status, full=full, workers=alive, backlog=backlog, lichess=lichess)


@routes.get("/openapi.json", auth="none")
@routes.get("/api/v1/openapi.json", auth="none", produces=("application/json",))
async def get_openapi(call: RequestContext) -> web.Response:
    """This document."""
    return web.json_response(call.request.app[DOCUMENT])


@routes.get("/metrics", auth="none")
async def get_metrics(call: RequestContext) -> web.Response:
    if proxied(call.request) or ip_address(call.request.remote or "::1").is_global:
        raise Problem(403, "Metrics are served only to direct callers on the server's own network.")
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})
