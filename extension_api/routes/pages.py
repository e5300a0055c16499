"""Routes for the pages, and for the extension's downloads."""

from aiohttp import web
from pydantic import BaseModel

from extension_api import add_on
from extension_api.http.context import RequestContext
from extension_api.http.routing import Routes
from extension_api.http.templating import render
from extension_api.routes.games import GamePath
from extension_api.routes.status import DOCUMENT

routes = Routes("Pages")


class DownloadPath(BaseModel):
    browser: add_on.Browser


@routes.get("/", auth="none")
async def games_page(call: RequestContext) -> web.Response:
    return render(call, "games.html")


@routes.get("/games/{id}", auth="none")
async def game_page(call: RequestContext, path: GamePath) -> web.Response:
    if path.id != call.request.match_info["id"]:
        raise web.HTTPFound(f"/games/{path.id}?playing={path.id}")
    return render(call, "game.html", game_id=path.id)


@routes.get("/extension/plyprint-{browser}.zip", auth="none")
async def download_extension(call: RequestContext, path: DownloadPath) -> web.Response:
    return web.Response(body=add_on.zipped(path.browser), content_type="application/zip")


@routes.get("/docs", auth="none")
async def docs_page(call: RequestContext) -> web.Response:
    document = call.request.app[DOCUMENT]
    sections: dict[str, list[object]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            sections.setdefault(operation["tags"][0], []).append({"method": method.upper(), "path": path, **operation})
    return render(call, "docs.html", sections=sections, schemas=document["components"]["schemas"])
