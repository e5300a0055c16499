from typing import Annotated

import typer


def api(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes a free one.", show_default="8765")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    me: Annotated[str | None, typer.Option(metavar="NAME", help="Your Lichess name, on a loopback server.")] = None,
    openapi: Annotated[bool, typer.Option("--openapi", help="Print the OpenAPI document, and serve nothing.")] = False,
) -> None:
    """Serve the API and the pages. Start several to share the load."""
    import json

    from extension_api.app import all_routes, serve
    from extension_api.http.openapi import document
    from extension_api.settings import ApiSettings
    from plyprint.cli import service
    from plyprint.settings import Settings
    from store.connection import connect

    if openapi:
        print(json.dumps(document(all_routes()), indent=2))
        return
    given = {"port": port, "host": host, "me": me}
    settings = ApiSettings(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    redis_url = Settings().find_redis()

    async def run() -> None:
        async with connect(redis_url) as redis:
            await serve(redis, settings, on_ready=lambda url: print(f"The API is up at {url}", flush=True))

    service.run(run(), own_metrics=True)
