"""Renders the pages' HTML shells.

A page's script gets all its data from the API, so the API's gate is the only one.
"""

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from extension_api.http.context import RequestContext

_templates = Environment(
    loader=PackageLoader("extension_api"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def render(call: RequestContext, template: str, status: int = 200, **values: object) -> web.Response:
    """Return the template as an HTML response, with `values` escaped."""
    text = _templates.get_template(template).render(path=call.request.path, **values)
    return web.Response(text=text, status=status, content_type="text/html")
