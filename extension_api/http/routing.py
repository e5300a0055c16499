"""Declares routes. A handler's annotations both check its requests and make its part of the OpenAPI document.

    routes = Routes("Games")

    @routes.get("/api/v1/games/{id}", costly=True)
    async def game(call: RequestContext, path: GamePath, query: GameQuery) -> GameView:
        '''The summary. Further paragraphs are the description.'''

`path`, `query` and `body` are pydantic models, but `body: bytes` is an uploaded file. A handler returns a model,
None (204) or a response of its own. Only paths under /api/ are documented.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_type_hints

from aiohttp import web
from pydantic import BaseModel, ValidationError

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem, invalid
from extension_api.http.shares import in_turn, paced

JSON_BYTES = 256 * 2**10
BODY_SECONDS = 120

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])


class RouteOptions(TypedDict, total=False):
    status: int
    costly: bool
    sign_in: bool
    auth: Literal["viewer", "key", "none"]
    produces: tuple[str, ...]
    max_bytes: int
    model: type[BaseModel]
    accepts: dict[str, Any]


@dataclass(frozen=True)
class Route:
    """A handler, with the options that guard and document it."""

    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    tag: str
    status: int = 200
    costly: bool = False  # it computes or stores: off loopback, it has the lower rate limit and needs sign-in
    sign_in: bool = False  # off loopback it needs sign-in, though it has the higher rate limit
    auth: Literal["viewer", "key", "none"] = "viewer"  # with "key", the handler checks `call.bearer` itself
    produces: tuple[str, ...] = ()  # the media types of a response of the handler's own
    model: type[BaseModel] | None = None  # or the model of its JSON
    accepts: dict[str, Any] | None = None  # media type -> JSON schema, of a body that the handler reads itself
    max_bytes: int | None = None  # of the body, if not the usual

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler)

    async def respond(self, request: web.Request) -> web.StreamResponse:
        """Admit the request, validate its arguments, call the handler and serialise its answer."""
        call = RequestContext(request)
        await call.admit(f"{self.method} {self.path}", costly=self.costly, by_session=self.auth == "viewer")
        if self.sign_in or (self.costly and self.auth == "viewer"):
            call.require_sign_in()
        if self.status == 101:  # a WebSocket stays open, and has a limit of its own
            return await self._answer(call)
        async with in_turn(request, refuse=not call.settings.local):
            return await paced(self._answer(call))

    async def _answer(self, call: RequestContext) -> web.StreamResponse:
        answer = await self.handler(call, **await self._arguments(call))
        if isinstance(answer, BaseModel):
            return web.json_response(text=answer.model_dump_json(by_alias=True), status=self.status)
        return web.Response(status=204) if answer is None else answer

    async def _arguments(self, call: RequestContext) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        where = ""
        try:
            for where, given in (("path", call.request.match_info), ("query", call.request.query)):
                if where in self.hints:
                    arguments[where] = self.hints[where].model_validate(dict(given))
            if (kind := self.hints.get(where := "body")) is bytes:
                if call.request.content_type == "multipart/form-data":
                    raise Problem(415, "Send the file itself as the body, not a form: `curl --data-binary @FILE`.")
                arguments[where] = await read_body(call.request, self.max_bytes or call.settings.upload_bytes)
            elif kind is not None:
                arguments[where] = kind.model_validate_json(await read_body(call.request, self.max_bytes or JSON_BYTES))
        except ValidationError as error:
            raise invalid(error, where) from None
        return arguments


class Routes(list[Route]):
    """The routes of one module. Its methods are decorators that add a handler."""

    def __init__(self, tag: str) -> None:
        super().__init__()
        self._tag = tag

    def get(self, path: str, **options: Unpack[RouteOptions]) -> Callable[[Handler], Handler]:
        return self._declare("GET", path, options)

    def post(self, path: str, **options: Unpack[RouteOptions]) -> Callable[[Handler], Handler]:
        return self._declare("POST", path, options)

    def put(self, path: str, **options: Unpack[RouteOptions]) -> Callable[[Handler], Handler]:
        return self._declare("PUT", path, options)

    def delete(self, path: str, **options: Unpack[RouteOptions]) -> Callable[[Handler], Handler]:
        return self._declare("DELETE", path, options)

    def _declare(self, method: str, path: str, options: RouteOptions) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.append(Route(method, path, handler, self._tag, **options))
            return handler

        return declare


async def read_body(request: web.Request, limit: int) -> bytes:
    """Return the body. Raises a 413 if it has more than `limit` bytes, and a 400 if it is slow or broken."""
    too_large = Problem(413, f"The request is larger than the limit of {limit / 2**20:.3g} MiB.")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await request.clone(client_max_size=limit).read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise Problem(400, f"The request did not arrive within {BODY_SECONDS} s.") from None
    except (web.RequestPayloadError, ConnectionError):
        raise Problem(400, "The request's body was cut short or badly encoded.") from None
