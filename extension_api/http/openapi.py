"""The OpenAPI document, made from the routes' own declarations."""

import inspect
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from extension_api.http.context import COOKIE, Claims
from extension_api.http.problems import Error
from extension_api.http.routing import Route

Json = dict[str, Any]

_SECURITY: dict[str, list[Json]] = {
    "viewer": [{}, {"session": []}, {"cookie": []}],
    "key": [{"key": []}],
    "none": [],
}
_SCHEMES = {
    "session": {"type": "http", "scheme": "bearer", "description": "A token from POST /api/v1/sessions."},
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "The pages' session."},
    "key": {"type": "http", "scheme": "bearer", "description": "An API key from `plyprint keys`."},
}
_FILE = {"schema": {"type": "string", "format": "binary"}}


def document(routes: Iterable[Route]) -> Json:
    """Return the OpenAPI 3.1 document of the routes under /api/."""
    documented = [route for route in routes if route.path.startswith("/api/")]
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Error, "serialization")]
    for route in documented:
        models += [(model, "serialization") for model in [_answer(route)] if model]
        models += [(model, "validation") for model in [_model(route.hints.get("body"))] if model]
    refs, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")

    def content(model: type[BaseModel], mode: JsonSchemaMode = "serialization") -> Json:
        return {"application/json": {"schema": refs[model, mode]}}

    paths: Json = {}
    for route in documented:
        summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
        success: Json = {"description": HTTPStatus(route.status).phrase}
        if answer := _answer(route):
            success["content"] = content(answer)
        elif route.produces:
            success["content"] = {media: {} for media in route.produces}
        operation = paths.setdefault(route.path, {})[route.method.lower()] = {
            "operationId": route.handler.__name__,
            "tags": [route.tag],
            "summary": summary,
            "description": description,
            "security": _SECURITY[route.auth],
            "parameters": list(_parameters(route)),
            "responses": {
                str(route.status): success,
                "default": {"description": "A refusal", "content": content(Error)},
            },
        }
        if body := route.hints.get("body"):
            accepted = {"application/octet-stream": _FILE} if body is bytes else content(body, "validation")
            operation["requestBody"] = {"required": True, "content": accepted}
        elif route.accepts:
            accepted = {media: {"schema": schema} for media, schema in route.accepts.items()}
            operation["requestBody"] = {"required": True, "content": accepted}
    return {
        "openapi": "3.1.0",
        "info": {"title": "plyprint", "version": version("plyprint"), "license": {"name": "GPL-3.0-or-later"}},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": _SCHEMES},
    }


def _parameters(route: Route) -> Iterator[Json]:
    claims = Claims if route.auth == "viewer" else None
    for where, model in (("path", route.hints.get("path")), ("query", route.hints.get("query")), ("query", claims)):
        whole = model.model_json_schema() if model else {}
        for name, schema in whole.get("properties", {}).items():
            description = schema.pop("description", "")
            if schema.get("default", ...) is None:  # in an address, null is written by leaving it out
                kinds = [kind for kind in schema["anyOf"] if kind.get("type") != "null"]
                schema = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            required = name in whole.get("required", ())
            yield {"name": name, "in": where, "required": required, "description": description, "schema": schema}


def _answer(route: Route) -> type[BaseModel] | None:
    return route.model or _model(route.hints.get("return"))


def _model(hint: object) -> type[BaseModel] | None:
    return hint if isinstance(hint, type) and issubclass(hint, BaseModel) else None
