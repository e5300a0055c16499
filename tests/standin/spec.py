"""Checks against Lichess's own OpenAPI document."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import url2pathname

import yaml
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012


@cache
def _load(uri):
    return yaml.safe_load(Path(url2pathname(uri.removeprefix("file://"))).read_text(encoding="utf-8"))


class Spec:
    def __init__(self, folder):
        self._root = (folder / "lichess-api.yaml").resolve().as_uri()
        self._registry = Registry(retrieve=lambda uri: DRAFT202012.create_resource(_load(uri)))

    def check_reply(self, method, path, content_type, reply, status=200):
        uri, operation = self._operation(method, path)
        content = operation["responses"][str(status)]["content"]
        # Some exports are documented only as JSON, for what is a line of NDJSON.
        kind = content_type if content_type in content else "application/json"
        pointer = f"/{method.lower()}/responses/{status}/content/{kind.replace('/', '~1')}/schema"
        Draft202012Validator({"$ref": f"{uri}#{pointer}"}, registry=self._registry).validate(reply)

    def parameters(self, method, path):
        return {parameter.get("name") for parameter in self._operation(method, path)[1].get("parameters", ())}

    def _operation(self, method, path):
        paths = _load(self._root)["paths"]
        matching = [it for it in paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", it), path.partition("?")[0])]
        uri = urljoin(self._root, paths[min(matching, key=lambda it: (it.count("{"), -len(it)))]["$ref"])
        return uri, _load(uri)[method.lower()]
