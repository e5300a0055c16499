"""Builds the API's application and serves it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from aiohttp import web
from redis.asyncio import Redis
from yarl import URL

from extension_api.http import openapi
from extension_api.http.guard import add_headers, guard
from extension_api.http.routing import Route
from extension_api.live import sockets
from extension_api.live.rooms import Rooms
from extension_api.routes import (
    cards,
    games,
    lines,
    pages,
    people,
    play,
    prepare,
    reviews,
    sign_in,
    status,
    uploads,
    viewer,
)
from extension_api.services import SERVICES, ApiServices
from extension_api.settings import ApiSettings
from games.errors import UserError
from games.lichess.client import Lichess, LichessSettings
from insight.gate.presence import Presence
from store import scrub
from store.limiter import RedisLimiter
from store.live.notices import Notices
from store.persist import keep_running


def all_routes() -> list[Route]:
    modules = (games, sockets, lines, uploads, people, cards, viewer, sign_in, play, prepare, reviews, status, pages)
    return [route for module in modules for route in module.routes]


def create_app(redis: Redis, settings: ApiSettings, lichess_settings: LichessSettings | None = None) -> web.Application:
    """Return the application. It connects to Lichess and starts its background tasks when it starts up."""

    async def services(app: web.Application) -> AsyncIterator[None]:
        client = Lichess(lichess_settings or LichessSettings(), RedisLimiter(redis), patient=False)
        async with client as lichess, Notices(redis) as notices:
            presence = Presence(redis, lichess, settings.recheck_seconds)
            app[SERVICES] = ApiServices(redis, settings, lichess, presence, Rooms(redis, notices))
            scrubbing = asyncio.create_task(keep_running("Scrubbing", lambda: scrub.keep_scrubbing(redis)))
            yield
            scrubbing.cancel()
            await asyncio.wait([scrubbing])
            await presence.close()

    routes = all_routes()
    app = web.Application(middlewares=[guard])
    app[status.DOCUMENT] = openapi.document(routes)
    app[sockets.OPEN] = {}
    app.cleanup_ctx.append(services)
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(sockets.close_all)
    app.add_routes(web.route(route.method, route.path, route.respond) for route in routes)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    return app


async def serve(redis: Redis, settings: ApiSettings, on_ready: Callable[[str], object] | None = None) -> None:
    """Serve until cancelled, and pass the server's address to `on_ready`. Raises UserError if the port is taken."""
    # No access log: an address may hold a player's secret game id, or a sign-in code.
    runner = web.AppRunner(create_app(redis, settings), access_log=None, shutdown_timeout=3, auto_decompress=False)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise UserError(
                f"Cannot serve on port {settings.port}: {error.strerror}. Choose another with --port."
            ) from None
        if on_ready:
            address = URL.build(scheme="http", host=settings.host, port=runner.addresses[0][1])
            on_ready(str(settings.public_url or address).rstrip("/"))
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
